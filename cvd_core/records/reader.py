"""Reads a table of patients into the canonical frame. No row is dropped: a bad one carries its problem."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cvd_core.files import InputFile
from cvd_core.records.cohort import load_cohort
from cvd_core.records.copies import Copy, recognise
from cvd_core.records.copy_notices import describe_copy
from cvd_core.records.decoding import decode
from cvd_core.records.field import Field
from cvd_core.records.fields import FIELDS, HOSPITAL, IDENTIFIER, OUTCOME, are_clinical
from cvd_core.records.options import ReadOptions
from cvd_core.records.plan import TEXT_FIELDS, ColumnPlan, plan_columns, settle
from cvd_core.records.questions import check_clear, notes_on_columns
from cvd_core.records.remarks import Remarks
from cvd_core.records.sheet import Sheet
from cvd_core.records.tables import SURPLUS, read_sheet, text_series

_SAME_MEASUREMENT = 0.02


@dataclass(frozen=True, eq=False)
class Records:
    """Every series has one entry for each row of `frame`. `problem` and `warning` are "" if there is none.

    A row with a `problem` must get no result; its impossible cells are blank in `frame`. `uci_rows` is set for
    a copy of the UCI data, and gives each row's position in the bundled cohort, or -1.
    """

    frame: pd.DataFrame
    problem: pd.Series
    warning: pd.Series
    notes: tuple[str, ...] = ()
    plans: tuple[ColumnPlan, ...] = ()
    outcome: pd.Series | None = None
    hospital: pd.Series | None = None
    uci_rows: np.ndarray | None = None

    @classmethod
    def of(cls, frame: pd.DataFrame) -> "Records":
        """Wrap a canonical frame, such as the bundled cohort, whose values are already checked."""
        frame = frame.reset_index(drop=True)
        outcome = frame[OUTCOME.name].astype(float) if OUTCOME.name in frame else None
        none = Remarks(len(frame)).series()
        fields = frame.drop(columns=[OUTCOME.name, HOSPITAL.name], errors="ignore")
        return cls(fields, none, none, outcome=outcome, hospital=frame.get(HOSPITAL.name))

    @property
    def mapping(self) -> dict[str, str | None]:
        """The field that each column was read as."""
        return {plan.heading: plan.field.name if plan.field else None for plan in self.plans}

    @property
    def is_training_copy(self) -> bool:
        return self.uci_rows is not None


def read_records(
    file: InputFile, options: ReadOptions | None = None, fields: Sequence[Field] | None = None
) -> Records:
    """Read the clinical fields, or the `fields` of a model that was trained on other columns.

    Raises `UnclearTable` if a required column is missing, or if a unit or codes need confirmation.
    """
    return records_of(read_sheet(file), options or ReadOptions(), fields)


def records_of(sheet: Sheet, options: ReadOptions, fields: Sequence[Field] | None = None) -> Records:
    targets = target_fields(fields)
    plans = plan_columns(sheet, targets, options)
    copy = recognise(plans) if OUTCOME in targets else None
    plans = [settle(plan, options) for plan in (copy.plans if copy else plans)]
    check_clear(sheet.name, plans, targets)
    return _assemble(sheet, plans, targets, copy)


def read_copy(file: InputFile) -> Records | None:
    """The records of a table if it is a copy of the UCI data, whichever columns it lacks; else None."""
    sheet, options, targets = read_sheet(file), ReadOptions(), target_fields(None)
    copy = recognise(plan_columns(sheet, targets, options))
    return copy and _assemble(sheet, [settle(plan, options) for plan in copy.plans], targets, copy)


def target_fields(fields: Sequence[Field] | None) -> tuple[Field, ...]:
    """Everything that a column can be read as."""
    if fields is None or are_clinical(fields):
        return (IDENTIFIER, *FIELDS.values(), OUTCOME, HOSPITAL)
    return tuple(fields) if any(field.name == IDENTIFIER.name for field in fields) else (IDENTIFIER, *fields)


def _assemble(
    sheet: Sheet, plans: list[ColumnPlan], targets: tuple[Field, ...], copy: Copy | None
) -> Records:
    problems, warnings = Remarks(sheet.n_rows), Remarks(sheet.n_rows)
    rows = np.arange(sheet.n_rows)
    problems.add_where(np.isin(rows, sheet.surplus), SURPLUS.capitalize().replace(". put", ". Put"))
    warnings.add_where(
        np.isin(rows, sheet.short), "The row has fewer cells than headings; the last are blank."
    )
    fields = [field for field in targets if field not in TEXT_FIELDS and field is not OUTCOME]
    block = np.empty((len(fields), sheet.n_rows))
    values = {}
    for field, column in zip(fields, block, strict=True):
        if _fill(column, field, plans, problems, warnings):
            values[field.name] = column
    outcome = np.empty(sheet.n_rows)
    if (
        has_outcome := _fill(outcome, OUTCOME, plans, Remarks(sheet.n_rows), warnings)
        and not np.isnan(outcome).all()
    ):
        values[OUTCOME.name] = outcome
    if OUTCOME in targets:
        _check_lipids(values, problems)
    frame = pd.DataFrame(block.T, columns=[field.name for field in fields], copy=False)
    if IDENTIFIER in targets:
        frame.insert(0, IDENTIFIER.name, _identifiers(plans, warnings))
    notes = [*(describe_copy(copy, values, warnings) if copy else ()), *sheet.notes, *notes_on_columns(plans)]
    uci_rows = copy.patients[copy.group] if copy else None
    return Records(
        frame,
        problems.series(numbered=True),
        warnings.series(),
        tuple(notes),
        tuple(plans),
        pd.Series(outcome, name=OUTCOME.name) if has_outcome else None,
        _hospitals(plans, uci_rows),
        uci_rows,
    )


def _fill(
    out: np.ndarray, field: Field, plans: list[ColumnPlan], problems: Remarks, warnings: Remarks
) -> bool:
    """Write the values of `field` into `out`, from all its columns. False if it has none."""
    sources = [plan for plan in plans if plan.field is field and not plan.is_open]
    if not sources:
        out.fill(np.nan)
        return False
    for plan in sources:
        decoded, index, where = decode(plan), plan.column.index, f'Column "{plan.heading}"'
        if field.required and len(sources) == 1:
            blanks = set(np.flatnonzero(np.isnan(decoded.values)).tolist()) - set(decoded.problems)
            decoded.problems.update(
                dict.fromkeys(blanks, f"it is blank, but {field.inline_label} is required.")
            )
        problems.add({at: f"{where}: {text}" for at, text in decoded.problems.items()}, index)
        warnings.add({at: f"{where}: {text}" for at, text in decoded.warnings.items()}, index)
        if plan is sources[0]:
            decoded.values.take(index, out=out, mode="clip")
            continue
        more = decoded.values[index]
        differ = np.abs(out - more) > _SAME_MEASUREMENT * np.abs(more) * (plan.unit != sources[0].unit)
        problems.add_where(differ, f'Columns "{sources[0].heading}" and "{plan.heading}" disagree.')
        np.copyto(out, more, where=np.isnan(out))
        out[differ] = np.nan
    if field.required and len(sources) > 1:
        problems.add_where(np.isnan(out), f"{field.label} is required.")
    return True


def _check_lipids(values: dict[str, np.ndarray], problems: Remarks) -> None:
    if "hdl_mg_dl" in values and "cholesterol_mg_dl" in values:
        problems.add_where(
            values["hdl_mg_dl"] >= values["cholesterol_mg_dl"],
            "HDL cholesterol must be below total cholesterol.",
        )


def _identifiers(plans: list[ColumnPlan], warnings: Remarks) -> pd.Series:
    """The file's own, as text. A row that has none gets its number."""
    column = next((plan.column for plan in plans if plan.field is IDENTIFIER), None)
    numbers = pa.array(np.arange(1, len(plans[0].column.index) + 1))
    if column is None:
        return pd.Series(numbers.cast(pa.large_string()), dtype="str")
    if len(column.texts) < len(column.index):
        warnings.add_where(
            ((column.counts > 1) & ~column.empty)[column.index], "Another row has this identifier."
        )
    given = text_series(column)
    if not column.empty.any():
        return given
    return given.fillna(
        pd.Series(pc.binary_join_element_wise("row", numbers.cast(pa.string()), " "), dtype="str")
    )


def _hospitals(plans: list[ColumnPlan], uci_rows: np.ndarray | None) -> pd.Series | None:
    if uci_rows is not None:
        return pd.Series(load_cohort()[HOSPITAL.name].array.take(uci_rows, allow_fill=True))
    return next(
        (text_series(plan.column, plan.column.blank) for plan in plans if plan.field is HOSPITAL), None
    )
