"""What the tasks share: the cohort's split for one seed, and the search by a method's name."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from cvd_core.evaluation import metrics
from cvd_core.evaluation.splits import Split, holdout, stratified_folds
from cvd_core.lab.plan import VARIANTS, Plan
from cvd_core.lab.results import Findings
from cvd_core.optimizers import minimize
from cvd_core.optimizers.search import Callback
from cvd_core.records.field import Field
from cvd_core.systems.encoding import Encoder
from cvd_core.systems.rows import Rows

_HELD_OUT_PARTS = 5


class Cohort(NamedTuple):
    """A `Dataset` as plain arrays, which a worker can take without loading pandas."""

    fields: tuple[Field, ...]
    X: np.ndarray
    y: np.ndarray
    patients: np.ndarray | None = None


class Parts(NamedTuple):
    """One seed's rows. Filling and scaling were fitted on `train`, whose patients are `patients`."""

    train: Rows
    test: Rows
    patients: np.ndarray | None
    encoder: Encoder


def hold_out_fifth(y: np.ndarray, patients: np.ndarray | None, seed: int) -> Split:
    if patients is None:
        return holdout(y, 1 / _HELD_OUT_PARTS, seed)
    return stratified_folds(y, _HELD_OUT_PARTS, seed=seed, patients=patients)[0]


def split_cohort(cohort: Cohort, seed: int) -> Parts:
    train, test = hold_out_fifth(cohort.y, cohort.patients, seed)
    encoder = Encoder.fit(cohort.X[train], cohort.fields)
    rows = Rows(encoder(cohort.X), cohort.y)
    patients = None if cohort.patients is None else cohort.patients[train]
    return Parts(rows.take(train), rows.take(test), patients, encoder)


def held_out_scores(y: np.ndarray, probability: np.ndarray) -> dict[str, float]:
    return {
        "auc": metrics.auc(y, probability),
        "accuracy": float(metrics.accuracy(y, probability)),
        "brier": float(metrics.brier(y, probability)),
    }


class BaseProblem(ABC):
    """One seed's instance of a task. Every optimizer meets the same one, which pairs their results."""

    dim: int

    def __init__(self, plan: Plan, seed: int) -> None:
        self.plan, self.seed = plan, seed

    @abstractmethod
    def __call__(self, points: np.ndarray) -> np.ndarray:
        """The objective."""

    @abstractmethod
    def solve(self, method: str, callback: Callback) -> Findings:
        """Run `method`, then say what it found and how that does on rows that it never saw."""

    def best_point(self, method: str, callback: Callback) -> np.ndarray:
        method, options = (
            (VARIANTS[method].method, VARIANTS[method].options) if method in VARIANTS else (method, {})
        )
        budget, population = self.plan.budget, self.plan.population
        return minimize(
            self, self.dim, method, budget, self.seed, population, None, callback, **options
        ).best_point

    def own_generator(self) -> np.random.Generator:
        """Draws for the problem itself, which must share nothing with those of a method on the same seed."""
        return np.random.default_rng(self.seed).spawn(1)[0]
