"""Sequential forward selection: add the column that helps most, until none helps."""

import numpy as np

from cvd_core.systems.selectors.subset_accuracy import SubsetAccuracy

_FOLDS = 5


def select(
    X: np.ndarray,
    y: np.ndarray,
    seed: int = 0,
    least_gain: float = 0.001,
    at_least: int = 3,
    at_most: int | None = None,
) -> np.ndarray:
    """The gain is in five-fold accuracy of logistic regression."""
    accuracy_of = SubsetAccuracy(X, y, _FOLDS, seed)
    chosen, reached = np.zeros(X.shape[1], dtype=bool), 0.0
    for size in range(min(at_most or len(chosen), len(chosen))):
        candidates = (chosen | np.eye(len(chosen), dtype=bool))[~chosen]
        accuracies = accuracy_of(candidates)
        if size >= at_least and accuracies.max() - reached < least_gain:
            break
        chosen, reached = candidates[accuracies.argmax()], accuracies.max()
    return np.flatnonzero(chosen)
