"""PCSO-XAI: SMOTE, information gain and a 128-64-32 network, with predator crow search at three stages."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cvd_core.evaluation.splits import stratified_folds
from cvd_core.optimizers.space import Choice, Linear, Log, Space
from cvd_core.systems.balancing import class_weights, repeat_to_parity, smote
from cvd_core.systems.base import VALIDATION_SHARE, System
from cvd_core.systems.networks.dense import DenseNetwork, NormalisedNetwork
from cvd_core.systems.networks.gradient import GRADIENT_METHODS
from cvd_core.systems.networks.network import n_outputs
from cvd_core.systems.networks.searching import Swarm, refine, search_weights
from cvd_core.systems.networks.training import Schedule, loss_on, train, train_blind
from cvd_core.systems.rows import Rows
from cvd_core.systems.selectors import information_gain
from cvd_core.systems.tuning import Settings, Tuner

_HIDDEN = (128, 64, 32)
_USUAL = {"learning_rate": 0.001, "dropout": 0.1, "batch_size": 32}
_SPACE: Space = {
    "learning_rate": Log(1e-4, 1e-2),
    "dropout": Linear(0.1, 0.5),
    "batch_size": Choice(16, 32, 64),
}
_EPOCHS = 20
_FOLDS = 3
_AVERAGING = 0.97
_FEWEST_STEPS = 200
_COST_OF_ALL_FEATURES = 0.01


@dataclass(eq=False, repr=False)
class PcsoXai(System):
    """`optimizer` ("pcso-gwo" is the hybrid) chooses features and settings, and refines the trained weights.

    `trainer` is a gradient method, or an optimizer that starts from random weights and is not tuned. A
    setting that is given is not tuned. `restore_prevalence` undoes the balancing in the output's bias.
    """

    optimizer: str = "pcso"
    optimizer_options: dict[str, Any] | None = None
    trainer: str = "adam"
    oversample: bool = True
    gain_threshold: float = 0.01
    search_features: bool = True
    search_settings: bool = True
    search_weights: bool = True
    tuning_budget: int | None = None
    weight_budget: int | None = None
    learning_rate: float | None = None
    dropout: float | None = None
    batch_size: int | None = None
    epochs: int | None = None
    restore_prevalence: bool = True

    multi_class = True

    def _fit(self, rows: Rows, rng: np.random.Generator) -> None:
        real = self._encode(rows)
        with self._stage("SMOTE"):
            rows, validation = self._balanced(*real.split(VALIDATION_SHARE, self.seed), rng)
        with self._stage("Information gain"):
            kept = self._select(information_gain.select(rows.X, rows.y, self.gain_threshold))
            real, rows, validation = (part.columns(kept) for part in (real, rows, validation))
        if self.trainer in GRADIENT_METHODS:
            with self._stage("Tuning"):
                self.settings_ = self._tune(self._search_sample(real), rng)
                kept = self._select(self.settings_.pop("inputs"))
            self._train_by_gradient(rows.columns(kept), validation.columns(kept), rng)
        else:
            self._train_by_search(rows, rng)
        if self.restore_prevalence:
            counts, bias = np.bincount(real.y), self.network_.layers(self.network_.weights)[-1][1]
            bias += np.log(counts[1] / counts[0] if len(bias) == 1 else counts / counts.mean())

    def _balanced(self, rows: Rows, validation: Rows, rng: np.random.Generator) -> tuple[Rows, Rows]:
        if not self.oversample:
            return rows, validation
        categorical = np.array([bool(self.fields[column].levels) for column in self.encoder_.source])
        return smote(rows, categorical, rng), repeat_to_parity(validation)

    def _train_by_gradient(self, rows: Rows, validation: Rows, rng: np.random.Generator) -> None:
        with self._stage("Training"):
            network, schedule = self._untrained(rows, self.settings_, rng)
            self.history_ = train(network, rows, validation, schedule, rng)
            self.network_ = network.folded()
        if self.search_weights:
            with self._stage("Weight search"):
                swarm = self._swarm(self.optimizer, self._by_effort(300, 3_000, self.weight_budget))
                self.refined_ = refine(self.network_, self._search_sample(rows), validation, swarm)

    def _train_by_search(self, rows: Rows, rng: np.random.Generator) -> None:
        with self._stage("Training"):
            self.network_ = DenseNetwork(self._sizes(rows), class_weights=class_weights(rows.y))
            self.network_.initialise(rng)
            swarm = self._swarm(self.trainer, 3_000 if self.weight_budget is None else self.weight_budget)
            self.history_ = search_weights(self.network_, self._search_sample(rows), swarm)

    def _tune(self, rows: Rows, rng: np.random.Generator) -> Settings:
        """Every row is validated on once: a single small part would reward a lucky subset of features."""
        n_inputs = rows.X.shape[1]
        splits = stratified_folds(rows.y, _FOLDS, seed=self.seed)
        folds = [self._balanced(rows.take(fitted), rows.take(held), rng) for fitted, held in splits]

        def fitness(settings: Settings) -> float:
            inputs = settings["inputs"]
            losses = [
                self._trial(fitted.columns(inputs), held.columns(inputs), settings) for fitted, held in folds
            ]
            return float(np.mean(losses)) + _COST_OF_ALL_FEATURES * len(inputs) / n_inputs

        budget = self._by_effort(18, 60, self.tuning_budget)
        return Tuner(self.optimizer, budget, self.seed, self.optimizer_options or {}).choose(
            fitness,
            _SPACE if self.search_settings else {},
            _USUAL | {"inputs": np.arange(n_inputs)},
            {name: getattr(self, name) for name in _USUAL},
            n_inputs if self.search_features else 0,
        )

    def _trial(self, rows: Rows, validation: Rows, settings: Settings) -> float:
        rng = np.random.default_rng(self.seed)
        network, schedule = self._untrained(rows, settings, rng)
        epochs = self._by_effort(math.ceil(schedule.epochs / 2), schedule.epochs)
        train_blind(network, rows, replace(schedule, epochs=epochs), rng)
        return loss_on(network, validation)

    def _untrained(
        self, rows: Rows, settings: Settings, rng: np.random.Generator
    ) -> tuple[NormalisedNetwork, Schedule]:
        """A small cohort gets more epochs, since twenty would be only a few dozen steps."""
        network = NormalisedNetwork(
            self._sizes(rows), dropout=settings["dropout"], class_weights=class_weights(rows.y)
        )
        network.initialise(rng)
        enough = max(_EPOCHS, math.ceil(_FEWEST_STEPS / math.ceil(len(rows.y) / _USUAL["batch_size"])))
        epochs = enough if self.epochs is None else self.epochs
        return network, Schedule(
            epochs, settings["batch_size"], settings["learning_rate"], self.trainer, averaging=_AVERAGING
        )

    def _sizes(self, rows: Rows) -> tuple[int, ...]:
        return (rows.X.shape[1], *_HIDDEN, n_outputs(len(self.classes_)))

    def _swarm(self, method: str, budget: int) -> Swarm:
        options = self.optimizer_options if method == self.optimizer else None
        return Swarm(method, budget, self.seed, options=options or {})

    def _probabilities(self, inputs: np.ndarray) -> np.ndarray:
        return self.network_.probabilities(inputs)
