"""Cleaning a grey image and bringing its intensities to a common scale."""

import numpy as np

_EPSILON = 1e-8
_SHARES = np.linspace(0, 1, 256)


def clean(image: np.ndarray) -> np.ndarray:
    """A 3 x 3 median filter, then scaling to (0, 1]."""
    from scipy.ndimage import median_filter

    return normalise(median_filter(image.astype(np.float32), size=3))


def normalise(image: np.ndarray) -> np.ndarray:
    return (image - image.min() + _EPSILON) / (np.ptp(image) + _EPSILON)


def quantile_curve(image: np.ndarray) -> np.ndarray:
    """The inverse of the image's cumulative distribution, at 256 even steps."""
    return np.quantile(image, _SHARES)


def match_histogram(image: np.ndarray, target_curve: np.ndarray) -> np.ndarray:
    """Give each pixel the target's value at the pixel's own rank. Equal pixels share their middle rank."""
    _, of_pixel, counts = np.unique(image, return_inverse=True, return_counts=True)
    ranks = (counts.cumsum() - (counts + 1) / 2) / max(image.size - 1, 1)
    return np.interp(ranks, _SHARES, target_curve).astype(np.float32)[of_pixel].reshape(image.shape)
