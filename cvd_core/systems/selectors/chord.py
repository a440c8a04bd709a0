"""Keep the columns whose direction, as a vector over the patients, is nearest to the outcome's."""

import numpy as np


def distances(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The chord between each column and `y` on the unit sphere, uncentred. A zero column gets sqrt(2)."""
    X, y = np.asarray(X, float), np.asarray(y, float)
    lengths = np.linalg.norm(X, axis=0) * np.linalg.norm(y)
    cosines = (y @ X) / np.where(lengths > 0, lengths, np.inf)
    return np.sqrt(np.maximum(2 - 2 * cosines, 0))


def select(X: np.ndarray, y: np.ndarray, keep: int = 10) -> np.ndarray:
    """`X` is scaled to [0, 1] and `y` is 0 or 1."""
    return np.sort(np.argsort(distances(X, y), kind="stable")[:keep])
