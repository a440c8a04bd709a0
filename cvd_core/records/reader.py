"""Reads a table of patients into the canonical frame. No row is dropped: a bad one carries its problem."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cvd_core.files import InputFile
from cvd_core.records.assembly import Assembly
from cvd_core.records.cohort import load_cohort
from cvd_core.records.copies import Copy, recognise
from cvd_core.records.copy_notices import describe_copy
from cvd_core.records.field import Field
from cvd_core.records.fields import HOSPITAL, IDENTIFIER, OUTCOME, are_clinical
from cvd_core.records.headings import CLINICAL_COLUMNS
from cvd_core.records.options import ReadOptions
from cvd_core.records.plan import ColumnPlan, plan_columns
from cvd_core.records.questions import check_clear, notes_on_columns
from cvd_core.records.remarks import Remarks
from cvd_core.records.settling import settle
from cvd_core.records.sheet import Sheet
from cvd_core.records.tables import read_sheet, text_series


@dataclass(frozen=True, eq=False)
class Records:
    """Every series has one entry for each row of `frame`. `problem` and `warning` are "" if there is none.

    A row with a `problem` must get no result; its impossible cells are blank in `frame`. `uci_rows` is set
    for a copy of the UCI data, and gives each row's position in the bundled cohort, or -1.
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
    if copy is None:
        return None
    return _assemble(sheet, [settle(plan, options) for plan in copy.plans], targets, copy)


def target_fields(fields: Sequence[Field] | None) -> tuple[Field, ...]:
    """Everything that a column can be read as."""
    if fields is None or are_clinical(fields):
        return CLINICAL_COLUMNS
    return tuple(fields) if any(field.name == IDENTIFIER.name for field in fields) else (IDENTIFIER, *fields)


def _assemble(
    sheet: Sheet, plans: list[ColumnPlan], targets: tuple[Field, ...], copy: Copy | None
) -> Records:
    assembly = Assembly(sheet, plans, targets)
    frame = assembly.frame()
    on_copy = describe_copy(copy, assembly.values, assembly.warnings) if copy else []
    outcome = assembly.values.get(OUTCOME.name) if OUTCOME in targets else None
    uci_rows = copy.patients[copy.group] if copy else None
    return Records(
        frame,
        assembly.problems.series(numbered=True),
        assembly.warnings.series(),
        (*on_copy, *sheet.notes, *notes_on_columns(plans, targets)),
        tuple(plans),
        None if outcome is None else pd.Series(outcome, name=OUTCOME.name),
        _hospitals(plans, uci_rows),
        uci_rows,
    )


def _hospitals(plans: list[ColumnPlan], uci_rows: np.ndarray | None) -> pd.Series | None:
    if uci_rows is not None:
        return pd.Series(load_cohort()[HOSPITAL.name].array.take(uci_rows, allow_fill=True))
    return next(
        (text_series(plan.column, plan.column.blank) for plan in plans if plan.field is HOSPITAL), None
    )
