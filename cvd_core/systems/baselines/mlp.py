"""A plain multilayer perceptron."""

from dataclasses import dataclass

import numpy as np

from cvd_core.systems.base import VALIDATION_SHARE, System
from cvd_core.systems.networks.dense import DenseNetwork
from cvd_core.systems.networks.network import Network, n_outputs
from cvd_core.systems.networks.training import Schedule, train
from cvd_core.systems.rows import Rows


@dataclass(eq=False, repr=False)
class Mlp(System):
    """ReLU layers of 64 and 32 units, stopped early on a validation part."""

    trainer: str = "adam"
    learning_rate: float = 0.001
    batch_size: int = 32
    epochs: int | None = None

    multi_class = True

    def _network(self, n_inputs: int) -> Network:
        return DenseNetwork((n_inputs, 64, 32, n_outputs(len(self.classes_))))

    def _fit(self, rows: Rows, rng: np.random.Generator) -> None:
        rows, validation = self._encode(rows).split(VALIDATION_SHARE, self.seed)
        epochs, patience = self._by_effort(40, 200, self.epochs), self._by_effort(4, 10)
        schedule = Schedule(epochs, self.batch_size, self.learning_rate, self.trainer, patience=patience)
        with self._stage("Training"):
            self.network_ = self._network(rows.X.shape[1])
            self.network_.initialise(rng)
            self.history_ = train(self.network_, rows, validation, schedule, rng)

    def _probabilities(self, inputs: np.ndarray) -> np.ndarray:
        return self.network_.probabilities(inputs)
