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


@dataclass(frozen=True)
class External:
    """With `seen_in_training`, the figures are training scores and no validation."""

    performance: Performance
    seen_in_training: bool
    notes: tuple[str, ...]


def own_outcome(model: ModelCard) -> Outcome | None:
    """The column and values that the model was trained on; None for a model of the bundled cohort."""
    stored = model.summary.get("validation", model.summary).get("target")
    return Outcome(**stored) if stored else None


def labelled_rows(
    model: ModelCard, records: Records, table: pd.DataFrame | None = None
) -> tuple[pd.DataFrame, pd.Series, tuple[str, ...]]:
    """The distinct rows that the model can score and that have an outcome; and notes on the rest.

    A model of a user's own cohort needs `table` too: the same file as `read_table` gives it.
    """
    target = own_outcome(model)
    outcome = target.read(table) if target and table is not None else records.outcome
    if outcome is None:
        raise InputError(f'The table has no column for the outcome "{model.outcome}". Add or map one.')
    scorable = eligibility.problems(records) == ""
    frame = records.frame[scorable & outcome.notna()]
    if frame.empty:
        raise InputError("No row has both an outcome and values that the model can score.")
    X, y = frame[[field.name for field in model.fields]], outcome[frame.index].astype(int)
    duplicates, duplicates_note = find_duplicates(X, y, _identifiers(records).loc[X.index])
    left_out = {
        "the model cannot score them": (~scorable).sum(),
        "the outcome is blank": (scorable & outcome.isna()).sum(),
    }
    notes = [f"Rows left out because {why}: {count:,}." for why, count in left_out.items() if count]
    return X[~duplicates], y[~duplicates], tuple(filter(None, (*notes, duplicates_note)))


def validate_externally(model: TrainedModel, records: Records, table: pd.DataFrame | None = None) -> External:
    """A cohort with exactly the size and prevalence of the training rows is taken for them."""
    X, y, notes = labelled_rows(model, records, table)
    if y.nunique() < 2:
        raise InputError(f"All {len(y):,} usable rows have the same outcome; validation needs both.")
    others = pd.DataFrame({"hospital": records.hospital}, records.frame.index) if table is None else table
    groups = groups_of(model.fields, X, others.loc[X.index])
    _, patients = shared_patients(_identifiers(records).loc[X.index]) or ("", None)
    alike = len(y) == model.n_rows and bool(np.isclose(y.mean(), model.prevalence, rtol=1e-9))
    seen = alike or (own_outcome(model) is None and records.is_training_copy)
    return External(measure(y.to_numpy(), model.predict(X), groups, patients), seen, notes)


def _identifiers(records: Records) -> pd.DataFrame:
    """The file's own identifiers, if it has any."""
    return records.frame[["id"] if "id" in records.mapping.values() else []]
