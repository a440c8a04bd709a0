"""XLSX workbooks."""

import io
import re
import warnings
import zipfile
from dataclasses import replace
from typing import Any

import openpyxl

from cvd_core import limits
from cvd_core.errors import CvdError, InputError
from cvd_core.files import InputFile
from cvd_core.records.formats.header import ROWS_SAMPLED, sheet_of_grid
from cvd_core.records.headings import CLINICAL_VOCABULARY
from cvd_core.records.sheet import Sheet, check_size

_UNCALCULATED = re.compile(rb'<c r="([A-Z]+\d+)"(?: s="\d+")?><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')


def read_workbook(file: InputFile) -> Sheet:
    """The visible sheet whose header names the most clinical fields; between equals, the largest."""
    try:
        _check_archive(file)
        grids = _grids(file)
    except CvdError:
        raise
    except Exception as error:  # openpyxl lets through whatever zip, zlib and XML raise
        raise InputError(
            f"{file.name} is not a readable XLSX workbook. Save it again as XLSX or CSV."
        ) from error
    if not grids:
        raise InputError(f"{file.name} has no rows of data.")
    title = max(grids, key=lambda title: (_fields_named(grids[title]), sum(map(len, grids[title]))))
    sheet = sheet_of_grid(file.name, grids.pop(title))
    notes = (f'Read the sheet "{title}", and not: {", ".join(grids)}.',) if grids else ()
    return replace(sheet, notes=notes + sheet.notes)


def _check_archive(file: InputFile) -> None:
    with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
        limits.FILES.check(len(archive.infolist()), file.name)
        limits.DOCUMENT_BYTES.check(sum(entry.file_size for entry in archive.infolist()), file.name)
        for entry in archive.infolist():
            if entry.filename.startswith("xl/worksheets/"):
                with archive.open(entry) as part:
                    formula = _UNCALCULATED.search(part.read(entry.file_size))
                if formula:
                    raise InputError(
                        f"{file.name} has a formula with no stored result in cell {formula[1].decode()}. "
                        "Open it in a spreadsheet program and save it again."
                    )


def _grids(file: InputFile) -> dict[str, list[list[str]]]:
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        book = openpyxl.load_workbook(io.BytesIO(file.data), read_only=True, data_only=True, keep_links=False)
        grids = {
            each.title: _grid(each, file.name) for each in book.worksheets if each.sheet_state == "visible"
        }
    return {title: grid for title, grid in grids.items() if grid}


def _grid(worksheet: Any, name: str) -> list[list[str]]:
    worksheet.reset_dimensions()
    rows, cells_seen = [], 0
    for number, cells in enumerate(worksheet.iter_rows(), 1):
        limits.ROWS.check(number, name)
        limits.CELLS.check(cells_seen := cells_seen + len(cells), name)
        row = ["" if cell.value is None else _text(cell) for cell in cells]
        while row and not row[-1]:
            row.pop()
        if row:
            rows.append(row)
            check_size(len(rows), len(row), name)
    return rows


def _text(cell: Any) -> str:
    """A whole number keeps the leading zeros that its format shows."""
    value = cell.value
    if type(value) is int and not cell.number_format.strip("0"):
        return str(value).zfill(len(cell.number_format))
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def _fields_named(grid: list[list[str]]) -> int:
    most = max(
        sum(CLINICAL_VOCABULARY.match(cell) is not None for cell in row) for row in grid[:ROWS_SAMPLED]
    )
    return most if most > 2 else 0
