"""Outliers by the interquartile range."""

import numpy as np


def iqr_bounds(values: np.ndarray) -> tuple[float, float]:
    """Q1 - 1.5 IQR and Q3 + 1.5 IQR of the values that are not blank."""
    seen = values[~np.isnan(values)]
    first, third = np.quantile(seen, [0.25, 0.75]) if len(seen) else (0.0, 0.0)
    return first - 1.5 * (third - first), third + 1.5 * (third - first)


def inliers(X: np.ndarray, spare_flat_columns: bool = False) -> np.ndarray:
    """Whether each row of `X` is within the bounds in every column. A blank is no outlier.

    In a flat column, whose IQR is 0, everything but the commonest value is out of bounds.
    """
    inside = np.ones(len(X), bool)
    for values in X.T:
        low, high = iqr_bounds(values)
        if low < high or not spare_flat_columns:
            inside &= ~((values < low) | (values > high))
    return inside
