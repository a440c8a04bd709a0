"""How a model did on some patients, as a summary: enough for every curve, with no patient's row in it."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from cvd_core.evaluation import metrics
from cvd_core.evaluation.intervals import Estimate, confusion_intervals, metric_intervals

BINS = 100
THRESHOLDS = np.arange(BINS + 1) / BINS
FEWEST_IN_A_SUBGROUP = 10


@dataclass(frozen=True, eq=False)
class Performance:
    """`positives` and `negatives` count the rows in each hundredth of probability, as a mean over repeats.

    `expected` sums the probabilities in each. `subgroups` is by kind, such as "Sex", and then by group.
    """

    estimates: dict[str, Estimate]
    positives: np.ndarray
    negatives: np.ndarray
    expected: np.ndarray
    n_patients: int
    subgroups: dict[str, dict[str, "Performance"]] = field(default_factory=dict)

    @property
    def n_rows(self) -> int:
        return round(self.positives.sum() + self.negatives.sum())

    @property
    def n_positive(self) -> int:
        return round(self.positives.sum())

    def sweep(self) -> metrics.Confusion:
        """The confusion counts at each of `THRESHOLDS`."""
        fn, tn = (np.append(0, counts.cumsum()) for counts in (self.positives, self.negatives))
        return metrics.Confusion(fn[-1] - fn, tn[-1] - tn, fn, tn)

    def confusion(self, threshold: float) -> metrics.Confusion:
        return metrics.Confusion(*np.array(self.sweep())[:, round(threshold * BINS)])

    def at(self, threshold: float) -> dict[str, Estimate]:
        """Every metric, at a threshold in whole hundredths."""
        if threshold == metrics.THRESHOLD:
            return self.estimates
        return self.estimates | confusion_intervals(self.confusion(threshold), self.n_patients)

    def as_json(self) -> dict[str, Any]:
        return {
            **{name: json_number(estimate.value) for name, estimate in self.estimates.items()},
            "intervals": {
                name: list(map(json_number, estimate[1:])) for name, estimate in self.estimates.items()
            },
            "n_patients": self.n_patients,
            "by_hundredth": {
                name: getattr(self, name).round(3).tolist() for name in ("positives", "negatives", "expected")
            },
            "subgroups": {
                kind: {name: each.as_json() for name, each in groups.items()}
                for kind, groups in self.subgroups.items()
            },
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Performance":
        estimates = {
            name: Estimate(*np.array([stored[name], *stored["intervals"][name]], dtype=float).tolist())
            for name in metrics.LABELS
        }
        counts = {name: np.array(values, dtype=float) for name, values in stored["by_hundredth"].items()}
        subgroups = {
            kind: {name: cls.from_json(each) for name, each in groups.items()}
            for kind, groups in stored["subgroups"].items()
        }
        return cls(estimates, n_patients=stored["n_patients"], subgroups=subgroups, **counts)


def measure(
    y: np.ndarray,
    probabilities: np.ndarray,
    groups: pd.DataFrame | None = None,
    patients: np.ndarray | None = None,
) -> Performance:
    """`probabilities` is (row,) or (repeat, row); `groups` is what `find_subgroups` gives."""
    repeats = np.atleast_2d(probabilities)
    bins = np.searchsorted(THRESHOLDS[1:-1], repeats, side="right").ravel()
    outcomes = np.tile(y, len(repeats))
    positives, negatives, expected = (
        np.bincount(bins, weights, BINS) / len(repeats)
        for weights in (outcomes, 1 - outcomes, repeats.ravel())
    )
    subgroups = {
        str(kind): {
            _group_name(name): measure(
                y[rows], repeats[:, rows], None, None if patients is None else patients[rows]
            )
            for name, rows in column.groupby(column).indices.items()
            if len(rows) >= FEWEST_IN_A_SUBGROUP
        }
        for kind, column in ({} if groups is None else groups).items()
    }
    estimates = metric_intervals(y, repeats, patients=patients)
    n_patients = len(y if patients is None else np.unique(patients))
    return Performance(estimates, positives, negatives, expected, n_patients, subgroups)


def json_number(value: float) -> float | None:
    """JSON has no NaN."""
    return None if np.isnan(value) else round(float(value), 6)


def _group_name(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)
