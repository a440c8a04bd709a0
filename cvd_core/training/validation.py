"""The honest protocol: what `cvd evaluate` writes, and what a saved model remembers of its validation."""

from dataclasses import asdict, dataclass, fields
from typing import Any

import numpy as np

from cvd_core.errors import InputError
from cvd_core.evaluation import metrics
from cvd_core.evaluation.crossval import Progress, out_of_fold
from cvd_core.evaluation.performance import Performance, json_number, measure
from cvd_core.evaluation.splits import stratified_folds
from cvd_core.systems.registry import EFFORTS, SYSTEMS, check_choice, make_system
from cvd_core.systems.trained import TrainedModel, fit_model
from cvd_core.training.dataset import Dataset
from cvd_core.training.outcome import Outcome

FORMAT = 1
MOST_FITS = 1000
ROWS_NOTICE = (
    "This kind of model is made of training rows: the saved file will hold some patients' values, "
    "without their identifiers."
)


@dataclass(frozen=True)
class Protocol:
    system: str
    effort: str = "quick"
    folds: int = 5
    repeats: int = 1
    seed: int = 0

    def __post_init__(self) -> None:
        check_choice("system", self.system, tuple(SYSTEMS))
        check_choice("effort", self.effort, EFFORTS)
        if self.folds * self.repeats > MOST_FITS:
            raise InputError(
                f"{self.folds} folds x {self.repeats} repeats is over the limit of {MOST_FITS:,} fits."
            )

    def __str__(self) -> str:
        repeated = f", repeated {self.repeats} times" if self.repeats > 1 else ""
        return f"{self.folds}-fold cross-validation{repeated}, at {self.effort} effort"


@dataclass(frozen=True, eq=False)
class Validation:
    """`blank_share` is by predictor. `target` is None for the bundled cohort."""

    protocol: Protocol
    performance: Performance
    target: Outcome | None
    cohort: str
    outcome: str
    n_duplicates: int
    auc_by_fold: list[float | None]
    blank_share: dict[str, float]
    left_out: dict[str, str]
    warnings: list[str]
    notes: list[str]

    def as_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            **asdict(self.protocol),
            "n_rows": self.performance.n_rows,
            "n_positive": self.performance.n_positive,
            "target": self.target and asdict(self.target),
            **{name: getattr(self, name) for name in _PLAIN},
            **self.performance.as_json(),
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Validation":
        if stored["format"] > FORMAT:
            raise InputError(
                "This validation was written by a newer version of the dashboard. Update this one."
            )
        protocol = Protocol(**{each.name: stored[each.name] for each in fields(Protocol)})
        target = stored["target"] and Outcome(**stored["target"])
        return cls(protocol, Performance.from_json(stored), target, **{name: stored[name] for name in _PLAIN})


_PLAIN = [each.name for each in fields(Validation)][3:]


def validate(
    dataset: Dataset, protocol: Protocol, progress: Progress = lambda done, total: None
) -> Validation:
    """Cross-validate: every step of the system, tuning included, is fitted anew inside each fold."""
    X, y, folds = dataset.X, dataset.y, protocol.folds
    splits = stratified_folds(y, folds, protocol.repeats, protocol.seed, dataset.patients)
    held_out = out_of_fold(
        lambda: make_system(protocol.system, dataset.fields, protocol.effort, protocol.seed),
        X,
        y,
        splits,
        progress,
    )
    by_fold = [metrics.auc(y[test], held_out[at // folds, test]) for at, (_, test) in enumerate(splits)]
    return Validation(
        protocol,
        measure(y, held_out, dataset.groups, dataset.patients),
        dataset.target,
        dataset.name,
        dataset.outcome,
        dataset.n_duplicates,
        auc_by_fold=list(map(json_number, by_fold)),
        blank_share=dict(zip(X.columns, np.isnan(X.to_numpy()).mean(axis=0).round(4).tolist(), strict=True)),
        left_out=dataset.left_out,
        warnings=list(dataset.warnings),
        notes=list(dataset.notes),
    )


def train(
    dataset: Dataset, protocol: Protocol, progress: Progress = lambda done, total: None
) -> TrainedModel:
    """Cross-validate, then fit on all rows. The model carries its validation, and is not yet saved."""
    validation = validate(dataset, protocol, lambda done, total: progress(done, total + 1))
    model = fit_model(
        protocol.system,
        dataset.fields,
        dataset.X,
        dataset.y,
        outcome=dataset.outcome,
        effort=protocol.effort,
        seed=protocol.seed,
        summary={"validation": validation.as_json()},
    )
    steps = len(validation.auc_by_fold) + 1
    progress(steps, steps)
    return model
