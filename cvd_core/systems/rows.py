"""Training rows and their labels, kept together through splitting and sampling."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cvd_core.evaluation.splits import holdout

_RAREST_IN_A_SAMPLE = 100


class Rows(NamedTuple):
    """`X` is (rows, columns); `y` holds class numbers from 0."""

    X: np.ndarray
    y: np.ndarray

    def take(self, positions: np.ndarray) -> "Rows":
        return Rows(self.X[positions], self.y[positions])

    def columns(self, positions: ArrayLike) -> "Rows":
        return Rows(np.ascontiguousarray(self.X[:, np.asarray(positions)]), self.y)

    def plus(self, other: "Rows") -> "Rows":
        return Rows(np.vstack([self.X, other.X]), np.concatenate([self.y, other.y]))

    def split(self, share: float, seed: int) -> tuple["Rows", "Rows"]:
        """The rest, and a stratified `share` of the rows."""
        rest, held = holdout(self.y, share, seed)
        return self.take(rest), self.take(held)

    def sample(self, size: int, seed: int) -> "Rows":
        """About `size` rows in the classes' proportions, or as many more as a rare class needs to be seen."""
        share = max(size / len(self.y), _RAREST_IN_A_SAMPLE / np.bincount(self.y).min())
        return self if share >= 1 else self.split(share, seed)[1]
