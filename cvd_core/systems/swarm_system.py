"""What the two systems whose weights are set by a swarm have in common."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from cvd_core.systems.base import VALIDATION_SHARE, System
from cvd_core.systems.networks.dense import DenseNetwork
from cvd_core.systems.networks.gradient import GRADIENT_METHODS
from cvd_core.systems.networks.pcnn import ParallelCnn
from cvd_core.systems.networks.searching import Swarm, refine, search_weights
from cvd_core.systems.networks.training import Schedule, train
from cvd_core.systems.rows import Rows

_QUICK_FITNESS_ROWS = 2_000


@dataclass(eq=False, repr=False)
class SwarmSystem(System):
    """`trainer` is any optimizer, given `budget` evaluations and `trainer_options`, or a gradient method.

    With `warm_start`, Adam trains first and the optimizer searches near its result.
    """

    trainer: str = "gwo"
    budget: int = 6_000
    population: int = 30
    trainer_options: dict[str, Any] | None = None
    warm_start: bool = False
    learning_rate: float = 0.01
    batch_size: int = 32
    epochs: int = 100

    def _train(self, network: DenseNetwork | ParallelCnn, rows: Rows, rng: np.random.Generator) -> None:
        self.network_ = network
        network.initialise(rng)
        swarm = Swarm(self.trainer, self.budget, self.seed, self.population, self.trainer_options or {})
        by_gradient = self.trainer in GRADIENT_METHODS
        with self._stage("Training"):
            if not by_gradient and not self.warm_start:
                self.history_ = search_weights(network, self._fitness_rows(rows), swarm)
                return
            rows, validation = rows.split(VALIDATION_SHARE, self.seed)
            method = self.trainer if by_gradient else "adam"
            schedule = Schedule(self.epochs, self.batch_size, self.learning_rate, method, patience=10)
            self.history_ = train(network, rows, validation, schedule, rng)
            if not by_gradient:
                self.refined_ = refine(network, self._fitness_rows(rows), validation, swarm)

    def _fitness_rows(self, rows: Rows) -> Rows:
        return rows.sample(self._by_effort(_QUICK_FITNESS_ROWS, len(rows.y)), self.seed)
