"""Tuning and training the dual-attention network, for the table branch and the image branch alike."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cvd_core.optimizers.space import Choice, Linear, Log, Space
from cvd_core.systems.base import System
from cvd_core.systems.networks.dense import DenseNetwork
from cvd_core.systems.networks.resbigru import ResBiGru
from cvd_core.systems.networks.searching import Swarm, refine
from cvd_core.systems.networks.training import Schedule, loss_on, train, train_blind
from cvd_core.systems.rows import Rows
from cvd_core.systems.tuning import Settings, Tuner

VALIDATION_SHARE = 15 / 85
"""Of the rows left after a test part of 15%, so that the whole is the paper's 70:15:15."""

_USUAL = {"learning_rate": 0.003, "batch_size": 32, "width": 32, "dropout": 0.2, "weight_decay": 3e-3}
_SPACE: Space = {
    "learning_rate": Log(1e-4, 1e-1),
    "batch_size": Choice(8, 16, 32),
    "width": Choice(16, 32, 64),
    "dropout": Linear(0, 0.5),
    "weight_decay": Log(1e-6, 1e-2),
}
_QUICK_SPACE: Space = {
    "learning_rate": Log(5e-4, 1e-2),
    "batch_size": Choice(16, 32),
    "dropout": Linear(0, 0.5),
}
"""Only what a short trial can judge: it ends before the weight decay or the width shows any overfitting."""
_AVERAGING = 0.97
_QUICK_TRIAL_ROWS = 1_280
_QUICK_STEPS_PER_EPOCH = 100


@dataclass(eq=False, repr=False)
class AttentionSystem(System):
    """`tuner` is any optimizer or None. A setting that is given is not tuned.

    With a `head_budget`, the tuner also searches near the trained weights of the last layer.
    """

    tuner: str | None = "ber"
    tuner_options: dict[str, Any] | None = None
    tuning_budget: int | None = None
    head_budget: int = 0
    learning_rate: float | None = None
    batch_size: int | None = None
    width: int | None = None
    epochs: int | None = None
    patience: int | None = None

    multi_class = True

    def _train(self, layout: ResBiGru, rows: Rows, validation: Rows, rng: np.random.Generator) -> None:
        with self._stage("Tuning"):
            self.settings_ = self._tune(layout, self._search_sample(rows), self._search_sample(validation))
        with self._stage("Training"):
            self.network_ = _untrained(layout, self.settings_, rng)
            self.history_ = train(self.network_, rows, validation, self._schedule(self.settings_, rows), rng)
        if self.head_budget:
            with self._stage("Weight search"):
                self.refined_ = self._refine_head(self._search_sample(rows), self._search_sample(validation))

    def _tune(self, layout: ResBiGru, rows: Rows, validation: Rows) -> Settings:
        def fitness(settings: Settings) -> float:
            rng = np.random.default_rng(self.seed)
            network, schedule = _untrained(layout, settings, rng), self._schedule(settings, rows)
            if self.effort == "paper":
                train(network, rows, validation, schedule, rng)
            else:
                seen = np.resize(rng.permutation(len(rows.y)), min(_QUICK_TRIAL_ROWS, 3 * len(rows.y)))
                train_blind(network, rows.take(seen), replace(schedule, epochs=1), rng)
            return loss_on(network, validation)

        tuner = Tuner(
            self.tuner, self._by_effort(10, 60, self.tuning_budget), self.seed, self.tuner_options or {}
        )
        given = {"learning_rate": self.learning_rate, "batch_size": self.batch_size, "width": self.width}
        return tuner.choose(fitness, self._by_effort(_QUICK_SPACE, _SPACE), _USUAL, given)

    def _schedule(self, settings: Settings, rows: Rows) -> Schedule:
        """At quick effort a large cohort gets larger batches, unless their size was given."""
        smallest = self._by_effort(len(rows.y) // _QUICK_STEPS_PER_EPOCH, 0, self.batch_size)
        return Schedule(
            self._by_effort(20, 50, self.epochs),
            max(settings["batch_size"], smallest),
            settings["learning_rate"],
            weight_decay=settings["weight_decay"],
            averaging=_AVERAGING,
            patience=self._by_effort(4, 8, self.patience),
        )

    def _refine_head(self, rows: Rows, validation: Rows) -> bool:
        network = self.network_
        matrix, bias = np.split(network.weights[-network.n_head_weights :], [-network.n_classes])
        matrix = matrix.reshape(network.n_classes, network.width).T
        head = DenseNetwork(matrix.shape, weights=np.concatenate([matrix.ravel(), bias]))
        swarm = Swarm(self.tuner or "ber", self.head_budget, self.seed, options=self.tuner_options or {})
        pooled, held = (Rows(network.pooled(part.X), part.y) for part in (rows, validation))
        improved = refine(head, pooled, held, swarm)
        matrix[:], bias[:] = head.layers(head.weights)[0]
        return improved

    def _probabilities(self, inputs: np.ndarray) -> np.ndarray:
        return self.network_.probabilities(inputs)


def _untrained(layout: ResBiGru, settings: Settings, rng: np.random.Generator) -> ResBiGru:
    network = replace(layout, width=settings["width"], dropout=settings["dropout"])
    network.initialise(rng)
    return network
