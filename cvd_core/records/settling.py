"""Settles a column's unit or codes from its cells, or leaves the question open for the user."""

from dataclasses import replace

import numpy as np

from cvd_core.records.field import NO_YES, Field, simplify
from cvd_core.records.fields import OUTCOME
from cvd_core.records.headings import measured
from cvd_core.records.options import ReadOptions
from cvd_core.records.plan import TEXT_FIELDS, ColumnPlan, canonical_codes

_BOOLEAN = {"0": 0.0, "1": 1.0}
_GRADED_OUTCOME = {**_BOOLEAN, "2": 1.0, "3": 1.0, "4": 1.0}
"""In UCI's `num`, any grade above 0 is disease."""


def holds_measurements(plan: ColumnPlan) -> bool:
    """False for a category; fasting glucose can be either."""
    column, field = plan.column, plan.field
    assert field
    if measured(field) is field:
        return not field.levels
    with_unit = [
        field.code(token) is None and ("mgdl" in token or "mmol" in token) for token in column.tokens
    ]
    measurements = column.counts[(column.numbers > 2) | with_unit].sum()
    return not plan.codes and 2 * measurements > column.counts[~column.blank].sum()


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
    unknown = ~column.blank & [field.code(token) is None for token in column.tokens]
    bare = unknown & ~np.isnan(column.numbers)
    codes = {column.tokens[at] for at in np.flatnonzero(bare)}
    given = column.counts[~column.blank].sum()
    if field is OUTCOME and not plan.by_user and 2 * column.counts[unknown & ~bare].sum() > given:
        return replace(plan, field=None)
    if field.levels == NO_YES and field is not OUTCOME and not _counts_from_one(codes):
        return replace(plan, codes=_BOOLEAN)
    named = (
        _outcome_codes(plan, codes)
        if field is OUTCOME
        else canonical_codes(options.named_codes(field), field)
    )
    unexplained = column.counts[bare & [token not in named for token in column.tokens]].sum()
    another_coding = bool(named) and unexplained > max(1, given / 10)
    if another_coding or 2 * unexplained > given:
        return replace(plan, open_codes=tuple(sorted(codes, key=float)))
    return replace(plan, codes=named)


def _counts_from_one(codes: set[str]) -> bool:
    """Then 1 could be yes or no."""
    return codes in ({"2"}, {"1", "2"})


def _outcome_codes(plan: ColumnPlan, codes: set[str]) -> dict[str, float]:
    if simplify(plan.heading) == "num" and "0" in codes:
        return _GRADED_OUTCOME
    return {} if _counts_from_one(codes) else _BOOLEAN
