"""The weights of a ReLU network with one hidden layer, by a population or by gradient."""

import math

import numpy as np

from cvd_core.lab.plan import Plan
from cvd_core.lab.results import Findings
from cvd_core.lab.tasks.base import BaseProblem, Cohort, held_out_scores, split_cohort
from cvd_core.optimizers.search import Callback
from cvd_core.systems.networks.dense import DenseNetwork
from cvd_core.systems.networks.gradient import descend
from cvd_core.systems.population import PopulationLoss

EVALUATIONS_PER_STEP = 3
"""A forward pass counts one, and a backward pass, with its two products per layer, counts two."""

_RATE_AND_MOMENTUM = {"adam": (0.001, 0.0), "rmsprop": (0.001, 0.0), "sgd": (0.01, 0.9)}


class Problem(BaseProblem):
    def __init__(self, plan: Plan, cohort: Cohort, seed: int) -> None:
        super().__init__(plan, seed)
        self._train, self._test, *_ = split_cohort(cohort, seed)
        self._sizes = (self._train.X.shape[1], plan.hidden, 1)
        self._loss = PopulationLoss(DenseNetwork(self._sizes), *self._train)
        self.dim = self._loss.dim

    def __call__(self, points: np.ndarray) -> np.ndarray:
        return self._loss(points)

    def solve(self, method: str, callback: Callback) -> Findings:
        if method in _RATE_AND_MOMENTUM:
            network = self._descend(method, callback)
        else:
            network = self._loss.network_at(self.best_point(method, callback))
        return Findings(held_out_scores(self._test.y, network.probabilities(self._test.X)[:, 1]))

    def _descend(self, method: str, callback: Callback) -> DenseNetwork:
        """Full-batch steps, so that each one yields the very loss that the populations are judged by."""
        network, budget = DenseNetwork(self._sizes), self.plan.budget
        network.initialise(np.random.default_rng(self.seed))
        batches = [self._train] * math.ceil(budget / EVALUATIONS_PER_STEP)
        losses = descend(
            network.weights,
            lambda rows: network.gradient(*rows),
            batches,
            method,
            *_RATE_AND_MOMENTUM[method],
        )
        lowest = math.inf
        best = scored = network.weights.copy()
        for step, loss in enumerate(losses, start=1):
            if loss < lowest:
                lowest, best = loss, scored
            scored = network.weights.copy()
            callback(min(step * EVALUATIONS_PER_STEP, budget), lowest)
        return DenseNetwork(self._sizes, weights=best)
