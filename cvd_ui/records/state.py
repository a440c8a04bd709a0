"""An uploaded table and what the user has said about it. It lives in one visitor's session only."""

from collections.abc import Sequence
from dataclasses import replace

from cvd_core.errors import CvdError
from cvd_core.records.field import Field
from cvd_core.records.options import ReadOptions
from cvd_core.records.plan import ColumnPlan
from cvd_core.records.questions import UnclearTable
from cvd_core.records.reader import Records, records_of
from cvd_core.records.sheet import Sheet


class Upload:
    """`version` rises with every change of options, so that widgets keyed by it start afresh."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.options = ReadOptions()
        self.version = 0
        self.records: Records | None = None
        self.error: CvdError | None = None
        self._read_for: tuple[int, tuple[Field, ...]] | None = None

    @property
    def plans(self) -> tuple[ColumnPlan, ...]:
        if self.records:
            return self.records.plans
        return self.error.plans if isinstance(self.error, UnclearTable) else ()

    def read(self, fields: Sequence[Field] | None) -> None:
        """Read again only if the options or the fields have changed."""
        wanted = (self.version, tuple(fields or ()))
        if wanted == self._read_for:
            return
        if self._read_for and wanted[1] != self._read_for[1]:
            self.options = ReadOptions()
        try:
            self.records, self.error = records_of(self.sheet, self.options, fields), None
        except CvdError as error:
            self.records, self.error = None, error
        self._read_for = wanted

    def map_column(self, heading: str, name: str | None) -> None:
        """What was said about the column's unit or codes held for its former field."""
        self._set(
            ReadOptions(
                {**self.options.columns, heading: name},
                {key: unit for key, unit in self.options.units.items() if key != heading},
                {key: codes for key, codes in self.options.codes.items() if key != heading},
            )
        )

    def confirm(self, units: dict[str, str], codes: dict[str, dict[str, str]]) -> None:
        options = self.options
        self._set(replace(options, units={**options.units, **units}, codes={**options.codes, **codes}))

    def _set(self, options: ReadOptions) -> None:
        self.options = options
        self.version += 1
