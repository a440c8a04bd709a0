"""Choosing settings with any optimizer, one training run per evaluation."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cvd_core.optimizers import minimize
from cvd_core.optimizers.space import Space, decode, feature_mask

_POPULATION = 6
Settings = dict[str, Any]


@dataclass(frozen=True)
class Tuner:
    """An optimizer, or None for no tuning, and the training runs that it may spend."""

    method: str | None
    budget: int
    seed: int
    options: dict[str, Any] = field(default_factory=dict)

    def choose(
        self,
        fitness: Callable[[Settings], float],
        space: Space,
        usual: Settings,
        given: Settings,
        n_inputs: int = 0,
    ) -> Settings:
        """The `given` settings that are not None; for the rest the fittest found, or untuned the `usual`.

        With `n_inputs`, "inputs" is also searched: the positions of a subset. The first trial is the
        middle of the space, with every input.
        """
        fixed = {name: value for name, value in given.items() if value is not None}
        free = {name: axis for name, axis in space.items() if name not in fixed}
        start = np.concatenate([np.zeros(len(free)), np.full(n_inputs, 0.5)])
        if self.method is None or not len(start):
            return usual | fixed

        def settings_at(point: np.ndarray) -> Settings:
            subset = {"inputs": np.flatnonzero(feature_mask(point[len(free) :]))} if n_inputs else {}
            return usual | fixed | decode(free, point[: len(free)]) | subset

        def objective(points: np.ndarray) -> np.ndarray:
            return np.array([fitness(settings_at(point)) for point in points])

        found = minimize(
            objective, len(start), self.method, self.budget, self.seed, _POPULATION, start, **self.options
        )
        return settings_at(found.best_point)
