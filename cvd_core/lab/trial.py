"""One method on one seed, as a worker runs it."""

import time
from collections.abc import Callable

from cvd_core.lab.plan import Plan
from cvd_core.lab.results import Curve, Run
from cvd_core.lab.tasks import TASKS
from cvd_core.lab.tasks.base import Cohort
from cvd_core.optimizers import METHODS

_CURVE_POINTS = 100
_EARLY_GROWTH = 1.5
_REPORT_SECONDS = 0.4

Report = Callable[[Run], None]
"""Takes a run that is under way. An exception that it raises ends the run."""


def run_trial(plan: Plan, cohort: Cohort | None, report: Report | None, trial: tuple[str, int]) -> Run:
    method, seed = trial
    problem = TASKS[plan.task].load()(plan, cohort, seed)
    if method in METHODS:
        METHODS[method].load()  # Importing a library is no part of a method's time.
    recorder = _Recorder(Run(method, seed, Curve([], [], [])), plan.budget, report)
    return Run(method, seed, recorder.run.curve, problem.solve(method, recorder))


class _Recorder:
    """Keeps about a hundred points of a run's curve, and passes the curve on every so often."""

    def __init__(self, run: Run, budget: int, report: Report | None) -> None:
        self.run, self._budget, self._report = run, budget, report
        self._due = 0.0
        self._began, self._reported = time.thread_time(), time.monotonic()

    def __call__(self, evaluations: int, value: float) -> None:
        if evaluations >= self._due:
            self.run.curve.evaluations.append(evaluations)
            self.run.curve.seconds.append(round(max(time.thread_time() - self._began, 1e-6), 6))
            self.run.curve.values.append(value)
            later = min(evaluations * _EARLY_GROWTH, evaluations + self._budget / _CURVE_POINTS)
            self._due = min(later, self._budget)
        if self._report and time.monotonic() - self._reported > _REPORT_SECONDS:
            self._report(self.run)
            self._reported = time.monotonic()
