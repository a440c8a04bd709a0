"""What the reader has to ask before it can read a table, and how it shows what it did."""

from collections.abc import Sequence

import numpy as np

from cvd_core.errors import InputError
from cvd_core.records.field import Field
from cvd_core.records.fields import IDENTIFIER, OUTCOME
from cvd_core.records.options import BLANK, CODING_TITLES, CODINGS
from cvd_core.records.plan import ColumnPlan

_MOST_LISTED = 12


class UnclearTable(InputError):
    """The table cannot be read until the user maps a column or confirms a unit or codes."""

    def __init__(self, message: str, plans: Sequence[ColumnPlan], missing: Sequence[Field]) -> None:
        super().__init__(message)
        self.plans = tuple(plans)
        self.missing = tuple(missing)


def check_clear(name: str, plans: Sequence[ColumnPlan], fields: Sequence[Field]) -> None:
    """A column that the probability does not rest on can stay open: it is left unread, with a note."""
    found = {plan.field.name for plan in plans if plan.field}
    missing = [field for field in fields if field.required and field.name not in found]
    if not missing and not found - {IDENTIFIER.name}:
        missing = [field for field in fields if field is not IDENTIFIER][:_MOST_LISTED]
    blocking = [plan for plan in plans if plan.is_open and plan.field and not is_optional(plan.field)]
    if missing:
        unused = [plan.heading for plan in plans if plan.field is None]
        raise UnclearTable(
            f"{name} has no column for {_listed([field.inline_label for field in missing])}. "
            f'Add or rename one, or name it with --column "HEADING={missing[0].name}".'
            + (f" Columns not recognised: {_listed(unused)}." if unused else ""),
            plans,
            missing,
        )
    if blocking:
        lines = [f"{name} needs your confirmation, because a wrong guess would change the result."]
        lines += [f"  {question(plan)} {remedy(plan)}" for plan in blocking]
        if fitting := fitting_codings(blocking):
            lines.append("Or confirm a whole coding:")
            lines += [f"  --codes {coding}: {CODING_TITLES[coding]}" for coding in fitting]
        raise UnclearTable("\n".join(lines), plans, ())


def is_optional(field: Field) -> bool:
    return field.stage in ("guideline", OUTCOME.stage)


def fitting_codings(plans: Sequence[ColumnPlan]) -> list[str]:
    """The named codings that explain most of the bare numbers in every column that they cover."""

    def fits(coding: str) -> bool:
        known = [
            (set(p.open_codes), CODINGS[coding].get(p.field.name)) for p in plans if p.open_codes and p.field
        ]
        covered = [(codes, set(named)) for codes, named in known if named]
        return bool(covered) and all(2 * len(codes & named) > len(codes) for codes, named in covered)

    return [coding for coding in CODINGS if fits(coding)]


def question(plan: ColumnPlan) -> str:
    if plan.open_units:
        return f'"{plan.heading}" has no unit, and its values could be in {" or ".join(plan.open_units)}.'
    return f'"{plan.heading}" holds bare category numbers ({_listed(plan.open_codes)}).'


def remedy(plan: ColumnPlan) -> str:
    assert plan.field
    if plan.open_units:
        return f'Put the unit in the heading, or give --unit "{plan.heading}={plan.open_units[0]}".'
    codes = ",".join(f"{code}=..." for code in plan.open_codes[:_MOST_LISTED])
    return f'Write words ({", ".join(plan.field.levels)}), or give --codes "{plan.heading}:{codes}".'


def how_read(plan: ColumnPlan) -> str:
    """The unit or the codes of a column, in words."""
    if plan.field is None:
        return ""
    if plan.is_open:
        return "needs confirmation"
    if not plan.field.levels or (plan.unit and not plan.codes):
        scaled = plan.factor not in (1, plan.field.units.get(plan.unit, plan.factor))
        return f"{f'{plan.factor:g} ' * scaled}{plan.unit or plan.field.unit}"
    spelt = dict(zip(plan.column.tokens, plan.column.texts.to_pylist(), strict=True))
    pairs = [
        f"{spelt[token]} = {BLANK if np.isnan(value) else plan.field.show(value)}"
        for token, value in sorted(plan.codes.items())
        if token in spelt and plan.field.code(token) != value
    ]
    return ", ".join(pairs)


def _listed(words: Sequence[str]) -> str:
    return ", ".join(words[:_MOST_LISTED]) + (", ..." if len(words) > _MOST_LISTED else "")


def note_on_unread(plan: ColumnPlan) -> str:
    return f"{question(plan)} It was not read. {remedy(plan)}"


def notes_on_columns(plans: Sequence[ColumnPlan], fields: Sequence[Field]) -> list[str]:
    notes = [note_on_unread(plan) for plan in plans if plan.is_open]
    if unused := [plan.heading for plan in plans if plan.field is None and not plan.by_user]:
        notes.append(f"Columns not used: {_listed(unused)}.")
    found = {plan.field for plan in plans}
    if OUTCOME not in fields and (
        absent := [f.name for f in fields if f not in found and f is not IDENTIFIER]
    ):
        notes.append(f"The model's columns that are missing, and taken as blank: {_listed(absent)}.")
    return notes
