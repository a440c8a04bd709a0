"""One measurement: a system, a table and a way of splitting it. Only summary figures come out."""

import json
import time
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from cvd_core.claims import cohorts
from cvd_core.evaluation.crossval import fit_each
from cvd_core.evaluation.intervals import metric_intervals
from cvd_core.evaluation.performance import json_number
from cvd_core.evaluation.splits import Split, holdout, stratified_folds
from cvd_core.systems.registry import make_system
from cvd_core.training.dataset import Dataset

MEMORISER = "unpruned-forest"
"""Not one of the systems: it remembers every training row, and so shows what duplicates are worth."""

_METRICS = ("accuracy", "sensitivity", "specificity", "precision", "f1", "auc", "log_loss")
_CURVE_POINTS = 25


@dataclass(frozen=True)
class Run:
    """`folds` folds or, with a `training_percent`, that many random splits at this share."""

    system: str
    table: str = cohorts.BUNDLED
    folds: int = 5
    training_percent: int | None = None
    effort: str = "quick"
    without_duplicates: bool = False
    scores_training_rows: bool = False
    options: dict[str, Any] = field(default_factory=dict)

    @property
    def key(self) -> str:
        return json.dumps(list(asdict(self).values()), sort_keys=True)

    @property
    def splitting(self) -> str:
        if self.training_percent is None:
            return f"{self.folds} folds"
        count = "one split" if self.folds == 1 else f"{self.folds} splits"
        return f"{count} at {self.training_percent}:{100 - self.training_percent}"


def execute(run: Run) -> dict[str, Any]:
    """Test predictions are pooled over the splits; the bootstrap draws a patient's copies together."""
    dataset = cohorts.load(run.table, run.without_duplicates)
    splits = _splits(run, dataset.y)
    make_model = partial(_make, run, dataset)
    make_model()  # Its imports are not part of its time.
    started = time.process_time()
    models, probabilities = zip(*fit_each(make_model, dataset.X, dataset.y, splits), strict=True)
    cpu_seconds = (time.process_time() - started) / len(splits)
    patient = pd.factorize(pd.util.hash_pandas_object(dataset.X, index=False))[0]
    tested = np.concatenate([test for _, test in splits])
    estimates = metric_intervals(dataset.y[tested], np.concatenate(probabilities), patients=patient[tested])
    seen = np.concatenate([np.isin(patient[test], patient[train]) for train, test in splits])
    return {
        "n_rows": len(dataset.y),
        "seen_share": json_number(seen.mean()),
        "estimates": {name: list(map(json_number, estimates[name])) for name in _METRICS},
        "stage_seconds": _stage_seconds(models, cpu_seconds),
        "history": _thinned(getattr(models[0], "history_", {})),
    }


def _make(run: Run, dataset: Dataset) -> Any:
    if run.system == MEMORISER:
        from sklearn.ensemble import RandomForestClassifier

        return RandomForestClassifier(random_state=0)
    return make_system(run.system, dataset.fields, run.effort, **run.options)


def _splits(run: Run, y: np.ndarray) -> list[Split]:
    if run.training_percent is None:
        return stratified_folds(y, run.folds)
    splits = [holdout(y, 1 - run.training_percent / 100, seed) for seed in range(run.folds)]
    return [(train, np.arange(len(y))) for train, _ in splits] if run.scores_training_rows else splits


def _stage_seconds(models: tuple[Any, ...], cpu_seconds: float) -> dict[str, float]:
    """One fit's processor time, shared out as the stages' clock times are, so that load matters little."""
    clock = pd.DataFrame([getattr(model, "stage_seconds_", {}) for model in models], dtype=float).sum()
    return (clock / clock.sum() * cpu_seconds).round(3).to_dict()


def _thinned(history: dict[str, list[float]]) -> dict[str, list[float | None]]:
    return {
        name: [json_number(round(values[at], 4)) for at in spread(len(values), _CURVE_POINTS)]
        for name, values in history.items()
    }


def spread(length: int, most: int) -> np.ndarray:
    """Up to `most` evenly spaced positions, the first and the last among them."""
    return np.unique(np.linspace(0, length - 1, most).round().astype(int))
