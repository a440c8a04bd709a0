"""Turns the distinct texts of one column into canonical values, and says what is wrong with the others."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from cvd_core.records.field import Field, simplify
from cvd_core.records.fields import HIGH_GLUCOSE_MG_DL
from cvd_core.records.headings import measured, unit_spellings
from cvd_core.records.numbers import is_ambiguous, parse_numbers
from cvd_core.records.plan import ColumnPlan
from cvd_core.records.settling import holds_measurements

_WITH_UNIT = re.compile(r"([-+−]?[.,]?\d[\d.,]*)\s*(\D.*)")
_BLOOD_PRESSURE = re.compile(r"(\d{2,3})\s*/\s*\d{2,3}\s*(.*)")
_BOUND = re.compile(r"[<>≤≥]=?\s*\d")
_LONGEST_QUOTE = 40


@dataclass(frozen=True)
class Decoded:
    """`values` runs along the column's texts; `problems` and `warnings` are keyed by a text's position."""

    values: np.ndarray
    problems: dict[int, str]
    warnings: dict[int, str]


def decode(plan: ColumnPlan) -> Decoded:
    assert plan.field
    if not holds_measurements(plan):
        return _categories(plan, plan.field)
    decoded = _measurements(plan, measured(plan.field))
    if plan.field.levels:
        known = ~np.isnan(decoded.values)
        decoded.values[known] = decoded.values[known] > HIGH_GLUCOSE_MG_DL
        for at in list(decoded.problems):
            if (word := plan.field.code(plan.column.tokens[at])) is not None:
                decoded.values[at] = word
                del decoded.problems[at]
    return decoded


def _categories(plan: ColumnPlan, field: Field) -> Decoded:
    column = plan.column
    values, problems = np.full(len(column.texts), np.nan), {}
    for at, (text, token) in enumerate(zip(column.texts.to_pylist(), column.tokens, strict=True)):
        value = plan.codes.get(token, field.code(text if np.isnan(column.numbers[at]) else token))
        if value is not None and (not column.blank[at] or text in field.levels):
            values[at] = value
        elif not column.blank[at]:
            problems[at] = f"{_quoted(text)} is not one of {_either(field.levels)}."
    return Decoded(values, problems, {})


def _measurements(plan: ColumnPlan, field: Field) -> Decoded:
    column = plan.column
    values = column.numbers * plan.factor
    problems, warnings = {}, {}
    words = np.flatnonzero(np.isnan(values))
    words = words[~column.blank[words]] if len(words) else words
    if len(words):
        texts = column.texts.take(words).to_pylist()
        values[words] = _with_own_units(texts, field, column.decimal_mark)
        for at, text in zip(words.tolist(), texts, strict=True):
            if _BOUND.match(text) and not field.required:
                warnings[at] = f"{_quoted(text)} is a bound, not a value, and is left blank."
            elif np.isnan(values[at]):
                problems[at] = _not_a_number(text, field)
    if plan.factor != 1:
        values = values.round(9)
    if field.zero_is_blank:
        values[values == 0] = np.nan
    for code in plan.codes:
        at_code = np.flatnonzero(np.array(column.tokens) == code)
        values[at_code] = np.nan
        problems = {at: problem for at, problem in problems.items() if at not in at_code}
    impossible = np.flatnonzero(is_impossible(values, field))
    rule = _range(field, plan.unit or field.unit) if len(impossible) else ""
    for at, text in zip(impossible.tolist(), column.texts.take(impossible).to_pylist(), strict=True):
        problems[at] = f"{_quoted(text)} is outside the possible range, {rule}."
    values[impossible] = np.nan
    return Decoded(values, problems, warnings)


def is_impossible(values: np.ndarray, field: Field) -> np.ndarray:
    low, high = -np.inf if field.low is None else field.low, np.inf if field.high is None else field.high
    return (values < low) | (values > high)


def _with_own_units(texts: list[str], field: Field, decimal_mark: str) -> np.ndarray:
    """Cells such as "5.2 mmol/L", and the systolic part of "140/90"."""
    spellings = unit_spellings(field)
    numbers, factors = [], []
    for text in texts:
        if field.unit == "mmHg" and (pressures := _BLOOD_PRESSURE.fullmatch(text)):
            text = f"{pressures[1]} {pressures[2] or field.unit}"
        parts = _WITH_UNIT.fullmatch(text)
        unit = spellings.get(simplify(parts[2])) if parts else None
        numbers.append(parts[1] if parts else "")
        factors.append(field.units[unit] if unit else np.nan)
    return parse_numbers(pa.array(numbers), decimal_mark) * factors


def _not_a_number(text: str, field: Field) -> str:
    if is_ambiguous(text):
        return (
            f"the comma in {_quoted(text)} could mark decimals or thousands; write it with a decimal point."
        )
    return f"{_quoted(text)} is not a number{f' in {_either(tuple(field.units))}' if field.unit else ''}."


def _range(field: Field, unit: str) -> str:
    low, high = (
        "any" if end is None else f"{end / field.units[unit]:.4g}" for end in (field.low, field.high)
    )
    return f"{low} to {high} {unit}".strip()


def _quoted(text: str) -> str:
    return f'"{text[:_LONGEST_QUOTE]}{"..." * (len(text) > _LONGEST_QUOTE)}"'


def _either(words: tuple[str, ...]) -> str:
    return words[0] if len(words) == 1 else f"{', '.join(words[:-1][:20])} or {words[-1]}"
