"""A support vector machine with a Gaussian kernel."""

import numpy as np

from cvd_core.evaluation.splits import stratified_folds
from cvd_core.systems.base import System
from cvd_core.systems.networks.network import to_probabilities
from cvd_core.systems.rows import Rows

_EXACT_UP_TO_ROWS = 3_000


class Svm(System):
    """Probabilities are Platt's sigmoid of out-of-fold margins. The support vectors are patients' rows.

    The exact machine costs the square of the rows or more, so a large cohort gets Nystroem's approximation.
    """

    def _fit(self, rows: Rows, rng: np.random.Generator) -> None:
        from sklearn.linear_model import LogisticRegression

        rows = self._encode(rows)
        margins = np.empty((len(rows.y), 1))
        with self._stage("Calibration"):
            for fitted, held in stratified_folds(rows.y, 3, seed=self.seed):
                margins[held] = _margins(rows.X[held], *self._machine(rows.take(fitted)))
            platt = LogisticRegression(C=100).fit(margins, rows.y)
        with self._stage("Training"):
            self.support_, coefficients, intercept = self._machine(rows)
        self.coefficients_ = platt.coef_.item() * coefficients
        self.intercept_ = platt.coef_.item() * intercept + platt.intercept_.item()

    def _machine(self, rows: Rows) -> tuple[np.ndarray, np.ndarray, float]:
        """Support vectors, their coefficients and the intercept. Weighting keeps a rare class in view."""
        from sklearn.kernel_approximation import Nystroem
        from sklearn.svm import SVC, LinearSVC

        gamma = 1 / rows.X.shape[1]
        if len(rows.y) <= _EXACT_UP_TO_ROWS:
            exact = SVC(gamma=gamma, class_weight="balanced").fit(*rows)
            return exact.support_vectors_.astype(np.float32), exact.dual_coef_[0], exact.intercept_.item()
        kernel = Nystroem(gamma=gamma, n_components=self._by_effort(200, 600), random_state=self.seed)
        linear = LinearSVC(dual=False, tol=1e-3, class_weight="balanced")
        linear.fit(kernel.fit_transform(rows.X.astype(np.float64)), rows.y)
        coefficients = kernel.normalization_.T @ linear.coef_[0]
        return kernel.components_.astype(np.float32), coefficients, linear.intercept_.item()

    def _probabilities(self, inputs: np.ndarray) -> np.ndarray:
        return to_probabilities(_margins(inputs, self.support_, self.coefficients_, self.intercept_))


def _margins(X: np.ndarray, support: np.ndarray, coefficients: np.ndarray, intercept: float) -> np.ndarray:
    from sklearn.metrics.pairwise import rbf_kernel

    return rbf_kernel(X.astype(np.float64), support) @ coefficients[:, None] + intercept
