"""95% intervals: a bootstrap over patients for any metric, and Wilson's for a proportion."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cvd_core.evaluation import metrics

Statistics = Callable[[np.ndarray], dict[str, np.ndarray]]
"""Maps weights (resample, row) to named values, one for each resample."""

_Z = 1.959964
_FEWEST_RESAMPLES, _MOST_RESAMPLES = 200, 1000
_CELLS_IN_ALL = 5_000_000
_CELLS_AT_ONCE = 1_000_000


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        """Such as `0.889 (0.867 to 0.910)` for the spec `.3f`."""
        if np.isnan(self.value):
            return "not defined"
        bounds = "" if np.isnan(self.low) else f" ({self.low:{spec}} to {self.high:{spec}})"
        return f"{self.value:{spec}}{bounds}"


def proportion(successes: float, total: float) -> Estimate:
    """Wilson's score interval, which stays sensible near 0 and 1."""
    share, spread = successes / total, _Z**2 / total
    centre = (share + spread / 2) / (1 + spread)
    half = float(np.sqrt(spread * share * (1 - share) + spread**2 / 4)) / (1 + spread)
    return Estimate(share, max(0.0, min(share, centre - half)), min(1.0, max(share, centre + half)))


def bootstrap(
    statistics: Statistics, n_rows: int, seed: int = 0, patients: np.ndarray | None = None
) -> dict[str, Estimate]:
    """Percentile intervals. `patients` numbers each row's patient, whose rows are drawn together."""
    of_row = np.arange(n_rows) if patients is None else np.unique(patients, return_inverse=True)[1]
    batches = [statistics(weights) for weights in _resamples(of_row, np.random.default_rng(seed))]
    return {
        name: _estimate(float(value[0]), np.concatenate([batch[name] for batch in batches]))
        for name, value in statistics(np.ones((1, n_rows))).items()
    }


def metric_intervals(
    y: ArrayLike,
    probabilities: ArrayLike,
    threshold: float = metrics.THRESHOLD,
    patients: np.ndarray | None = None,
) -> dict[str, Estimate]:
    """Every metric with its interval. With `probabilities` as (repeat, row), the mean over the repeats."""
    outcome, repeats = np.asarray(y, dtype=float), np.atleast_2d(np.asarray(probabilities, dtype=float))

    def statistics(weights: np.ndarray) -> dict[str, np.ndarray]:
        found = [
            metrics.probability_metrics(outcome, repeat, weights)
            | metrics.threshold_metrics(outcome, repeat, weights, threshold)
            for repeat in repeats
        ]
        return {name: np.mean([each[name] for each in found], axis=0) for name in metrics.LABELS}

    return bootstrap(statistics, len(outcome), patients=patients)


def confusion_intervals(counts: metrics.Confusion, n_patients: int) -> dict[str, Estimate]:
    """The threshold's metrics. Resampling patients is the same as drawing the four cells anew."""
    shares = np.array(counts) / sum(counts)
    drawn = np.random.default_rng(0).multinomial(n_patients, shares, _MOST_RESAMPLES).astype(float)
    resampled = metrics.confusion_metrics(metrics.Confusion(*drawn.T))
    found = metrics.confusion_metrics(counts)
    return {name: _estimate(float(value), resampled[name]) for name, value in found.items()}


def _resamples(patient_of_row: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """How often each row is drawn, as (resample, row), in batches that keep memory small."""
    n_rows, n_patients = len(patient_of_row), patient_of_row.max() + 1
    total = int(np.clip(_CELLS_IN_ALL // n_rows, _FEWEST_RESAMPLES, _MOST_RESAMPLES))
    at_once = max(1, _CELLS_AT_ONCE // n_rows)
    for done in range(0, total, at_once):
        size = min(at_once, total - done)
        drawn = rng.integers(n_patients, size=(size, n_patients)) + n_patients * np.arange(size)[:, None]
        counts = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape)
        yield counts[:, patient_of_row].astype(float)


def _estimate(value: float, resampled: np.ndarray) -> Estimate:
    defined = resampled[np.isfinite(resampled)]
    if np.isnan(value) or len(defined) < len(resampled) / 2:
        return Estimate(value, np.nan, np.nan)
    low, high = np.percentile(defined, [2.5, 97.5])
    return Estimate(value, float(low), float(high))
