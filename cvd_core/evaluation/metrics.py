"""Metrics of probabilities against 0/1 outcomes, and of masks against masks.

The functions that take `weights` (resample, row) score many resamples at once and return one value for
each. What the data cannot define, such as an AUC with one class, is NaN.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

THRESHOLD = 0.5
LABELS = {
    "auc": "AUC",
    "brier": "Brier score",
    "log_loss": "Log loss",
    "calibration_slope": "Calibration slope",
    "observed_to_expected": "Observed / expected",
    "rmse": "RMSE",
    "mae": "MAE",
    "accuracy": "Accuracy",
    "sensitivity": "Sensitivity (recall)",
    "specificity": "Specificity",
    "precision": "Precision (PPV)",
    "npv": "Negative predictive value",
    "fpr": "False positive rate",
    "fnr": "False negative rate",
    "f1": "F1",
    "g_measure": "G-measure",
    "mcc": "Matthews correlation",
}
_NEAREST_TO_CERTAIN = 1e-7
_NEWTON_STEPS = 25


class Confusion(NamedTuple):
    tp: np.ndarray
    fp: np.ndarray
    fn: np.ndarray
    tn: np.ndarray


def all_metrics(y: ArrayLike, probability: ArrayLike, threshold: float = THRESHOLD) -> dict[str, float]:
    """Every metric in `LABELS`. A probability at the threshold counts as positive."""
    y, probability = np.asarray(y, dtype=float), np.asarray(probability, dtype=float)
    weights = np.ones((1, len(y)))
    found = probability_metrics(y, probability, weights) | threshold_metrics(
        y, probability, weights, threshold
    )
    return {name: float(values[0]) for name, values in found.items()}


def auc(y: ArrayLike, score: ArrayLike) -> float:
    """The chance that a positive scores above a negative, with ties counted as half."""
    y = np.asarray(y, dtype=float)
    return float(weighted_auc(y, np.asarray(score), np.ones((1, len(y))))[0])


def accuracy(y: ArrayLike, probability: ArrayLike, threshold: float = THRESHOLD) -> np.ndarray:
    """Over the last axis, so `probability` may be (model, row)."""
    return ((np.asarray(probability) >= threshold) == np.asarray(y)).mean(axis=-1)


def brier(y: ArrayLike, probability: ArrayLike) -> np.ndarray:
    """The mean squared error over the last axis, so `probability` may be (model, row)."""
    return np.square(np.asarray(probability) - np.asarray(y)).mean(axis=-1)


def log_loss(y: ArrayLike, probability: ArrayLike) -> np.ndarray:
    """Over the last axis, so `probability` may be (model, row)."""
    return _surprise(np.asarray(y), np.asarray(probability)).mean(axis=-1)


def dice(a: np.ndarray, b: np.ndarray) -> float:
    """Of two boolean masks; 1 if both are empty."""
    total = np.count_nonzero(a) + np.count_nonzero(b)
    return float(2 * np.count_nonzero(a & b) / total) if total else 1.0


def iou(a: np.ndarray, b: np.ndarray) -> float:
    """Of two boolean masks; 1 if both are empty."""
    overlap = dice(a, b)
    return overlap / (2 - overlap)


def probability_metrics(y: np.ndarray, probability: np.ndarray, weights: np.ndarray) -> dict[str, np.ndarray]:
    """The metrics that need no threshold."""
    error = probability - y
    per_row = np.column_stack([error**2, abs(error), _surprise(y, probability), y, probability])
    squared, absolute, surprise, observed, expected = (weights @ per_row).T / weights.sum(axis=1)
    return {
        "auc": weighted_auc(y, probability, weights),
        "brier": squared,
        "log_loss": surprise,
        "calibration_slope": _calibration_slope(y, probability, weights),
        "observed_to_expected": _ratio(observed, expected),
        "rmse": np.sqrt(squared),
        "mae": absolute,
    }


def threshold_metrics(
    y: np.ndarray, probability: np.ndarray, weights: np.ndarray, threshold: float
) -> dict[str, np.ndarray]:
    """The metrics of calling every probability from `threshold` up positive."""
    return confusion_metrics(confusion(y, probability, weights, threshold))


def confusion(y: np.ndarray, probability: np.ndarray, weights: np.ndarray, threshold: float) -> Confusion:
    called, ill = probability >= threshold, y == 1
    cells = np.column_stack([called & ill, called & ~ill, ~called & ill, ~called & ~ill])
    return Confusion(*(weights @ cells.astype(float)).T)


def confusion_metrics(counts: Confusion) -> dict[str, np.ndarray]:
    tp, fp, fn, tn = counts
    precision, sensitivity = _ratio(tp, tp + fp), _ratio(tp, tp + fn)
    return {
        "accuracy": _ratio(tp + tn, tp + fp + fn + tn),
        "sensitivity": sensitivity,
        "specificity": _ratio(tn, tn + fp),
        "precision": precision,
        "npv": _ratio(tn, tn + fn),
        "fpr": _ratio(fp, tn + fp),
        "fnr": _ratio(fn, tp + fn),
        "f1": _ratio(2 * tp, 2 * tp + fp + fn),
        "g_measure": np.sqrt(precision * sensitivity),
        "mcc": _ratio(tp * tn - fp * fn, np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))),
    }


def weighted_auc(y: np.ndarray, score: np.ndarray, weights: np.ndarray) -> np.ndarray:
    order = np.argsort(score)
    positives, negatives = order[y[order] == 1], order[y[order] == 0]
    below, not_above = (
        np.searchsorted(score[negatives], score[positives], side) for side in ("left", "right")
    )
    negatives_before = np.pad(weights[:, negatives].cumsum(axis=1), ((0, 0), (1, 0)))
    beaten = (negatives_before[:, below] + negatives_before[:, not_above]) / 2
    of_positives = weights[:, positives]
    return _ratio((beaten * of_positives).sum(axis=1), of_positives.sum(axis=1) * negatives_before[:, -1])


def _calibration_slope(y: np.ndarray, probability: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The slope of a logistic regression of the outcome on the predicted log odds, by Newton's method."""
    clipped = _short_of_certain(probability)
    log_odds = np.log(clipped / (1 - clipped))
    powers = np.vander(log_odds - log_odds.mean(), 3, increasing=True)
    intercept, slope, step = np.zeros((3, len(weights)))
    for _ in range(_NEWTON_STEPS):
        fitted = 0.5 + 0.5 * np.tanh(np.column_stack([intercept, slope]) / 2 @ powers[:, :2].T)
        g0, g1 = ((weights * (y - fitted)) @ powers[:, :2]).T
        h0, h1, h2 = ((weights * fitted * (1 - fitted)) @ powers).T
        determinant = np.where(h0 * h2 - h1**2 > 1e-12, h0 * h2 - h1**2, np.nan)
        step = (h0 * g1 - h1 * g0) / determinant
        intercept, slope = intercept + (h2 * g0 - h1 * g1) / determinant, slope + step
        if not (abs(step) > 1e-4).any():
            break
    defined = (abs(step) <= 1e-4) & (weights @ y > 0) & (weights @ (1 - y) > 0)
    return np.where(defined, slope, np.nan)


def _surprise(y: np.ndarray, probability: np.ndarray) -> np.ndarray:
    return -np.log(_short_of_certain(np.where(y == 1, probability, 1 - probability)))


def _short_of_certain(probability: np.ndarray) -> np.ndarray:
    return np.clip(probability, _NEAREST_TO_CERTAIN, 1 - _NEAREST_TO_CERTAIN)


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return top / np.where(bottom > 0, bottom, np.nan)
