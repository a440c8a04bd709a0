"""A plain real-valued genetic algorithm: tournaments, blend crossover, Gaussian mutation, one survivor."""

import numpy as np

from cvd_core.optimizers.contract import check_share
from cvd_core.optimizers.search import Population, Search

_MUTATION_SD = 0.2


def tournament(values: np.ndarray, entrants: np.ndarray) -> np.ndarray:
    """The index of the best entrant along the last axis."""
    return np.take_along_axis(entrants, values[entrants].argmin(axis=-1, keepdims=True), axis=-1)[..., 0]


def cross(first: np.ndarray, second: np.ndarray, u: np.ndarray) -> np.ndarray:
    return first + (2 * u - 0.5) * (second - first)


def generation(search: Search, parents: Population, crossover: float) -> Population:
    rng, count = search.rng, search.size - 1
    first, second = parents.points[tournament(parents.values, rng.integers(0, search.size, (2, count, 3)))]
    crossed = rng.random((count, 1)) < crossover
    children = np.where(crossed, cross(first, second, rng.random(first.shape)), first)
    mutated = rng.random(children.shape) < 1 / search.dim
    children[mutated] += rng.normal(0, _MUTATION_SD, mutated.sum())
    return parents.best(1).joined(search.evaluate(children))


def run(search: Search, crossover: float = 0.9) -> None:
    check_share("crossover", crossover)
    population = search.first_population()
    while True:
        population = generation(search, population, crossover)
