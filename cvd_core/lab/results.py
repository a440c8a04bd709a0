"""What a comparison leaves behind: plain data that holds no patient's row."""

import math
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from cvd_core.lab.plan import Plan
from cvd_core.lab.tasks import TASKS, Task

RUNNING, FINISHED, CANCELLED, INTERRUPTED, FAILED = (
    "running",
    "finished",
    "cancelled",
    "interrupted",
    "failed",
)


class Curve(NamedTuple):
    """The best value so far, with the evaluations and the processor seconds that it had taken."""

    evaluations: list[int]
    seconds: list[float]
    values: list[float]


@dataclass(frozen=True)
class Findings:
    """Held-out `scores`, and the `features` (column numbers) or `settings` that a run chose."""

    scores: dict[str, float] = field(default_factory=dict)
    features: list[int] = field(default_factory=list)
    settings: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Run:
    """One method on one seed. Without `findings` it is under way, was stopped, or has a `problem`."""

    method: str
    seed: int
    curve: Curve
    findings: Findings | None = None
    problem: str = ""


@dataclass(frozen=True)
class CohortSummary:
    name: str
    outcome: str
    n_rows: int
    columns: list[str]
    warnings: list[str]


@dataclass(frozen=True)
class Comparison:
    """`started` is in ISO 8601; `problem` says why a failed comparison stopped."""

    number: int
    started: str
    plan: Plan
    cohort: CohortSummary | None
    status: str
    problem: str = ""
    runs: tuple[Run, ...] = ()

    @property
    def task(self) -> Task:
        return TASKS[self.plan.task]

    @property
    def subject(self) -> str:
        return self.cohort.name if self.cohort else f"{self.plan.function.capitalize()}, {self.plan.dim}-D"

    @property
    def outcome(self) -> str:
        return self.cohort.outcome if self.cohort else ""

    @property
    def started_here(self) -> str:
        """In this machine's time zone."""
        return f"{datetime.fromisoformat(self.started).astimezone():%d %b %Y %H:%M}"

    @property
    def label(self) -> str:
        return f"{self.number}. {self.task.title}: {self.subject}"

    @property
    def description(self) -> str:
        plan = self.plan
        parts = [f"Evaluations {plan.budget:,}", f"seeds {plan.seeds}", f"population {plan.population}"]
        if plan.task == "weights":
            parts.append(f"hidden units {plan.hidden}")
        if self.cohort:
            parts += [f"rows {self.cohort.n_rows:,}", f"outcome: {self.outcome}"]
        return f"{', '.join(parts)}."

    @property
    def n_ended(self) -> int:
        return sum(bool(run.findings or run.problem) for run in self.runs)

    @property
    def warnings(self) -> list[str]:
        """What makes the results less than they seem."""
        if self.cohort is None:
            return []
        pairs = math.comb(len(self.cohort.columns), 2)
        starved = "aco" in self.plan.methods and self.plan.budget < 2 * pairs
        advice = f"The ant colony first scores all {pairs:,} pairs of columns, so it needs a larger budget."
        return [*self.cohort.warnings, *([advice] if starved else [])]

    @property
    def setbacks(self) -> list[str]:
        """Why results are missing, if any are: an early end, and the runs that failed."""
        notes = []
        if self.status not in (RUNNING, FINISHED):
            done = f"after {self.n_ended} of {len(self.plan.trials)} runs"
            notes.append(f"{self.status.capitalize()} {done}. {self.problem}".strip())
        failures = Counter((self.plan.titles[run.method], run.problem) for run in self.runs if run.problem)
        return notes + [
            f"{title} failed on {count} of its seeds. {why}" for (title, why), count in failures.items()
        ]

    def finished(self, method: str) -> list[tuple[Run, Findings]]:
        return [(run, run.findings) for run in self.runs if run.method == method and run.findings]
