"""Random draws that several methods share."""

import math

import numpy as np

LEVY_SIGMA = (math.gamma(2.5) * math.sin(0.75 * math.pi) / (math.gamma(1.25) * 1.5 * 2**0.25)) ** (1 / 1.5)


def levy(rng: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
    """Lévy steps of index 1.5: Mantegna's a / |b|^(2/3), with the normal pair (a, b) drawn in polar form."""
    u = rng.random((2, *shape), np.float32)
    radius, angle = np.sqrt(-2 * np.log(1 - u[0])), np.pi * (1 - u[1])
    return LEVY_SIGMA * np.cos(angle) * np.cbrt(radius / np.square(np.sin(angle)))


def other_members(rng: np.random.Generator, size: int) -> np.ndarray:
    """For each of `size` members, the index of a different one, chosen uniformly."""
    return (np.arange(size) + rng.integers(1, size, size)) % size
