"""How each column is to be read: as which field, in which unit, with which codes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from dataclasses import field as default

import numpy as np

from cvd_core.errors import InputError
from cvd_core.records.field import Field, simplify
from cvd_core.records.fields import HOSPITAL, IDENTIFIER
from cvd_core.records.headings import (
    CLINICAL_COLUMNS,
    CLINICAL_VOCABULARY,
    Match,
    Vocabulary,
    measured,
    unit_spellings,
)
from cvd_core.records.options import BLANK, ReadOptions
from cvd_core.records.sheet import Column, Sheet

TEXT_FIELDS = (IDENTIFIER, HOSPITAL)
_BY_USER = -1
"""The rank of a match that the user has made."""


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
    closest: dict[str, float] = {field.name: _BY_USER for field, _ in chosen.values() if field}
    for heading, match in matches.items():
        if match and heading not in chosen:
            closest[match.field.name] = min(match.rank, closest.get(match.field.name, np.inf))
    plans = []
    for column in sheet.columns:
        match = matches[column.heading]
        if column.heading in chosen:
            field, unit = chosen[column.heading]
            unit = unit or _unit_in(column.heading, field)
        elif match and _is_kept(match, closest[match.field.name]):
            field, unit = match.field, match.unit
        else:
            field, unit = None, ""
        plans.append(
            _with_options(ColumnPlan(column, field, by_user=column.heading in chosen), unit, options)
        )
    return plans


def _is_kept(match: Match, closest: float) -> bool:
    """Several columns give one field if they name their units, or if any of them could exclude a patient."""
    adds_to_others = bool(match.unit) or match.field.stage == "exclusion"
    return closest != _BY_USER and (match.rank == closest or adds_to_others)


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
    return replace(plan, codes=canonical_codes(options.codes.get(heading, {}), field))


def canonical_codes(codes: Mapping[str, str], field: Field) -> dict[str, float]:
    canonical = {}
    for code, word in codes.items():
        value = np.nan if word == BLANK else field.code(word)
        if value is None:
            raise InputError(f'{field.label} is one of {", ".join((*field.levels, BLANK))}; not "{word}".')
        canonical[simplify(code)] = value
    return canonical
