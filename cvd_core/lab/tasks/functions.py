"""A standard test function, shifted and rotated anew for each seed."""

import numpy as np

from cvd_core.lab.landscapes import LANDSCAPES
from cvd_core.lab.plan import Plan
from cvd_core.lab.results import Findings
from cvd_core.lab.tasks.base import BaseProblem
from cvd_core.optimizers.search import Callback

_FARTHEST_SHIFT = 0.6


class Problem(BaseProblem):
    def __init__(self, plan: Plan, cohort: None, seed: int) -> None:
        super().__init__(plan, seed)
        rng, self.dim = self.own_generator(), plan.dim
        self.optimum = rng.uniform(-_FARTHEST_SHIFT, _FARTHEST_SHIFT, self.dim)
        axes, triangle = np.linalg.qr(rng.standard_normal((self.dim, self.dim)))
        self.rotation = axes * np.sign(np.diag(triangle))

    def __call__(self, points: np.ndarray) -> np.ndarray:
        return LANDSCAPES[self.plan.function]((points - self.optimum) @ self.rotation)

    def solve(self, method: str, callback: Callback) -> Findings:
        self.best_point(method, callback)
        return Findings()
