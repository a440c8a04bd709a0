"""Finds the header among the first rows of a grid, below any title lines."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from cvd_core.errors import InputError
from cvd_core.records.numbers import BLANKS, looks_numeric
from cvd_core.records.sheet import Sheet, check_size, sheet_of_rows

ROWS_SAMPLED = 60
UCI_HEADINGS = "age sex cp trestbps chol fbs restecg thalach exang oldpeak slope ca thal num".split()  # noqa: SIM905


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
        return _without_header(name, len(rows[top]), top)
    titles = sum(map(bool, filled[:top]))
    notes = (f"Skipped {titles} title line{'s' * (titles > 1)} above the header.",) if titles else ()
    return Header(list(rows[top]), top + 1, notes)


def _only_values(cells: list[str], row: Sequence[str]) -> bool:
    counted = cells == [str(at) for at in range(len(row))]
    values = all(looks_numeric(cell) or cell.lower() in BLANKS for cell in cells)
    return len(cells) > 1 and values and not counted


def _is_title(at: int, filled: list[list[str]], rows: Sequence[Sequence[str]]) -> bool:
    """Whether the next row that holds anything is a fuller row of words, so a likelier header."""
    below = next((cells for cells in filled[at + 1 :] if cells), [])
    unnamed_index = bool(rows[at]) and not rows[at][0].strip()
    return len(below) > len(filled[at]) + unnamed_index and not any(
        looks_numeric(cell) or cell.lower() in BLANKS for cell in below
    )


def _without_header(name: str, width: int, first_row: int) -> Header:
    if width not in (len(UCI_HEADINGS) - 1, len(UCI_HEADINGS)):
        raise InputError(f"{name} has no header. Add a first row that names its {width} columns.")
    return Header(
        UCI_HEADINGS[:width], first_row, ("There is no header; the columns are read in UCI's order.",)
    )


def sheet_of_grid(name: str, rows: Sequence[Sequence[str]]) -> Sheet:
    """A sheet from a grid in which every cell has its place, so that a row cannot be too long or short."""
    width = max(map(len, rows), default=0)
    check_size(len(rows), width, name)
    header = find_header(name, [[*row, *[""] * (width - len(row))] for row in rows[:ROWS_SAMPLED]])
    return replace(sheet_of_rows(name, header.headings, rows[header.first_row :]), notes=header.notes)
