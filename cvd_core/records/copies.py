"""Recognises a copy of the UCI data in any coding, by joining it to the bundled cohort."""

from dataclasses import dataclass, replace

import numpy as np

from cvd_core.records.decoding import decode
from cvd_core.records.fields import FIELDS, MODEL_FIELDS, OUTCOME
from cvd_core.records.joining import KEYS, join_closely, join_surely, originals, share_of
from cvd_core.records.learning import holds, learn
from cvd_core.records.plan import ColumnPlan
from cvd_core.records.sheet import distinct_rows, take_rows

FEWEST_PATIENTS = 20
_MOST_DISTINCT_ROWS = 10_000
_ROWS_SCREENED = 100
_LEARNT = {**{name: FIELDS[name] for name in MODEL_FIELDS}, OUTCOME.name: OUTCOME}


@dataclass(frozen=True)
class Copy:
    """`first` has one row of each `group` of identical rows. `patients` gives each group's position in the
    bundled cohort, or -1."""

    plans: list[ColumnPlan]
    first: np.ndarray
    group: np.ndarray
    patients: np.ndarray


def recognise(plans: list[ColumnPlan]) -> Copy | None:
    """None unless at least `FEWEST_PATIENTS` patients, and most of the rows, are UCI's."""
    n_rows = len(plans[0].column.index)
    if n_rows < FEWEST_PATIENTS:
        return None
    spread = np.linspace(0, n_rows - 1, min(n_rows, _ROWS_SCREENED)).astype(int)
    sample = _with_unnamed_keys(_on_rows(plans, spread))
    if len(keys := _values(sample, KEYS)) < 3 or np.mean(join_surely(keys) >= 0) < 0.25:
        return None
    plans = _like(sample, plans)
    first, group = distinct_rows([plan.column for plan in plans if _is_learnt(plan)])
    if len(first) > _MOST_DISTINCT_ROWS:
        return None
    distinct = _on_rows(plans, first)
    patients = join_surely(_values(distinct, KEYS))
    if not _is_most(patients, group):
        return None
    named = _with_unnamed_categories(distinct, patients)
    if any(new is not old for new, old in zip(named, distinct, strict=True)):
        plans = _like(named, plans)
        first, group = distinct_rows([plan.column for plan in plans if _is_learnt(plan)])
        distinct = _on_rows(plans, first)
        patients = join_surely(_values(distinct, KEYS))
    patients = join_closely(_values(_learnt(distinct, patients), tuple(_LEARNT)))
    if len(set(patients[patients >= 0])) < FEWEST_PATIENTS or not _is_most(patients, group):
        return None
    return Copy(_like(_learnt(distinct, patients), plans), first, group, patients)


def _is_most(patients: np.ndarray, group: np.ndarray) -> bool:
    return bool(np.mean(patients >= 0) > 0.5 and np.mean((patients >= 0)[group]) > 0.5)


def _is_learnt(plan: ColumnPlan) -> bool:
    return plan.field is not None and plan.field.name in _LEARNT


def _on_rows(plans: list[ColumnPlan], rows: np.ndarray) -> list[ColumnPlan]:
    return [replace(plan, column=take_rows(plan.column, rows)) for plan in plans]


def _like(models: list[ColumnPlan], plans: list[ColumnPlan]) -> list[ColumnPlan]:
    """The columns of `plans`, read as `models` are."""
    return [replace(model, column=plan.column) for model, plan in zip(models, plans, strict=True)]


def _values(plans: list[ColumnPlan], names: tuple[str, ...]) -> dict[str, np.ndarray]:
    wanted = [plan for plan in plans if plan.field and plan.field.name in names]
    return {plan.field.name: decode(plan).values[plan.column.index] for plan in wanted if plan.field}


def _original(name: str, patients: np.ndarray) -> np.ndarray:
    return np.where(patients >= 0, originals()[name][patients], np.nan)


def _learnt(plans: list[ColumnPlan], patients: np.ndarray) -> list[ColumnPlan]:
    return [
        learn(plan, _original(plan.field.name, patients), patients >= 0)
        if plan.field and _is_learnt(plan)
        else plan
        for plan in plans
    ]


def _unclaimed(plans: list[ColumnPlan]) -> tuple[list[int], list[str]]:
    """The columns that no heading or user has spoken for, and the fields that have no column."""
    taken = {plan.field.name for plan in plans if plan.field}
    free = [at for at, plan in enumerate(plans) if plan.field is None and not plan.by_user]
    return free, [name for name in _LEARNT if name not in taken]


def _with_unnamed_keys(plans: list[ColumnPlan]) -> list[ColumnPlan]:
    """Propose a column for each unnamed key, by how usual its numbers are in UCI. The join is the proof."""
    free, missing = _unclaimed(plans)
    best: dict[str, tuple[float, int]] = {}
    for at in free if set(missing) & set(KEYS) else ():
        column = plans[at].column
        numbers = column.numbers[column.index]
        numbers = numbers[~np.isnan(numbers) & (numbers != 0) & (numbers != -9)]
        if len(np.unique(numbers)) > 4 or np.any(numbers % 1):
            fit, name = max((np.log(share_of(numbers, name) + 1e-5).mean(), name) for name in KEYS)
            if name in missing and np.mean(share_of(numbers, name) > 0) > 0.7:
                best[name] = max((fit, at), best.get(name, (-np.inf, at)))
    found = {at: FIELDS[name] for name, (_, at) in best.items()}
    return [replace(plan, field=found[at]) if at in found else plan for at, plan in enumerate(plans)]


def _with_unnamed_categories(plans: list[ColumnPlan], patients: np.ndarray) -> list[ColumnPlan]:
    plans = list(plans)
    free, missing = _unclaimed(plans)
    for field in (_LEARNT[name] for name in missing if _LEARNT[name].levels):
        original = _original(field.name, patients)
        if found := [at for at in free if holds(plans[at], field, original, patients >= 0)]:
            plans[found[0]] = replace(plans[found[0]], field=field)
            free.remove(found[0])
    return plans
