"""The state of one run. It alone calls the objective, so the box and the budget hold for every method."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cvd_core.errors import InputError

Objective = Callable[[np.ndarray], np.ndarray]
"""Maps points (n, dim) in [-1, 1] to n values."""

Callback = Callable[[int, float], object]
"""Takes the evaluations used and the best value so far. An exception that it raises ends the run."""


class BudgetSpent(Exception):
    """Ends a method at its last evaluation, even in the middle of an iteration."""


class Population(NamedTuple):
    points: np.ndarray
    values: np.ndarray

    def keep_better(self, rivals: "Population", members: np.ndarray | None = None) -> "Population":
        """Each member (or each of `members`) gives way to its rival only if that is strictly better."""
        members = np.arange(len(self.values)) if members is None else members
        (better,) = (rivals.values < self.values[members]).nonzero()
        if not len(better):
            return self
        points, values, moved = self.points.copy(), self.values.copy(), members[better]
        points[moved], values[moved] = rivals.points[better], rivals.values[better]
        return Population(points, values)

    def joined(self, others: "Population") -> "Population":
        return Population(*(np.concatenate(pair) for pair in zip(self, others, strict=True)))

    def best(self, count: int) -> "Population":
        """The `count` best members, best first; a tie goes to the earlier one."""
        order = np.argsort(self.values, kind="stable")[:count]
        return Population(self.points[order], self.values[order])


@dataclass(frozen=True, eq=False)
class Result:
    """`history[i]` is the best value after i + 1 evaluations, and `seconds[i]` the time taken by then."""

    best_point: np.ndarray
    best_value: float
    history: np.ndarray
    seconds: np.ndarray


class Search:
    """What a method sees: `size` members in `dim` dimensions, a generator, and the best point so far."""

    def __init__(
        self,
        objective: Objective,
        budget: int,
        size: int,
        start: np.ndarray,
        rng: np.random.Generator,
        callback: Callback | None = None,
    ) -> None:
        self.budget, self.size, self.start, self.rng = budget, size, start, rng
        self.dim = start.shape[1]
        self.used = 0
        self.best_point = np.zeros(self.dim)
        self.best_value = math.inf
        self._objective, self._callback = objective, callback
        self._values, self._seconds = np.empty(budget), np.empty(budget)
        self._began = time.perf_counter()

    def evaluate(self, points: np.ndarray) -> Population:
        """Clip `points` (n, dim) to the box and evaluate them as one batch. NaN counts as +inf."""
        points = points[: self.budget - self.used].clip(-1.0, 1.0)
        values = self._call(points) if len(points) else np.empty(0)
        if len(points):
            self._record(points, values)
        if self.used == self.budget:
            raise BudgetSpent
        return Population(points, values)

    def greedy(
        self, population: Population, points: np.ndarray, members: np.ndarray | None = None
    ) -> Population:
        """Evaluate `points`, and move each member (or each of `members`) to its point if that is better."""
        return population.keep_better(self.evaluate(points), members)

    def uniform(self, count: int) -> np.ndarray:
        return self.rng.uniform(-1.0, 1.0, (count, self.dim))

    def first_population(self, count: int | None = None) -> Population:
        """Evaluate the starting points, filled up with uniform ones to `count`, by default `size`."""
        missing = max(0, (count or self.size) - len(self.start))
        return self.evaluate(np.concatenate([self.start, self.uniform(missing)]))

    def iterations(self, evaluations_each: int) -> int:
        """How many iterations it takes to spend what is left of the budget."""
        return math.ceil((self.budget - self.used) / evaluations_each)

    @property
    def progress(self) -> float:
        """From 0 after the first population to 1 at the end of the budget."""
        return (self.used - self.size) / (self.budget - self.size)

    def result(self) -> Result:
        history = np.minimum.accumulate(self._values[: self.used])
        return Result(self.best_point, self.best_value, history, self._seconds[: self.used])

    def _call(self, points: np.ndarray) -> np.ndarray:
        # The objective gets a copy, so that one which works in place cannot move the population.
        values = np.asarray(self._objective(points.copy()), dtype=float)
        if values.size != len(points):
            raise InputError(
                f"The objective must return one value per row: it was given {len(points)} rows "
                f"and returned shape {values.shape}."
            )
        return np.fmin(values.ravel(), np.inf)

    def _record(self, points: np.ndarray, values: np.ndarray) -> None:
        leader = values.argmin()
        if self.used == 0 or values[leader] < self.best_value:
            self.best_point, self.best_value = points[leader].copy(), float(values[leader])
        batch = slice(self.used, self.used + len(values))
        self._values[batch], self._seconds[batch] = values, time.perf_counter() - self._began
        self.used = batch.stop
        if self._callback is not None:
            self._callback(self.used, self.best_value)
