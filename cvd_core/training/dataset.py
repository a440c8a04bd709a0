"""A cohort made ready for training: the bundled one, or any table with outcomes."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from cvd_core.errors import InputError
from cvd_core.evaluation.subgroups import find_subgroups
from cvd_core.records.cohort import load_cohort
from cvd_core.records.field import Field
from cvd_core.records.fields import FIELDS, MODEL_FIELDS, OUTCOME
from cvd_core.records.reader import Records
from cvd_core.training.cells import as_numbers_if_all_are, listed
from cvd_core.training.columns import infer_fields, odd_values, why_unusable
from cvd_core.training.duplicates import find_duplicates
from cvd_core.training.identifiers import is_identifier, shared_patients
from cvd_core.training.leaks import find_leaks, neighbouring_outcomes
from cvd_core.training.outcome import Outcome, choose_outcome, find_column
from cvd_core.training.uci_copy import copy_warnings

BUNDLED = "Bundled four-hospital cohort"
FEWEST_OF_EACH_OUTCOME = 10


@dataclass(frozen=True, eq=False)
class Dataset:
    """`X` has one float column per field, NaN for a blank; `y` is 0 or 1.

    `groups` has each row's sex, age band and hospital, where known. `patients` numbers each row's patient
    where some have several rows. `left_out` says why a column is not a predictor; `leaks` has the evidence
    against predictors that seem to give the outcome away.
    """

    name: str
    fields: tuple[Field, ...]
    X: pd.DataFrame = field(repr=False)
    y: np.ndarray = field(repr=False)
    outcome: str
    groups: pd.DataFrame = field(repr=False)
    target: Outcome | None = None
    n_duplicates: int = 0
    patients: np.ndarray | None = field(default=None, repr=False)
    left_out: dict[str, str] = field(default_factory=dict)
    leaks: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


def bundled_dataset() -> Dataset:
    cohort = load_cohort()
    fields = tuple(FIELDS[name] for name in MODEL_FIELDS)
    X, y = cohort[list(MODEL_FIELDS)], cohort["disease"].to_numpy()
    return Dataset(BUNDLED, fields, X, y, OUTCOME.label, groups_of(fields, X, cohort))


def groups_of(fields: Sequence[Field], X: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """The subgroups of a table's rows, with its predictors taken from `X` in their fields' words."""
    words = {
        each.name: pd.Categorical.from_codes(X[each.name].fillna(-1).astype(int), each.levels)
        if each.levels
        else X[each.name].to_numpy()
        for each in fields
    }
    return find_subgroups(pd.DataFrame({name: table[name].array for name in table} | words))


def prepare_dataset(
    table: pd.DataFrame,
    target: str,
    positive: Sequence[str] | None = None,
    drop: Sequence[str] = (),
    name: str = "Own cohort",
    copy: Records | None = None,
) -> Dataset:
    """Nothing is fitted here: filling, scaling and selecting are left to the folds.

    `copy` is what `records.reader.read_copy` makes of the table's file.
    """
    table = table.reset_index(drop=True)
    outcome = choose_outcome(table, target, positive)
    y = outcome.read(table).dropna().astype(int)
    n_blank, table = len(table) - len(y), table.loc[y.index].apply(as_numbers_if_all_are)
    identifiers, left_out = _sort_out(table, outcome.column, [find_column(table, column) for column in drop])
    fields, X = infer_fields(table.drop(columns=[outcome.column, *left_out]))
    duplicates, duplicates_note = find_duplicates(X, y, table[identifiers])
    table, X, y = table[~duplicates], X[~duplicates].reset_index(drop=True), y[~duplicates].to_numpy()
    _require_both_outcomes(y, outcome.label)
    key, patients = shared_patients(table[identifiers]) or ("", None)
    leaks = find_leaks(fields, X, y)
    neighbours = neighbouring_outcomes(table, outcome.column, leaks)
    leaks |= {column: evidence for column, evidence in neighbours.items() if column in X}
    warnings = (*copy_warnings(copy, pd.Series(y, table.index), outcome), *_leak_warnings(leaks))
    zeroed = [each.name for each in fields if each.zero_is_blank and (table[each.name] == 0).any()]
    notes = (
        f"Positive: {listed(outcome.positive)}. Negative: {listed(outcome.negative)}.",
        f"Rows left out because the outcome is blank: {n_blank:,}." if n_blank else "",
        duplicates_note,
        *(f"Left out ({reason}): {listed(names)}." for reason, names in _by_reason(left_out).items()),
        f'Rows that share a value of "{key}" are kept in one fold.' if key else "",
        f"0 is read as not measured in {listed(zeroed)}." if zeroed else "",
        *(odd_values(each, X[each.name]) for each in fields),
    )
    return Dataset(
        name,
        fields,
        X,
        y,
        outcome.label,
        groups_of(fields, X, table),
        target=outcome,
        n_duplicates=int(duplicates.sum()),
        patients=patients,
        left_out=left_out,
        leaks=leaks,
        notes=tuple(filter(None, notes)),
        warnings=warnings,
    )


def _sort_out(table: pd.DataFrame, target: str, dropped: list[str]) -> tuple[list[str], dict[str, str]]:
    """The identifier columns, and why each column that is not a predictor is left out."""
    if target in dropped:
        raise InputError(f'"{target}" is the outcome, so it cannot be left out.')
    distinct = table.drop_duplicates().drop(columns=target)
    identifiers = [name for name in distinct if is_identifier(distinct[name])]
    known = dict.fromkeys(dropped, "as asked") | dict.fromkeys(identifiers, "identifier")
    reasons = {name: known.get(name) or why_unusable(distinct[name]) for name in distinct}
    if all(reasons.values()):
        raise InputError(f'No column is left to predict "{target}" from. Add predictors, or leave out fewer.')
    return identifiers, {name: reason for name, reason in reasons.items() if reason}


def _require_both_outcomes(y: np.ndarray, label: str) -> None:
    positives, negatives = int(y.sum()), int((1 - y).sum())
    if min(positives, negatives) < FEWEST_OF_EACH_OUTCOME:
        raise InputError(
            f"Without duplicates, {positives:,} patients have the outcome ({label}) and {negatives:,} "
            f"do not. A model needs at least {FEWEST_OF_EACH_OUTCOME} of each."
        )


def _leak_warnings(leaks: dict[str, str]) -> list[str]:
    return [
        f"Possible leak: {'each of ' if len(names) > 1 else ''}{listed(names)} {evidence}."
        for evidence, names in _by_reason(leaks).items()
    ]


def _by_reason(reasons: dict[str, str]) -> dict[str, list[str]]:
    grouped: dict[str, list[str]] = {}
    for name, reason in reasons.items():
        grouped.setdefault(reason, []).append(name)
    return grouped
