"""Keep the columns that tell most about the outcome, each taken alone."""

import numpy as np

_BINS = 5


def entropy_bits(counts: np.ndarray) -> np.ndarray:
    """Over the last axis."""
    shares = counts / counts.sum(axis=-1, keepdims=True)
    return -(shares * np.log2(np.where(shares > 0, shares, 1))).sum(axis=-1)


def gains_bits(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """H(y) - H(y | column) for each column. One with more than five values goes into five quantile bins."""
    classes = np.eye(y.max() + 1)[y]
    gains = []
    for column in X.T:
        bins = _binned(column)
        counts = np.eye(bins.max() + 1)[bins].T @ classes
        gains.append(entropy_bits(counts.sum(axis=0)) - entropy_bits(counts) @ counts.sum(axis=1) / len(y))
    return np.array(gains)


def select(X: np.ndarray, y: np.ndarray, threshold_bits: float = 0.01, at_least: int = 2) -> np.ndarray:
    gains = gains_bits(X, y)
    count = max(at_least, np.count_nonzero(gains > threshold_bits))
    return np.sort(np.argsort(-gains, kind="stable")[:count])


def _binned(column: np.ndarray) -> np.ndarray:
    """Bin numbers from 0, with none empty."""
    values, bins = np.unique(column, return_inverse=True)
    if len(values) <= _BINS:
        return bins
    edges = np.quantile(column, np.arange(1, _BINS) / _BINS)
    # Where one value fills every quantile, it is a bin of its own between the lower and the higher values.
    bins = np.sign(column - edges[0]) if edges[0] == edges[-1] else np.searchsorted(edges, column)
    return np.unique(bins, return_inverse=True)[1]
