"""What is recorded of a paper. Reported figures are percentages, as printed."""

from dataclasses import dataclass, field, replace
from typing import Any

from cvd_core.claims.runs import Run


@dataclass(frozen=True)
class Trial:
    label: str
    run: Run
    reported_accuracy: float | None = None


@dataclass(frozen=True)
class Analysis:
    """With `compares_choices`, the first trial is the paper's own choice and the rest are its rivals."""

    title: str
    trials: list[Trial]
    compares_choices: bool = False


@dataclass(frozen=True)
class Paper:
    """`own` is our run under the paper's `protocol`."""

    citation: str
    reported: dict[str, float]
    protocol: str
    faults: str
    own: Run
    analyses: list[Analysis]
    splits_at_paper_effort: int = 5
    further: list[Trial] = field(default_factory=list)

    @property
    def system(self) -> str:
        return self.own.system

    @property
    def closest(self) -> Run:
        """The run that is nearest to the paper's own: at paper effort, if any splits are made at it."""
        splits = self.splits_at_paper_effort
        return replace(self.own, effort="paper", folds=splits) if splits else self.own

    @property
    def on_bundled(self) -> Run:
        """The source of the learning curves and the times."""
        return Run(self.system, folds=1, training_percent=80)

    @property
    def steps(self) -> list[Trial]:
        """From the paper's protocol toward ours."""
        distinct = replace(self.own, without_duplicates=True)
        return [
            *self.further,
            *([Trial("Its protocol, full search", self.closest)] if self.splits_at_paper_effort else []),
            Trial("Its protocol", self.own),
            *([Trial("Its protocol, without duplicates", distinct)] if self.own.table != "918" else []),
        ]

    @property
    def runs(self) -> list[Run]:
        trials = [*self.steps, *(trial for analysis in self.analyses for trial in analysis.trials)]
        return [self.on_bundled, *(trial.run for trial in trials)]


def choices(
    title: str, system: str, *rows: tuple[str, dict[str, Any], float | None], folds: int = 5
) -> Analysis:
    """A comparison on the bundled cohort. A row is a label, options and the reported accuracy."""
    trials = [Trial(label, Run(system, folds=folds, options=options), said) for label, options, said in rows]
    return Analysis(title, trials, compares_choices=True)
