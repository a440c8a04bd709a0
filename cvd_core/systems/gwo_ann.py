"""GWO-ANN: five statistical moments of each patient's values, into a network trained by grey wolves."""

from dataclasses import dataclass

import numpy as np

from cvd_core.optimizers.contract import check_choice
from cvd_core.systems.encoding import Scaler
from cvd_core.systems.networks.dense import DenseNetwork
from cvd_core.systems.rows import Rows
from cvd_core.systems.swarm_system import SwarmSystem

_HIDDEN_UNITS = 11


def moments(X: np.ndarray) -> np.ndarray:
    """(rows, 5): each row's mean, variance, standard deviation, skewness and excess kurtosis."""
    X = X.astype(np.float64)
    centred = X - X.mean(axis=1, keepdims=True)
    sd = np.sqrt(np.square(centred).mean(axis=1))
    varies = sd > 1e-9
    z = centred / np.where(varies, sd, np.inf)[:, None]
    square = z * z
    skewness, kurtosis = (square * z).mean(axis=1), (square * square).mean(axis=1) - 3 * varies
    return np.column_stack([X.mean(axis=1), sd**2, sd, skewness, kurtosis])


@dataclass(eq=False, repr=False)
class GwoAnn(SwarmSystem):
    """`inputs` is "moments", as in the paper, or "attributes+moments"."""

    inputs: str = "moments"

    def _fit(self, rows: Rows, rng: np.random.Generator) -> None:
        check_choice("kind of inputs", self.inputs, ("moments", "attributes+moments"))
        rows = self._encode(rows, "min-max")
        with self._stage("Moments"):
            features = self._features(rows.X)
            self.scaler_ = Scaler.fit(features)
        network = DenseNetwork((features.shape[1], _HIDDEN_UNITS, 1), "sigmoid", loss="squared")
        self._train(network, Rows(self.scaler_(features), rows.y), rng)

    def _features(self, inputs: np.ndarray) -> np.ndarray:
        return moments(inputs) if self.inputs == "moments" else np.hstack([inputs, moments(inputs)])

    def _probabilities(self, inputs: np.ndarray) -> np.ndarray:
        return self.network_.probabilities(self.scaler_(self._features(inputs)))
