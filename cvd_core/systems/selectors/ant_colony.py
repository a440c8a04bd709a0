"""Ant colony feature selection: ants walk a graph of the columns until their subset is good enough."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from cvd_core.systems.selectors.subset_accuracy import SubsetAccuracy

FOLDS = 3
COST_PER_FEATURE = 0.002
_EVAPORATION = 0.2
_GOOD_ENOUGH = 0.01
_LEAST_PULL = 1e-300

Goodness = Callable[[np.ndarray], np.ndarray]
"""Masks (subset, column) give each subset's accuracy."""


def move_probabilities(pheromone: np.ndarray, desirability: np.ndarray, visited: np.ndarray) -> np.ndarray:
    """Over the last axis, the column that an ant may move to."""
    pull = np.where(visited, 0, np.maximum(pheromone * desirability, _LEAST_PULL))
    return pull / pull.sum(axis=-1, keepdims=True)


def deposit(pheromone: np.ndarray, paths: list[list[int]], goodness: np.ndarray) -> np.ndarray:
    """Evaporate, then let every ant mark the undirected edges of its path."""
    laid = np.zeros_like(pheromone)
    for path, value in zip(paths, goodness, strict=True):
        for start, end in pairwise(path):
            laid[start, end] += value / len(path)
    return (1 - _EVAPORATION) * pheromone + _EVAPORATION * (laid + laid.T)


class Colony:
    """Scores the full set and every pair once; each `iterate` then sends the ants out.

    There is one ant per column, or if `ants` is fewer, that many on columns drawn anew each time.
    No ant stops before `at_least` columns or goes on past `at_most`.
    """

    def __init__(
        self,
        goodness: Goodness,
        columns: int,
        rng: np.random.Generator,
        ants: int | None = None,
        at_most: int | None = None,
        at_least: int = 2,
    ) -> None:
        self._goodness, self._rng, self._alone = goodness, rng, np.eye(columns, dtype=bool)
        self._ants, self._longest = min(ants or columns, columns), max(2, min(at_most or columns, columns))
        self._shortest = min(at_least, self._longest)
        self._enough = goodness(np.ones((1, columns), dtype=bool))[0] - _GOOD_ENOUGH
        self.pheromone, self.desirability = np.ones((columns, columns)), np.zeros((columns, columns))
        for first in range(columns - 1):
            self.desirability[first, first + 1 :] = goodness(self._alone[first] | self._alone[first + 1 :])
        self.desirability += self.desirability.T.copy()

    def iterate(self) -> tuple[np.ndarray, np.ndarray]:
        """The ants' subsets as masks (ant, column), and their goodness."""
        starts = self._rng.permutation(len(self._alone))[: self._ants]
        paths, masks = [[start] for start in starts], self._alone[starts]
        values, walking = np.zeros(self._ants), np.arange(self._ants)
        for size in range(2, self._longest + 1):
            here = [paths[ant][-1] for ant in walking]
            odds = move_probabilities(self.pheromone[here], self.desirability[here], masks[walking])
            for ant, column in zip(walking, self._rng.multinomial(1, odds).argmax(axis=1), strict=True):
                paths[ant].append(column)
                masks[ant, column] = True
            if size < self._shortest:
                continue
            values[walking] = self._goodness(masks[walking])
            walking = walking[values[walking] < self._enough]
            if not len(walking):
                break
        self.pheromone = deposit(self.pheromone, paths, values)
        return masks, values


def select(
    X: np.ndarray,
    y: np.ndarray,
    seed: int = 0,
    iterations: int = 20,
    ants: int | None = None,
    at_most: int | None = None,
    at_least: int = 2,
) -> np.ndarray:
    """The ants' subset with the best three-fold accuracy of logistic regression, less 0.002 per column."""
    if X.shape[1] <= 2:
        return np.arange(X.shape[1])
    accuracy, rng = SubsetAccuracy(X, y, FOLDS, seed), np.random.default_rng(seed)
    colony = Colony(accuracy, X.shape[1], rng, ants, at_most, at_least)
    masks, values = map(np.concatenate, zip(*(colony.iterate() for _ in range(iterations)), strict=True))
    return np.flatnonzero(masks[np.argmax(values - COST_PER_FEATURE * masks.sum(axis=1))])
