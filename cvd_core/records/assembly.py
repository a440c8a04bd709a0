"""Gathers the columns of a table into the values of each field, with what is wrong in each row."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cvd_core.records.decoding import decode
from cvd_core.records.field import Field
from cvd_core.records.fields import FIELDS, IDENTIFIER, OUTCOME
from cvd_core.records.plan import TEXT_FIELDS, ColumnPlan
from cvd_core.records.remarks import Remarks
from cvd_core.records.sheet import Sheet, faulty_rows
from cvd_core.records.tables import text_series

_SAME_IN_ANOTHER_UNIT = 0.02
_ONLY_WARNED_OF = (OUTCOME, FIELDS["race"], FIELDS["region"])
"""Clinics use these headings for other things too, and the probability does not rest on them."""


class Assembly:
    """`values` has the canonical values of each field that has a column."""

    def __init__(self, sheet: Sheet, plans: Sequence[ColumnPlan], targets: Sequence[Field]) -> None:
        self._n_rows, self._plans, self._targets = sheet.n_rows, plans, targets
        self.problems, self.warnings = Remarks(sheet.n_rows), Remarks(sheet.n_rows)
        for fault, rows in faulty_rows(sheet).items():
            self.problems.add_at(rows, fault)
        self.warnings.add_at(
            sheet.short, "There are fewer cells than headings; the last ones are taken as blank."
        )
        self.values: dict[str, np.ndarray] = {}
        for field in targets:
            sources = [plan for plan in plans if plan.field is field and not plan.is_open]
            if sources and field not in TEXT_FIELDS:
                self._add(field, sources)
        if OUTCOME in targets and {"hdl_mg_dl", "cholesterol_mg_dl"} <= self.values.keys():
            too_high = self.values["hdl_mg_dl"] >= self.values["cholesterol_mg_dl"]
            self.problems.add_where(too_high, "HDL cholesterol must be below total cholesterol.")

    def frame(self) -> pd.DataFrame:
        blank = pd.Series(np.full(self._n_rows, np.nan))
        names = [field.name for field in self._targets if field not in (*TEXT_FIELDS, OUTCOME)]
        columns = {name: self.values.get(name, blank) for name in names}
        return pd.DataFrame({IDENTIFIER.name: self._identifiers(), **columns}, copy=False)

    def _add(self, field: Field, sources: list[ColumnPlan]) -> None:
        lenient = field in _ONLY_WARNED_OF
        faults = Remarks(self._n_rows) if lenient else self.problems
        values = self._read(sources[0], faults, required=field.required and len(sources) == 1)
        for plan in sources[1:]:
            values = _merged(values, self._read(plan, faults, required=False), sources[0], plan, faults)
        if field.required and len(sources) > 1:
            faults.add_where(np.isnan(values), f"{field.label} is required.")
        if lenient:
            self.warnings.extend(faults)
        if field is not OUTCOME or not np.isnan(values).all():
            self.values[field.name] = values

    def _read(self, plan: ColumnPlan, faults: Remarks, required: bool) -> np.ndarray:
        decoded, index = decode(plan), plan.column.index
        blanks = np.flatnonzero(np.isnan(decoded.values)).tolist() if required else []
        problems = dict.fromkeys(blanks, "it is blank, but required.") | decoded.problems
        for remarks, sentences in ((faults, problems), (self.warnings, decoded.warnings)):
            remarks.add({at: f'Column "{plan.heading}": {text}' for at, text in sentences.items()}, index)
        return decoded.values.take(index)

    def _identifiers(self) -> pd.Series:
        """The file's own, as text. A row that has none gets its number."""
        column = next((plan.column for plan in self._plans if plan.field is IDENTIFIER), None)
        if column is None:
            return pd.Series(self._row_numbers(), dtype="str")
        distinct = column.without_repeats()
        if not distinct.one_text_per_row:
            repeated = (distinct.counts > 1) & ~distinct.empty
            self.warnings.add_where(repeated[distinct.index], "Another row has this identifier.")
        given = text_series(column)
        if not column.empty.any():
            return given
        return given.fillna(
            pd.Series(pc.binary_join_element_wise("row", self._row_numbers(), " "), dtype="str")
        )

    def _row_numbers(self) -> pa.Array:
        return pa.array(np.arange(1, self._n_rows + 1)).cast(pa.string())


def _merged(
    values: np.ndarray, more: np.ndarray, first: ColumnPlan, other: ColumnPlan, faults: Remarks
) -> np.ndarray:
    """One field from two columns. A reason to exclude a patient holds if either column gives it."""
    if first.field and first.field.stage == "exclusion":
        return np.fmax(values, more)
    differ = np.abs(values - more) > _SAME_IN_ANOTHER_UNIT * np.abs(more) * (first.unit != other.unit)
    faults.add_where(differ, f'Columns "{first.heading}" and "{other.heading}" disagree.')
    return np.where(differ, np.nan, np.where(np.isnan(values), more, values))
