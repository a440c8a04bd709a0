"""Fields as ramps: each ramp follows one field between two knots and is flat outside them.

A sum of ramps with positive weights is a curve that never falls, which is how the default model keeps its
rules. Arrays are (field, row) or (ramp, row), so that the long axis is contiguous.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from cvd_core.systems.storable import Storable

_PIECES = 4
_FEW_VALUES = 6
_PLAUSIBLE_VALUES = 32
_LEAST_SPREAD_IN_STEPS = 0.3
"""Keeps a rare finding from being scaled up until it escapes shrinkage."""


@dataclass(frozen=True, eq=False)
class Ramps(Storable):
    """Per ramp: its field, knots, mean and signed scale. Then the values that a blank can stand for,
    field by field, each with its field and its share of the training rows.
    """

    field: np.ndarray
    low: np.ndarray
    high: np.ndarray
    mean: np.ndarray
    scale: np.ndarray
    values: np.ndarray
    value_field: np.ndarray
    value_share: np.ndarray

    @classmethod
    def fit(cls, columns: np.ndarray, directions: Sequence[float]) -> Ramps:
        """`directions` is 1 for a field whose ramps rise with it and -1 for one whose ramps fall."""
        ramps, values = [], []
        for index, (column, direction) in enumerate(zip(columns, directions, strict=True)):
            seen = column[~np.isnan(column)] if not np.isnan(column).all() else np.zeros(1)
            ramps += [(index, *ramp) for ramp in _ramps_of(seen, direction)]
            values += [(value, index, share) for value, share in zip(*_plausible(seen), strict=True)]
        field, low, high, mean, scale = np.array(ramps, dtype=float).reshape(-1, 5).T
        value, value_field, share = np.array(values).T
        return cls(field.astype(int), low, high, mean, scale, value, value_field.astype(int), share)

    def __call__(self, columns: np.ndarray) -> np.ndarray:
        """The centred and scaled ramps (ramp, row) of `columns` (field, row); 0 for a blank."""
        ramps = columns[self.field]
        np.fmax(ramps, self.low[:, None], out=ramps)
        np.minimum(ramps, self.high[:, None], out=ramps)
        ramps -= self.mean[:, None]
        ramps *= self.scale[:, None]
        ramps *= ~np.isnan(columns)[self.field]
        return ramps

    @cached_property
    def of_values(self) -> np.ndarray:
        """The ramps (ramp, value) of each plausible value, with the other fields blank."""
        own = np.arange(self.value_field[-1] + 1)[:, None] == self.value_field
        return self(np.where(own, self.values, np.nan))


def _ramps_of(seen: np.ndarray, direction: float) -> list[tuple[float, float, float, float]]:
    knots = _knots(seen)
    if len(knots) < 2:
        return []
    spread = max(seen.clip(knots[0], knots[-1]).std(), _LEAST_SPREAD_IN_STEPS * np.diff(knots).min())
    return [(low, high, seen.clip(low, high).mean(), direction / spread) for low, high in pairwise(knots)]


def _knots(seen: np.ndarray) -> np.ndarray:
    """Each value if there are few; else quantiles, with ends that leave out wild values."""
    distinct = np.unique(seen)
    if len(distinct) <= _FEW_VALUES:
        return distinct
    low, high = np.quantile(seen, [0.02, 0.98])
    margin = (high - low) / 2 or np.inf
    return np.unique(np.quantile(seen, np.linspace(0, 1, _PIECES + 1)).clip(low - margin, high + margin))


def _plausible(seen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A few of the values seen and their shares: evenly spaced quantiles, and the two extremes."""
    values, counts = np.unique(seen, return_counts=True)
    if len(values) > _PLAUSIBLE_VALUES:
        middles = (np.arange(_PLAUSIBLE_VALUES) + 0.5) / _PLAUSIBLE_VALUES
        kept = np.unique([*np.quantile(seen, middles, method="nearest"), values[0], values[-1]])
        nearest = np.searchsorted((kept[1:] + kept[:-1]) / 2, values)
        values, counts = kept, np.bincount(nearest, counts)
    return values, counts / len(seen)
