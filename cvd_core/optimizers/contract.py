"""The one entry point, which checks its arguments and runs a method until the budget is spent."""

import inspect
from collections.abc import Callable, Collection
from contextlib import suppress
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cvd_core import limits
from cvd_core.errors import InputError
from cvd_core.optimizers.registry import METHODS
from cvd_core.optimizers.search import BudgetSpent, Callback, Objective, Result, Search

COORDINATES = limits.Limit("coordinates (members times dimensions)", 50_000_000)
MEMBERS = limits.Limit("members", 2_000)


def minimize(
    f: Objective,
    dim: int,
    method: str = "pcso",
    budget: int = 6000,
    seed: int = 0,
    population: int = 30,
    start: ArrayLike | None = None,
    callback: Callback | None = None,
    **options: Any,
) -> Result:
    """Minimise `f`, which maps an (n, dim) array in [-1, 1] to n values, in exactly `budget` evaluations.

    `start` is a point, or rows of points, that take the place of the first members. `callback` is called
    after each batch with the evaluations used and the best value. `options` go to the method.
    """
    check_choice("method", method, METHODS)
    check_count("number of dimensions", dim, 1)
    check_count("budget", budget, 1)
    check_count("seed", seed, 0)
    check_count(f"population of {method}", population, METHODS[method].smallest_population)
    limits.BUDGET.check(budget, "The budget")
    MEMBERS.check(population, "The population")
    COORDINATES.check(int(population) * int(dim), "The population")
    run = METHODS[method].load()
    _check_options(method, run, options)
    first = _starting_points(start, dim, population)
    search = Search(f, int(budget), int(population), first, np.random.default_rng(seed), callback)
    with suppress(BudgetSpent):
        run(search, **options)
    return search.result()


def check_count(what: str, value: object, least: int) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"The {what} must be a whole number of at least {least}; got {value!r}.")


def check_choice(what: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise InputError(f"There is no {what} {value!r}. Choose from: {', '.join(choices)}.")


def check_share(what: str, value: float) -> None:
    if not 0 <= value <= 1:
        raise InputError(f"The option {what} must be from 0 to 1; got {value!r}.")


def _check_options(method: str, run: Callable[..., None], options: dict[str, Any]) -> None:
    known = list(inspect.signature(run).parameters)[1:]
    for name in options:
        if name not in known:
            raise InputError(f"{method} has no option {name!r}. Its options: {', '.join(known) or 'none'}.")


def _starting_points(start: ArrayLike | None, dim: int, population: int) -> np.ndarray:
    if start is None:
        return np.empty((0, dim))
    points = np.atleast_2d(np.asarray(start, dtype=float))
    if points.shape[1:] != (dim,) or len(points) > population:
        raise InputError(
            f"The start must be at most {population} points of {dim} values; got {points.shape}."
        )
    if not np.all(np.abs(points) <= 1):
        raise InputError("Every value of the start must lie in [-1, 1].")
    return points
