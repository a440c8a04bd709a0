"""The calibration and decision curves of a `Performance`, as plain arrays."""

from typing import NamedTuple

import numpy as np

from cvd_core.evaluation.intervals import proportion
from cvd_core.evaluation.performance import THRESHOLDS, Performance

_MOST_GROUPS, _FEWEST_IN_A_GROUP = 10, 20


class Calibration(NamedTuple):
    predicted: np.ndarray
    observed: np.ndarray
    low: np.ndarray
    high: np.ndarray
    rows: np.ndarray


class Decision(NamedTuple):
    thresholds: np.ndarray
    by_model: np.ndarray
    acting_on_all: np.ndarray


def calibration(performance: Performance) -> Calibration:
    """Up to ten groups of about equal size, by rising probability."""
    per_bin = performance.positives + performance.negatives
    n_groups = np.clip(performance.n_rows // _FEWEST_IN_A_GROUP, 1, _MOST_GROUPS)
    group = ((per_bin.cumsum() - per_bin / 2) / per_bin.sum() * n_groups).astype(int)
    totals = np.array(
        [np.bincount(group, each) for each in (per_bin, performance.positives, performance.expected)]
    )
    rows, events, expected = totals[:, totals[0] > 0]
    observed, low, high = np.array([proportion(*counts) for counts in zip(events, rows, strict=True)]).T
    return Calibration(expected / rows, observed, low, high, rows)


def decision(performance: Performance) -> Decision:
    """Net benefit: true positives per patient, less the false ones weighted by the threshold's odds."""
    thresholds = THRESHOLDS[:-1]
    odds = thresholds / (1 - thresholds)
    tp, fp = (counts[:-1] / performance.n_rows for counts in performance.sweep()[:2])
    return Decision(thresholds, tp - fp * odds, tp[0] - fp[0] * odds)
