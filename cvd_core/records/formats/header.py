"""Finds the header among the first rows of a grid, below any title lines."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from cvd_core.errors import InputError
from cvd_core.records.headings import is_unit
from cvd_core.records.numbers import BLANKS, looks_numeric
from cvd_core.records.sheet import Sheet, check_size, sheet_of_rows

ROWS_SAMPLED = 60
UCI_HEADINGS = "age sex cp trestbps chol fbs restecg thalach exang oldpeak slope ca thal num".split()  # noqa: SIM905
_UCI_WIDTHS = (13, 14)
"""Without and with the outcome."""


@dataclass(frozen=True)
class Header:
    headings: list[str]
    first_row: int
    notes: tuple[str, ...]


def find_header(name: str, rows: Sequence[Sequence[str]]) -> Header:
    """A table with no header gets UCI's headings if it has as many columns as UCI's files."""
    filled = [[cell.strip() for cell in row if cell.strip()] for row in rows[:ROWS_SAMPLED]]
    if not any(filled):
        raise InputError(f"{name} has no rows of data.")
    widest = max(map(len, filled))
    top = next(
        at for at, cells in enumerate(filled) if 2 * len(cells) > widest or _only_values(cells, rows[at])
    )
    while _is_title(top, filled, rows):
        top += 1
    if _only_values(filled[top], rows[top]):
        return _without_header(name, rows, top)
    titles = sum(map(bool, filled[:top]))
    notes = (f"Skipped {titles} title line{'s' * (titles > 1)} above the header.",) if titles else ()
    if top + 2 < len(rows) and _holds_units(rows[top + 1], rows[top + 2]):
        pairs = zip_longest(rows[top], rows[top + 1][: len(rows[top])], fillvalue="")
        return Header(
            [f"{heading} {unit}" if _is_word(unit) else heading for heading, unit in pairs], top + 2, notes
        )
    return Header(list(rows[top]), top + 1, notes)


def _is_word(cell: str) -> bool:
    return not looks_numeric(cell.strip()) and cell.strip().lower() not in BLANKS


def _only_values(cells: list[str], row: Sequence[str]) -> bool:
    """A row of one of UCI's files may hold a bad cell. Columns numbered from 0 are a header."""
    words = sum(map(_is_word, cells))
    counted = cells[words:] == [str(at) for at in range(len(cells) - words)] and len(cells) == len(row)
    return len(cells) > 1 and words <= (len(cells) in _UCI_WIDTHS) and not counted


def _holds_units(row: Sequence[str], below: Sequence[str]) -> bool:
    """Whether `row` has only bracketed remarks and words that stand over numbers, a unit among them."""
    cells = [
        (cell.strip(), under)
        for cell, under in zip(row, below, strict=False)
        if cell.strip().lower() not in BLANKS
    ]
    bracketed = [cell for cell, _ in cells if cell[0] + cell[-1] in ("()", "[]")]
    fitting = all(cell in bracketed or (_is_word(cell) and not _is_word(under)) for cell, under in cells)
    return fitting and any(cell in bracketed or is_unit(cell) for cell, _ in cells)


def _is_title(at: int, filled: list[list[str]], rows: Sequence[Sequence[str]]) -> bool:
    """Whether the next row that holds anything is a fuller row of words, so a likelier header."""
    below = next((cells for cells in filled[at + 1 :] if cells), [])
    unnamed_index = bool(rows[at]) and not rows[at][0].strip()
    return len(below) > len(filled[at]) + unnamed_index and all(map(_is_word, below))


def _without_header(name: str, rows: Sequence[Sequence[str]], first_row: int) -> Header:
    cells = len(rows[first_row])
    width = cells - all(not "".join(row[cells - 1 :]).strip() for row in rows[first_row:])
    if width not in _UCI_WIDTHS:
        raise InputError(f"{name} has no header. Add a first row that names its {width} columns.")
    headings = UCI_HEADINGS[:width] + [""] * (cells - width)
    return Header(headings, first_row, ("There is no header; the columns are read in UCI's order.",))


def sheet_of_grid(name: str, rows: Sequence[Sequence[str]]) -> Sheet:
    """A sheet from a grid in which every cell has its place, so that a row cannot be too long or short."""
    width = max(map(len, rows), default=0)
    check_size(len(rows), width, name)
    header = find_header(name, [[*row, *[""] * (width - len(row))] for row in rows[:ROWS_SAMPLED]])
    return replace(sheet_of_rows(name, header.headings, rows[header.first_row :]), notes=header.notes)
