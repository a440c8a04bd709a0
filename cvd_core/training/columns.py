"""A field for each column of a user's table, so that the model gets a patient form of its own."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from cvd_core.errors import InputError
from cvd_core.records.field import Field
from cvd_core.records.fields import FIELDS, MODEL_FIELDS
from cvd_core.records.headings import Vocabulary
from cvd_core.training.cells import as_words, heading_words, in_order, is_numeric

_NEVER_ZERO = Vocabulary(field for field in FIELDS.values() if field.zero_is_blank)
_DATE_HEADING = re.compile(r"\b(date|dob|timestamp)\b")
_DATE = r"\d{1,4}[-/.]\d{1,2}[-/.]\d{2,4}([ T].*)?|\d{1,2}[ -][A-Za-z]{3,9}[ -]\d{2,4}"
_NUMBER_WITH_MARKS = r"[-+<>]?\d[\d.,]*(\s*[^\d\s]+|\s+\S+)?"
_MOST_LEVELS = 50
_MOST_CODES = 10
_MOST_DECIMALS = 6
_FAR_OUT = 10
"""How many times the span of the central 80% a value must lie beyond it to be pointed out."""


def why_unusable(column: pd.Series) -> str:
    """Why a column cannot be a predictor, or "" if it can."""
    cells = column if is_numeric(column) else as_words(column)
    distinct = cells.nunique()
    if distinct < 2:
        return "a single value" if distinct else "empty"
    if distinct > _MOST_CODES and _DATE_HEADING.search(heading_words(column)):
        return "dates"
    if is_numeric(column):
        _refuse_cells(column, np.isinf(column))
        return ""
    if _mostly(cells, _DATE):
        return "dates"
    if distinct > _MOST_CODES and _mostly(cells, _NUMBER_WITH_MARKS):
        _refuse_cells(column, cells.notna() & ~np.isfinite(pd.to_numeric(cells, errors="coerce")))
    return "free text or too many categories" if distinct > min(_MOST_LEVELS, cells.count() / 2 + 1) else ""


def infer_fields(table: pd.DataFrame) -> tuple[tuple[Field, ...], pd.DataFrame]:
    """The fields, and the table as floats. A table in the patient record's columns keeps their meaning."""
    clinical = {name: _as_clinical(table[name], FIELDS[name]) for name in MODEL_FIELDS if name in table}
    if not all(clinical.get(name) for name in MODEL_FIELDS if FIELDS[name].required):
        clinical = {}
    columns = [clinical.get(name) or _as_own(table[name]) for name in table]
    return tuple(field for field, _ in columns), pd.DataFrame(
        {field.name: values for field, values in columns}
    )


def odd_values(field: Field, values: pd.Series) -> str:
    """A sentence on numbers that look like slips, or on zeros that look like blanks; else ""."""
    measured = values[values.notna() & (values != 0)]
    if field.levels or measured.nunique() <= _MOST_CODES:
        return ""
    low, high = measured.quantile([0.1, 0.9])
    zeros = int((values == 0).sum())
    if zeros and measured.min() > (high - low) / 2:
        return (
            f'"{field.name}" is 0 in {zeros:,} rows and otherwise at least {measured.min():g}. '
            "If 0 means not measured, blank those cells."
        )
    far = measured[abs(measured - measured.median()) > _FAR_OUT * (high - low)]
    if far.empty:
        return ""
    return (
        f'"{field.name}" lies far outside its usual {low:g} to {high:g} in {len(far):,} rows, such as '
        f"{far[far.abs().idxmax()]:g}. They are used as they stand; blank any that are slips."
    )


def _as_own(column: pd.Series) -> tuple[Field, pd.Series]:
    name = str(column.name)
    label = name.replace("_", " ").strip() or name
    field = Field(name, label[0].upper() + label[1:])
    if is_numeric(column) and column.nunique() > 2:
        if _NEVER_ZERO.match(name) and column.median() > 2 and column.nunique() > _MOST_CODES:
            field, column = replace(field, zero_is_blank=True), column.mask(column == 0)
        low, high = column.quantile([0.05, 0.95])
        usual = f"Most training patients lie between {low:.6g} and {high:.6g}."
        return replace(field, decimals=_decimals(column), help=usual), column.astype(float)
    words = as_words(column)
    levels = tuple(in_order(words.dropna().unique()))
    codes = words.map({level: code for code, level in enumerate(levels)}).astype(float)
    return replace(field, levels=levels, ordered=len(levels) == 2), codes


def _as_clinical(column: pd.Series, field: Field) -> tuple[Field, pd.Series] | None:
    """None unless every cell is a value of `field`."""
    if field.levels:
        words = as_words(column)
        values = words.map({word: field.code(word) for word in words.dropna().unique()}).astype(float)
        fits = values.count() == words.count()
    else:
        values = pd.to_numeric(column, errors="coerce").astype(float)
        fits = values.count() == column.count()
        values = values.mask(field.zero_is_blank & (values == 0))
        fits = fits and values.dropna().between(field.low, field.high).all()
    return (replace(field, required=False), values) if fits else None


def _decimals(column: pd.Series) -> int:
    values = column.dropna().to_numpy(float)
    exact = (places for places in range(_MOST_DECIMALS) if np.allclose(values.round(places), values, 1e-9, 0))
    return next(exact, _MOST_DECIMALS)


def _mostly(words: pd.Series, pattern: str) -> bool:
    return words.str.fullmatch(pattern).sum() > words.count() / 2


def _refuse_cells(column: pd.Series, bad: pd.Series) -> None:
    if bad.any():
        raise InputError(
            f'"{column.name}" holds numbers, but data row {bad.idxmax() + 1} has "{column[bad.idxmax()]}" '
            f"({bad.sum():,} such cells in all). Correct or blank them, or leave the column out (--drop)."
        )
