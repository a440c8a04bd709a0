"""Exponential fossa optimization: attack a better member from an extrapolated position, then chase nearby."""

import numpy as np

from cvd_core.errors import InputError
from cvd_core.optimizers.search import Search


def extrapolate(x: np.ndarray, previous: np.ndarray, weight: float) -> np.ndarray:
    """The observation that would have moved an exponential average from `previous` to `x`."""
    return x + (1 - weight) / weight * (x - previous)


def attack(position: np.ndarray, lemur: np.ndarray, u: np.ndarray, intensity: np.ndarray) -> np.ndarray:
    return position * (1 - u * intensity) + u * lemur


def chase(x: np.ndarray, u: np.ndarray, t: int) -> np.ndarray:
    return x + (1 - 2 * u) * 2 / t


def choose_lemurs(values: np.ndarray, u: np.ndarray) -> np.ndarray:
    """For each member, the index of a strictly better one, or its own if there is none."""
    order = np.argsort(values, kind="stable")
    better = np.searchsorted(values[order], values)
    return np.where(better > 0, order[(u * better).astype(int)], np.arange(len(values)))


def run(search: Search, weight: float = 0.7) -> None:
    """`weight` is that of the moving average; 1 gives plain fossa optimization."""
    if not 0 < weight <= 1:
        raise InputError(f"The option weight must be above 0 and at most 1; got {weight!r}.")
    rng, fossas = search.rng, search.first_population()
    previous, shape = fossas.points, fossas.points.shape
    for t in range(1, search.iterations(2 * search.size) + 1):
        lemurs = fossas.points[choose_lemurs(fossas.values, rng.random(search.size))]
        position, previous = extrapolate(fossas.points, previous, weight), fossas.points
        fossas = search.greedy(fossas, attack(position, lemurs, rng.random(shape), rng.integers(1, 3, shape)))
        fossas = search.greedy(fossas, chase(fossas.points, rng.random(shape), t))
