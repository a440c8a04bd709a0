"""From a table with blanks to a network's inputs: fill, one-hot, limit wild values, scale."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from cvd_core.records.field import Field
from cvd_core.records.fields import FIELDS
from cvd_core.systems.storable import Storable

_WILD_IQRS = 5
_LOWEST_CHEST_PAIN = 1.0
"""No pain counts as non-anginal pain, as in the guidelines: the painless were referred for other signs."""


@dataclass(frozen=True, eq=False)
class Scaler(Storable):
    """Maps a column that was constant in training to 0."""

    origin: np.ndarray
    factor: np.ndarray

    @classmethod
    def fit(cls, X: np.ndarray, scaling: str = "standard") -> "Scaler":
        """`scaling` is "standard" (mean 0, sd 1) or "min-max" (0 to 1)."""
        extent = np.ptp(X, axis=0)
        origin, spread = (X.min(axis=0), extent) if scaling == "min-max" else (X.mean(axis=0), X.std(axis=0))
        return cls(origin, 1 / np.where(extent > 0, spread, np.inf))

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return ((X - self.origin) * self.factor).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Encoder(Storable):
    """One entry per input: the table column that it is made from and, if it is one-hot, its level.

    A blank becomes the training median or the commonest level. A mean would be a value that only blanks
    have, from which a flexible model learns which tests were ordered.
    """

    source: np.ndarray
    level: np.ndarray
    fill: np.ndarray
    low: np.ndarray
    high: np.ndarray
    scaler: Scaler | None = None

    @classmethod
    def fit(cls, X: np.ndarray, fields: Sequence[Field], scaling: str = "standard") -> "Encoder":
        inputs = [
            (column, *entry)
            for column, field in enumerate(fields)
            for entry in _inputs_of(field, X[~np.isnan(X[:, column]), column])
        ]
        source, level, fill, low, high = (np.array(values) for values in zip(*inputs, strict=True))
        unscaled = cls(source, level, fill, low, high)
        return cls(source, level, fill, low, high, Scaler.fit(unscaled(X), scaling))

    def __call__(self, X: np.ndarray) -> np.ndarray:
        inputs = X[:, self.source]
        inputs = np.clip(np.where(np.isnan(inputs), self.fill, inputs), self.low, self.high)
        one_hot = ~np.isnan(self.level)
        inputs[:, one_hot] = inputs[:, one_hot] == self.level[one_hot]
        return np.ascontiguousarray(self.scaler(inputs) if self.scaler else inputs)

    def keep(self, inputs: ArrayLike) -> "Encoder":
        """The encoder of only these inputs."""
        at = np.asarray(inputs)
        scaler = self.scaler and Scaler(self.scaler.origin[at], self.scaler.factor[at])
        return Encoder(self.source[at], self.level[at], self.fill[at], self.low[at], self.high[at], scaler)


def _inputs_of(field: Field, seen: np.ndarray) -> list[tuple[float, float, float, float]]:
    """The level, fill, lowest and highest value of each input that one column gives."""
    if not len(seen):
        return [(np.nan, 0.0, 0.0, 0.0)]
    if len(field.levels) > 2 and not field.ordered:
        levels, counts = np.unique(seen, return_counts=True)
        return [(level, levels[counts.argmax()], -np.inf, np.inf) for level in levels]
    first, median, third = np.quantile(seen, [0.25, 0.5, 0.75], method="lower")
    reach = _WILD_IQRS * (np.ptp(seen) if field.levels or first == third else third - first)
    lowest = _LOWEST_CHEST_PAIN if field.levels == FIELDS["chest_pain"].levels else first - reach
    return [(np.nan, median, lowest, max(lowest, third + reach))]
