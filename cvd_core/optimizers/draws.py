"""Random draws that several methods share."""

import math

import numpy as np

LEVY_SIGMA = (math.gamma(2.5) * math.sin(0.75 * math.pi) / (math.gamma(1.25) * 1.5 * 2**0.25)) ** (1 / 1.5)


def levy(rng: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
    """Lévy steps of index 1.5, by Mantegna's ratio of two normal draws."""
    a, b = rng.standard_normal((2, *shape))
    return LEVY_SIGMA * a / np.cbrt(b * b)


def other_members(rng: np.random.Generator, size: int) -> np.ndarray:
    """For each of `size` members, the index of a different one, chosen uniformly."""
    return (np.arange(size) + rng.integers(1, size, size)) % size
