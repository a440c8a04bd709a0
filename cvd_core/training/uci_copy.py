"""What goes wrong when a model is trained on a re-upload of the UCI data, which is used as it stands."""

import pandas as pd

from cvd_core.records.cohort import load_cohort
from cvd_core.records.fields import MODEL_FIELDS, OUTCOME
from cvd_core.records.reader import Records
from cvd_core.training.cells import listed
from cvd_core.training.outcome import Outcome

_MOSTLY = 0.9


def copy_warnings(copy: Records | None, y: pd.Series, outcome: Outcome) -> list[str]:
    """`y` is indexed by the position, in the file, of each row that is used."""
    if copy is None or copy.uci_rows is None:
        return []
    rows = y.index[copy.uci_rows[y.index] >= 0]
    original, names = load_cohort().iloc[copy.uci_rows[rows]], list(MODEL_FIELDS)
    warnings = [
        "This is a copy of the UCI Heart Disease data. It is used in its own codes and words, whose "
        "documented names for chest pain run the wrong way. The bundled cohort has these patients without "
        "such faults."
    ]
    if (y[rows].to_numpy() != original[OUTCOME.name].to_numpy()).sum() > _MOSTLY * len(rows):
        warnings.append(
            f"The label is inverted: the patients with {outcome.label} are the healthy ones. To predict "
            f"disease, choose {listed(outcome.negative)} as positive."
        )
    if filled := (copy.frame.loc[rows, names].notna().to_numpy() & original[names].isna().to_numpy()).sum():
        warnings.append(
            f"Possible leak: {filled:,} cells that are blank in the original have been filled in. In some "
            "copies that was done according to the outcome, which makes every figure too good."
        )
    return warnings
