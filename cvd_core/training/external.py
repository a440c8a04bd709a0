"""A trained model, as it stands, on another cohort with outcomes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cvd_core.errors import InputError
from cvd_core.evaluation.performance import Performance, measure
from cvd_core.records.reader import Records
from cvd_core.risk import eligibility
from cvd_core.systems.trained import ModelCard, TrainedModel
from cvd_core.training.dataset import groups_of
from cvd_core.training.duplicates import find_duplicates
from cvd_core.training.identifiers import shared_patients
from cvd_core.training.outcome import Outcome
from cvd_core.training.shipped import validation_of


@dataclass(frozen=True)
class External:
    """With `seen_in_training`, the figures are training scores and no validation."""

    performance: Performance
    seen_in_training: bool
    notes: tuple[str, ...]


def own_outcome(model: ModelCard) -> Outcome | None:
    """The column and values that the model was trained on; None for a model of the bundled cohort."""
    validation = validation_of(model)
    return validation.target if validation else None


def validate_externally(model: TrainedModel, records: Records, table: pd.DataFrame | None = None) -> External:
    """A model of a user's own cohort needs `table` too: the same file as `read_table` gives it."""
    target = own_outcome(model)
    outcome = target.read(table) if target and table is not None else records.outcome
    if outcome is None:
        raise InputError(f'The table has no column for the outcome "{model.outcome}". Add or map one.')
    scorable = eligibility.problems(records) == ""
    frame = records.frame[scorable & outcome.notna()]
    if frame.empty:
        raise InputError("No row has both an outcome and values that the model can score.")
    X, y = frame[[field.name for field in model.fields]], outcome[frame.index].astype(int)
    named = frame[["id"]] if "id" in records.mapping.values() else frame[[]]
    duplicates, duplicates_note = find_duplicates(X, y, named)
    X, y = X[~duplicates], y[~duplicates]
    if y.nunique() < 2:
        raise InputError(f"All {len(y):,} usable rows have the same outcome; validation needs both.")
    others = pd.DataFrame({"hospital": records.hospital}, records.frame.index) if table is None else table
    _, patients = shared_patients(named[~duplicates]) or ("", None)
    groups = groups_of(model.fields, X, others.loc[X.index])
    left_out = {
        "the model cannot score them": (~scorable).sum(),
        "the outcome is blank": (scorable & outcome.isna()).sum(),
    }
    notes = [f"Rows left out because {why}: {count:,}." for why, count in left_out.items() if count]
    alike = len(y) == model.n_rows and bool(np.isclose(y.mean(), model.prevalence, rtol=1e-9))
    return External(
        measure(y.to_numpy(), model.predict(X), groups, patients),
        alike or (target is None and records.is_training_copy),
        tuple(filter(None, (*notes, duplicates_note))),
    )
