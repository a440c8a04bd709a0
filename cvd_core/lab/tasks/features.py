"""A subset of the cohort's columns for logistic regression, by the ant colony's own measure."""

from contextlib import suppress

import numpy as np

from cvd_core.lab.plan import Plan
from cvd_core.lab.results import Findings
from cvd_core.lab.tasks.base import BaseProblem, Cohort, held_out_scores, split_cohort
from cvd_core.optimizers.search import BudgetSpent, Callback, Search
from cvd_core.optimizers.space import feature_mask
from cvd_core.systems.networks.network import sigmoid
from cvd_core.systems.rows import Rows
from cvd_core.systems.selectors.ant_colony import COST_PER_FEATURE, FOLDS, Colony
from cvd_core.systems.selectors.subset_accuracy import SubsetAccuracy, design_of, fit_logistic

_MOST_ROWS = 5000


class Problem(BaseProblem):
    """One coordinate per column of the cohort; the levels of a nominal one come and go together."""

    def __init__(self, plan: Plan, cohort: Cohort, seed: int) -> None:
        super().__init__(plan, seed)
        self._train, self._test, patients, encoder = split_cohort(cohort, seed)
        scored = Rows(np.arange(len(self._train.y)), self._train.y).sample(_MOST_ROWS, seed).X
        patients = None if patients is None else patients[scored]
        self._accuracy = SubsetAccuracy(*self._train.take(scored), FOLDS, seed, patients)
        self._source, self.dim = encoder.source, len(cohort.fields)

    def __call__(self, points: np.ndarray) -> np.ndarray:
        masks = feature_mask(points)
        return 1 - self._accuracy(masks[:, self._source]) + COST_PER_FEATURE * masks.sum(axis=1)

    def solve(self, method: str, callback: Callback) -> Findings:
        mask = feature_mask(self._ants(callback) if method == "aco" else self.best_point(method, callback))
        train, test = (design_of(rows.X.T, [mask[self._source]]) for rows in (self._train, self._test))
        y = self._train.y.astype(np.float32)
        logits = fit_logistic(train, y, np.ones_like(y)[None]) @ test
        scores = held_out_scores(self._test.y, sigmoid(logits.ravel().astype(float)))
        return Findings(scores, features=np.flatnonzero(mask).tolist())

    def _ants(self, callback: Callback) -> np.ndarray:
        """Every subset that the colony asks about is an evaluation, its table of pairs included."""
        rng = np.random.default_rng(self.seed)
        search = Search(self, self.plan.budget, self.dim, np.empty((0, self.dim)), rng, callback)

        def accuracy(masks: np.ndarray) -> np.ndarray:
            return 1 - search.evaluate(2.0 * masks - 1).values + COST_PER_FEATURE * masks.sum(axis=1)

        with suppress(BudgetSpent):
            colony = Colony(accuracy, self.dim, rng)
            while True:
                colony.iterate()
        return search.best_point
