"""ACO-DLENN: ant-colony feature selection, and a perceptron with momentum tuned by Bayesian optimisation."""

import math
from dataclasses import dataclass

import numpy as np

from cvd_core.evaluation.metrics import accuracy, brier
from cvd_core.evaluation.splits import stratified_folds
from cvd_core.optimizers.contract import check_choice
from cvd_core.optimizers.space import Choice, Linear, Log, Space
from cvd_core.systems.base import VALIDATION_SHARE, System
from cvd_core.systems.networks.dense import DenseNetwork
from cvd_core.systems.networks.training import Schedule, train, train_blind
from cvd_core.systems.rows import Rows
from cvd_core.systems.selectors import ant_colony
from cvd_core.systems.tuning import Settings, Tuner

_USUAL = {"layers": 2, "width": 32, "learning_rate": 0.1, "momentum": 0.9, "weight_decay": 1e-4}
_SPACE: Space = {
    "layers": Choice(1, 2, 3),
    "width": Log(8, 128, whole=True),
    "learning_rate": Log(1e-3, 1),
    "momentum": Linear(0.5, 0.99),
    "weight_decay": Log(1e-6, 1e-2),
}
_FOLDS = 3
_QUICK_BATCH_ROWS = 2_048
_TIE_BREAK = 0.1
"""The share of the Brier score added to the error rate, which alone is flat when the outcome is rare."""


@dataclass(eq=False, repr=False)
class AcoDlenn(System):
    """A step uses all rows, so an epoch is one step. `loss` is "squared" or "cross-entropy".

    The network is checked six times in its `epochs`, and the best check on the validation part is kept.
    """

    select_features: bool = True
    fewest_features: int | None = None
    tuner: str | None = "bayes"
    tuning_budget: int | None = None
    loss: str = "squared"
    learning_rate: float | None = None
    momentum: float | None = None
    epochs: int | None = None

    def _fit(self, rows: Rows, rng: np.random.Generator) -> None:
        check_choice("loss", self.loss, ("squared", "cross-entropy"))
        rows = self._encode(rows, "min-max")
        if self.select_features:
            with self._stage("Ant colony"):
                rows = rows.columns(self._select(self._ants_choice(self._search_sample(rows))))
        with self._stage("Tuning"):
            self.settings_ = self._tune(self._search_sample(rows))
        with self._stage("Training"):
            rows, validation = rows.split(VALIDATION_SHARE, self.seed)
            steps = self._by_effort(600, 2_400, self.epochs)
            self.network_, schedule = self._untrained(rows, self.settings_, steps, rng)
            self.history_ = train(self.network_, rows, validation, schedule, rng)

    def _ants_choice(self, rows: Rows) -> np.ndarray:
        """The paper has one ant per feature and no longest path, which on a wide table costs minutes."""
        return ant_colony.select(
            rows.X,
            rows.y,
            self.seed,
            iterations=self._by_effort(5, 20),
            ants=self._by_effort(20, None),
            at_most=self._by_effort(20, 40),
            at_least=self._fewest_features(self.fewest_features),
        )

    def _tune(self, rows: Rows) -> Settings:
        folds = stratified_folds(rows.y, _FOLDS, seed=self.seed)

        def fitness(settings: Settings) -> float:
            rng, predicted = np.random.default_rng(self.seed), np.empty(len(rows.y))
            for fitted, held in folds:
                part = rows.take(fitted)
                network, schedule = self._untrained(part, settings, self._by_effort(100, 400), rng)
                train_blind(network, part, schedule, rng)
                with np.errstate(all="ignore"):
                    predicted[held] = network.probabilities(rows.X[held])[:, 1]
            return float(1 - accuracy(rows.y, predicted) + _TIE_BREAK * brier(rows.y, predicted))

        tuner = Tuner(self.tuner, self._by_effort(12, 30, self.tuning_budget), self.seed)
        return tuner.choose(
            fitness, _SPACE, _USUAL, {"learning_rate": self.learning_rate, "momentum": self.momentum}
        )

    def _untrained(
        self, rows: Rows, settings: Settings, steps: int, rng: np.random.Generator
    ) -> tuple[DenseNetwork, Schedule]:
        """The output starts at the prevalence, since squared error is slow to learn a rare outcome's."""
        network = DenseNetwork(
            (rows.X.shape[1], *[settings["width"]] * settings["layers"], 1), loss=self.loss
        )
        network.initialise(rng)
        network.weights[-1] = np.log(rows.y.mean() / (1 - rows.y.mean()))
        batch = self._by_effort(_QUICK_BATCH_ROWS, len(rows.y))
        epochs = math.ceil(steps / math.ceil(len(rows.y) / batch))
        rate, momentum, decay = (settings[name] for name in ("learning_rate", "momentum", "weight_decay"))
        return network, Schedule(
            epochs, batch, rate, "sgd", momentum, decay, check_every=math.ceil(epochs / 6)
        )

    def _probabilities(self, inputs: np.ndarray) -> np.ndarray:
        return self.network_.probabilities(inputs)
