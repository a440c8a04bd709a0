"""Logistic regression."""

import numpy as np

from cvd_core.systems.base import System
from cvd_core.systems.networks.dense import DenseNetwork
from cvd_core.systems.rows import Rows


class Logistic(System):
    """Fitted by scikit-learn, and kept as a network with no hidden layer."""

    multi_class = True

    def _fit(self, rows: Rows, rng: np.random.Generator) -> None:
        from sklearn.linear_model import LogisticRegression

        rows = self._encode(rows)
        with self._stage("Training"):
            fitted = LogisticRegression(max_iter=1_000).fit(*rows)
            weights = np.concatenate([fitted.coef_.T.ravel(), fitted.intercept_])
            self.network_ = DenseNetwork(fitted.coef_.T.shape, weights=weights)

    def _probabilities(self, inputs: np.ndarray) -> np.ndarray:
        return self.network_.probabilities(inputs)
