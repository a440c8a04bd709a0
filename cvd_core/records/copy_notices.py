"""What the user is told about a copy of the UCI data."""

import numpy as np
import pandas as pd

from cvd_core.records.copies import Copy
from cvd_core.records.fields import FIELDS, MODEL_FIELDS, OUTCOME
from cvd_core.records.joining import agree, originals
from cvd_core.records.plan import ColumnPlan
from cvd_core.records.remarks import Remarks


def describe_copy(copy: Copy, values: dict[str, np.ndarray], warnings: Remarks) -> list[str]:
    """The notes on the file, from its canonical `values` by field. Each row's part goes into `warnings`."""
    table = pd.DataFrame({name: values[name][copy.first] for name in originals() if name in values})
    joined, unrepeated = copy.patients >= 0, ~table.duplicated().to_numpy()
    names = [name for name in MODEL_FIELDS if name in table]
    original = np.stack([originals()[name][copy.patients] for name in names], axis=1)
    given = table[names].notna().to_numpy() & joined[:, None]
    same = np.stack([agree(table[n].to_numpy(), original[:, at], n) for at, n in enumerate(names)], axis=1)
    filled, changed = given & np.isnan(original), given & ~np.isnan(original) & ~same
    _warn_rows(warnings, copy, filled, names)

    n_rows, n_joined = len(copy.group), int(joined[copy.group].sum())
    notes = [
        f"This is a copy of the UCI Heart Disease data: {n_joined:,} of its {n_rows:,} rows match the "
        "bundled cohort, and its codes were learnt from that match. These are the model's own training "
        "patients, so results on them are no test of the model."
    ]
    notes += [note for plan in copy.plans if (note := _on_codes(plan))]
    if duplicates := n_rows - int(unrepeated.sum()):
        notes.append(f"Duplicates of an earlier row: {duplicates:,}. They are kept.")
    if cells := int(filled[unrepeated].sum()):
        notes.append(
            f"Cells filled in where the original is blank: {cells:,}. They are read as given, but they were "
            "not measured, and in some copies they give the outcome away."
        )
    if cells := int(changed[unrepeated].sum()):
        notes.append(f"Cells that differ from the original: {cells:,}. They are read as given.")
    if OUTCOME.name in table:
        wrong = (table[OUTCOME.name].to_numpy() == 1 - originals()[OUTCOME.name][copy.patients]) & joined
        if rows := int(wrong[unrepeated].sum()):
            notes.append(f"Outcomes that differ from the original: {rows:,}.")
    return notes


def _warn_rows(warnings: Remarks, copy: Copy, filled: np.ndarray, names: list[str]) -> None:
    patterns = np.where(copy.patients >= 0, filled @ (1 << np.arange(len(names))), -1)
    kinds, kind_of_group = np.unique(patterns, return_inverse=True)
    sentences = {}
    for key, pattern in enumerate(kinds.tolist()):
        labels = [FIELDS[name].inline_label for at, name in enumerate(names) if pattern >> at & 1]
        if pattern < 0:
            sentences[key] = "Not a UCI patient, but read with the codes learnt from those in this file."
        else:
            sentences[key] = "A training patient." + (f" Filled in: {', '.join(labels)}." if labels else "")
    warnings.add(sentences, kind_of_group[copy.group])


def _on_codes(plan: ColumnPlan) -> str:
    field, codes = plan.field, plan.codes
    if field is None or not field.levels:
        return ""
    contrary = [token for token, value in codes.items() if field.code(token) not in (None, value)]
    in_order = [codes[token] for token in sorted(filter(str.isdecimal, codes), key=float)]
    if field is OUTCOME and (contrary or codes.get("0") == 1 or in_order[:2] == [1, 0]):
        healthy = " or ".join(token for token, value in codes.items() if value == 0)
        return f'The label is inverted: in "{plan.heading}", {healthy} means no disease.'
    if contrary and field.name == "chest_pain":
        return (
            f'"{plan.heading}" spells out UCI\'s documented chest-pain names, which run the wrong way: its '
            '"asymptomatic" patients had typical angina. They are read as the original patients were.'
        )
    return (
        f'The words in "{plan.heading}" differ from the original\'s, whose meaning is used.'
        if contrary
        else ""
    )
