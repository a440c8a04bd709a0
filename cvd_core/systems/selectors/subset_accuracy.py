"""The cross-validated accuracy of logistic regression on many subsets of the columns at once."""

import numpy as np

from cvd_core.evaluation.splits import stratified_folds
from cvd_core.systems.encoding import Scaler
from cvd_core.systems.networks.network import sigmoid

_BLOCK_VALUES = 2**18
_NEWTON_STEPS = 20
_SETTLED = 0.02
_RARE_SHARE = 0.25


class SubsetAccuracy:
    """Masks (subset, column) give accuracies, on fixed folds. Each subset is fitted only once.

    The model is scikit-learn's default, ridge with C = 1 on standardised columns, solved here for all
    subsets and folds together because a search asks for thousands. Several classes are one against rest.
    Plain accuracy hardly moves when one of two outcomes is rare, so below a quarter it is balanced accuracy,
    with the threshold at the prevalence.
    """

    def __init__(
        self, X: np.ndarray, y: np.ndarray, folds: int, seed: int = 0, patients: np.ndarray | None = None
    ) -> None:
        classes, self._y, counts = np.unique(y, return_inverse=True, return_counts=True)
        splits = stratified_folds(y, int(np.clip(counts.min(), 2, folds)), seed=seed, patients=patients)
        self._trains = np.array([np.isin(np.arange(len(y)), train) for train, _ in splits], np.float32)
        self._targets = np.eye(len(classes), dtype=np.float32)[1 if len(classes) == 2 else 0 :, self._y]
        self._columns = Scaler.fit(X)(X).T.copy()
        rare = len(classes) == 2 and counts.min() < _RARE_SHARE * len(y)
        self._threshold = np.log(counts[1] / counts[0]) if rare else 0.0
        self._row_weights = 1 / counts[self._y] if rare else None
        self._known: dict[bytes, float] = {}

    def __call__(self, masks: np.ndarray) -> np.ndarray:
        keys = [mask.tobytes() for mask in masks]
        new = {key: mask for key, mask in zip(keys, masks, strict=True) if key not in self._known}
        waiting = sorted(new, key=lambda key: -new[key].sum())
        while waiting:
            count = max(1, _BLOCK_VALUES // ((new[waiting[0]].sum() + 1) * self._trains.size))
            block, waiting = waiting[:count], waiting[count:]
            self._known.update(zip(block, self._accuracies([new[key] for key in block]), strict=True))
        return np.array([self._known[key] for key in keys])

    def _accuracies(self, masks: list[np.ndarray]) -> np.ndarray:
        design = design_of(self._columns, masks)
        fits = (fit_logistic(design, target, self._trains) for target in self._targets)
        logits = np.stack([(fit @ design * (1 - self._trains)).sum(axis=1) for fit in fits])
        called = logits[0] >= self._threshold if len(logits) == 1 else logits.argmax(axis=0)
        return np.average(called == self._y, axis=1, weights=self._row_weights)


def design_of(columns: np.ndarray, masks: list[np.ndarray]) -> np.ndarray:
    """`columns` (column, row) give (subset, term, row): ones, the subset's columns, and zeros to fill up."""
    design = np.zeros((len(masks), 1 + max(mask.sum() for mask in masks), columns.shape[1]), np.float32)
    design[:, 0] = 1
    for terms, mask in zip(design, masks, strict=True):
        terms[1 : 1 + mask.sum()] = columns[mask]
    return design


def fit_logistic(design: np.ndarray, y: np.ndarray, trains: np.ndarray) -> np.ndarray:
    """Coefficients (subset, fold, term) by Newton's method. `trains` (fold, row) is 1 for a training row."""
    subsets, terms, rows = design.shape
    ridge = np.r_[1e-6, np.ones(terms - 1)].astype(np.float32)
    coefficients = np.zeros((subsets, len(trains), terms), np.float32)
    by_row = np.ascontiguousarray(design.swapaxes(1, 2))
    for _ in range(_NEWTON_STEPS):
        fitted = sigmoid(coefficients @ design)
        slope = (trains * (y - fitted)) @ by_row - ridge * coefficients
        weighted = (trains * fitted * (1 - fitted))[:, :, None] * design[:, None]
        curvature = (weighted.reshape(subsets, -1, rows) @ by_row).reshape(*coefficients.shape, terms)
        step = np.linalg.solve(curvature + np.diag(ridge), slope[..., None])[..., 0]
        longest = np.abs(step).max(axis=-1, keepdims=True)
        # A long step is shortened, since a rare, extreme value can make a full one overshoot.
        coefficients += step / np.maximum(1, longest / 2)
        if longest.max() < _SETTLED:
            break
    return coefficients
