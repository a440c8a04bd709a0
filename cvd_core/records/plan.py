"""How each column is to be read: as which field, in which unit, with which codes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from dataclasses import field as default

import numpy as np

from cvd_core.errors import InputError
from cvd_core.records.field import NO_YES, Field, simplify
from cvd_core.records.fields import HOSPITAL, IDENTIFIER, OUTCOME
from cvd_core.records.headings import (
    CLINICAL_COLUMNS,
    CLINICAL_VOCABULARY,
    Vocabulary,
    measured,
    unit_spellings,
)
from cvd_core.records.options import BLANK, ReadOptions
from cvd_core.records.sheet import Column, Sheet

TEXT_FIELDS = (IDENTIFIER, HOSPITAL)
_GRADED_OUTCOME = {"0": 0.0, "1": 1.0, "2": 1.0, "3": 1.0, "4": 1.0}


@dataclass(frozen=True)
class ColumnPlan:
    """`codes` gives the canonical value of a token (NaN for a blank), ahead of its meaning as a word.

    `factor` turns the numbers into the field's unit. `open_units` or `open_codes` are what the user still has
    to choose between, or to explain, before the column can be read.
    """

    column: Column
    field: Field | None
    unit: str = ""
    factor: float = 1.0
    codes: Mapping[str, float] = default(default_factory=dict)
    by_user: bool = False
    open_units: tuple[str, ...] = ()
    open_codes: tuple[str, ...] = ()

    @property
    def heading(self) -> str:
        return self.column.heading

    @property
    def is_open(self) -> bool:
        return bool(self.open_units or self.open_codes)

    def in_unit(self, unit: str) -> "ColumnPlan":
        assert self.field
        return replace(self, unit=unit, factor=measured(self.field).units[unit])


def plan_columns(sheet: Sheet, fields: Sequence[Field], options: ReadOptions) -> list[ColumnPlan]:
    """What the headings and the user say. The cells are not looked at yet."""
    _check_headings(sheet, options)
    vocabulary = CLINICAL_VOCABULARY if fields is CLINICAL_COLUMNS else Vocabulary(fields)
    chosen = {heading: _named(name, fields, vocabulary) for heading, name in options.columns.items()}
    matches = {column.heading: vocabulary.match(column.heading) for column in sheet.columns}
    closest: dict[str, float] = {field.name: -1 for field, _ in chosen.values() if field}
    for heading, match in matches.items():
        if match and heading not in chosen:
            closest[match.field.name] = min(match.rank, closest.get(match.field.name, np.inf))
    plans = []
    for column in sheet.columns:
        match = matches[column.heading]
        if column.heading in chosen:
            field, unit = chosen[column.heading]
            unit = unit or _unit_in(column.heading, field)
        elif (
            match
            and closest[match.field.name] >= 0
            and (match.unit or match.rank == closest[match.field.name])
        ):
            field, unit = match.field, match.unit
        else:
            field, unit = None, ""
        plans.append(
            _with_options(ColumnPlan(column, field, by_user=column.heading in chosen), unit, options)
        )
    return plans


def _check_headings(sheet: Sheet, options: ReadOptions) -> None:
    headings = [column.heading for column in sheet.columns]
    for heading in (*options.columns, *options.units, *options.codes):
        if heading not in headings:
            raise InputError(f'{sheet.name} has no column "{heading}". It has: {", ".join(headings[:50])}.')


def _named(name: str | None, fields: Sequence[Field], vocabulary: Vocabulary) -> tuple[Field | None, str]:
    """A field's plain name says nothing of the column's unit; "cholesterol_mmol_l" does."""
    if name is None:
        return None, ""
    if match := vocabulary.match(name):
        return match.field, "" if name == match.field.name else match.unit
    raise InputError(f'There is no field "{name}". The fields are: {", ".join(f.name for f in fields)}.')


def _unit_in(heading: str, field: Field | None) -> str:
    spellings = unit_spellings(field).items() if field else ()
    return next((unit for word, unit in spellings if len(word) > 1 and simplify(heading).endswith(word)), "")


def _with_options(plan: ColumnPlan, unit: str, options: ReadOptions) -> ColumnPlan:
    field, heading = plan.field, plan.heading
    if field is None:
        return plan
    if heading in options.units:
        unit = unit_spellings(field).get(simplify(options.units[heading]), "")
        if not unit:
            known = " or ".join(measured(field).units) or "no unit"
            raise InputError(f'{field.label} takes {known}, not "{options.units[heading]}".')
    plan = plan.in_unit(unit) if unit else plan
    return replace(plan, codes=_canonical(options.codes.get(heading, {}), field))


def _canonical(codes: Mapping[str, str], field: Field) -> dict[str, float]:
    canonical = {}
    for code, word in codes.items():
        value = np.nan if word == BLANK else field.code(word)
        if value is None:
            raise InputError(f'{field.label} is one of {", ".join((*field.levels, BLANK))}; not "{word}".')
        canonical[simplify(code)] = value
    return canonical


def holds_measurements(plan: ColumnPlan) -> bool:
    """False for a category; fasting glucose can be either."""
    assert plan.field
    if measured(plan.field) is plan.field:
        return not plan.field.levels
    column = plan.column
    with_unit = np.array([any(word in token for word in ("mgdl", "mmol")) for token in column.tokens])
    return (
        not plan.codes
        and 2 * column.counts[column.numbers > 2].sum() > column.counts[~column.blank & ~with_unit].sum()
    )


def settle(plan: ColumnPlan, options: ReadOptions) -> ColumnPlan:
    """Add the unit or the codes where the cells leave one reading only; else leave the question open."""
    if plan.field is None or plan.field in TEXT_FIELDS:
        return plan
    return (
        _settle_unit(plan, measured(plan.field)) if holds_measurements(plan) else _settle_codes(plan, options)
    )


def _settle_unit(plan: ColumnPlan, field: Field) -> ColumnPlan:
    if plan.unit or not field.other_units:
        return plan
    numbers, counts = plan.column.numbers, plan.column.counts
    given = counts[numbers > 0].sum()
    possible = tuple(
        unit
        for unit, factor in field.units.items()
        if 2 * counts[(numbers * factor >= field.low) & (numbers * factor <= field.high)].sum()
        >= max(given, 1)
    )
    return (
        replace(plan, open_units=possible) if len(possible) > 1 else plan.in_unit((*possible, field.unit)[0])
    )


def _settle_codes(plan: ColumnPlan, options: ReadOptions) -> ColumnPlan:
    field, column = plan.field, plan.column
    assert field
    if plan.codes or field.code("0") is not None:
        return plan
    bare = ~np.isnan(column.numbers) & np.array([field.code(token) is None for token in column.tokens])
    codes = {column.tokens[at] for at in np.flatnonzero(bare)}
    if field is OUTCOME and simplify(plan.heading) == "num" and "0" in codes:
        return replace(plan, codes=_GRADED_OUTCOME)
    if field.levels == NO_YES and codes not in ({"2"}, {"1", "2"}):
        return replace(plan, codes={"0": 0.0, "1": 1.0})
    named = _canonical(options.named_codes(field), field)
    unexplained = column.counts[bare & np.array([token not in named for token in column.tokens])].sum()
    given = column.counts[~column.blank].sum()
    if 2 * unexplained > given or (named and unexplained > max(1, given / 10)):
        return replace(plan, open_codes=tuple(sorted(codes, key=float)))
    return replace(plan, codes=named)
