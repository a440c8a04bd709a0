"""A table as text, whatever its format. A text that a column repeats is held once, and parsed once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cvd_core import limits
from cvd_core.errors import InputError
from cvd_core.records.field import simplify
from cvd_core.records.numbers import decimal_mark, is_blank, parse_numbers

_TEXTS_SAMPLED = 100
_SURPLUS = "There are more cells than headings. Put quotes round any cell that holds the separator."
_FOOTER = "This looks like a total or a footnote, not a patient. Remove it."
_TOTALS = {"total", "totals", "grandtotal", "sum", "mean", "average"}


@dataclass(frozen=True, eq=False)
class Column:
    """Row `r` holds `texts[index[r]]`. `numbers`, `blank`, `tokens` and `counts` run along `texts`."""

    heading: str
    texts: pa.Array
    index: np.ndarray
    decimal_mark: str = ""

    @classmethod
    def of(cls, heading: str, cells: pa.Array) -> "Column":
        if isinstance(cells, pa.DictionaryArray):
            return cls(heading, pc.utf8_trim_whitespace(cells.dictionary), cells.indices.to_numpy())
        return cls(heading, pc.utf8_trim_whitespace(cells), np.arange(len(cells)))

    @property
    def one_text_per_row(self) -> bool:
        """Then `texts` is in the order of the rows, and was perhaps never searched for repeats."""
        return len(self.texts) == len(self.index)

    def without_repeats(self) -> "Column":
        if not self.one_text_per_row or _counts_up(self.texts):
            return self
        cells = self.texts.dictionary_encode()
        return replace(self, texts=cells.dictionary, index=cells.indices.to_numpy())

    @cached_property
    def numbers(self) -> np.ndarray:
        return parse_numbers(self.texts, self.decimal_mark)

    @cached_property
    def blank(self) -> np.ndarray:
        return is_blank(self.texts)

    @cached_property
    def tokens(self) -> list[str]:
        """One spelling for all the ways to write a word or a number."""
        pairs = zip(self.texts.to_pylist(), self.numbers.tolist(), strict=True)
        return [simplify(text if np.isnan(number) else str(number)) for text, number in pairs]

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.index, minlength=len(self.texts))

    @cached_property
    def empty(self) -> np.ndarray:
        """For each text, whether nothing at all was typed."""
        return pc.binary_length(self.texts).to_numpy() == 0


def _counts_up(texts: pa.Array) -> bool:
    """Whether each text is longer than the last or sorts after it, which rules out repeats."""
    growth = np.diff(pc.binary_length(texts).to_numpy())
    later = pc.greater(texts[1:], texts[:-1]).to_numpy(zero_copy_only=False)
    return bool(((growth > 0) | ((growth == 0) & later)).all())


@dataclass(frozen=True)
class Sheet:
    """`surplus` and `short` list the rows, from 0, that had more or fewer cells than the header."""

    name: str
    columns: tuple[Column, ...]
    notes: tuple[str, ...] = ()
    surplus: np.ndarray = field(default_factory=lambda: np.empty(0, int))
    short: np.ndarray = field(default_factory=lambda: np.empty(0, int))

    @property
    def n_rows(self) -> int:
        return len(self.columns[0].index)


def faulty_rows(sheet: Sheet) -> dict[str, np.ndarray]:
    """The rows that cannot be taken for a patient's, by the reason."""
    last = [column.texts[column.index[-1]].as_py() for column in sheet.columns]
    is_total = simplify(next(filter(None, last), "")) in _TOTALS
    is_footnote = len(last) > 3 and not any(last[1:]) and " " in last[0]
    return {_SURPLUS: sheet.surplus, _FOOTER: np.array([sheet.n_rows - 1] * (is_total or is_footnote), int)}


def check_size(rows: int, columns: int, name: str) -> None:
    limits.ROWS.check(rows, name)
    limits.COLUMNS.check(columns, name)
    limits.CELLS.check(rows * columns, name)


def sheet_of_rows(name: str, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> Sheet:
    """A sheet from rows of text, which may be shorter than the header."""
    check_size(len(rows), len(headings), name)
    cells = ([row[at] if at < len(row) else "" for row in rows] for at in range(len(headings)))
    return sheet_of_columns(
        name, headings, [pa.array(each, pa.string()).dictionary_encode() for each in cells]
    )


def sheet_of_columns(name: str, headings: Sequence[str], cells: Sequence[pa.Array]) -> Sheet:
    """A sheet with distinct headings. A column that proves no decimal mark takes that of the others."""
    columns = [
        Column.of(" ".join(heading.split()), each) for heading, each in zip(headings, cells, strict=True)
    ]
    columns = [column for column in columns if column.heading or not column.empty.all()]
    if not columns or not len(columns[0].index):
        raise InputError(f"{name} has no rows of data.")
    marks = [decimal_mark(column.texts[:_TEXTS_SAMPLED].to_pylist()) for column in columns]
    proven = set(marks) - {""}
    usual_mark = proven.pop() if len(proven) == 1 else ""
    named: dict[str, Column] = {}
    for place, (column, mark) in enumerate(zip(columns, marks, strict=True), 1):
        heading = column.heading or f"column {place}"
        while heading in named:
            heading += f" #{place}"
        named[heading] = replace(column, heading=heading, decimal_mark=mark or usual_mark)
    return Sheet(name, tuple(named.values()))


def without_empty_rows(sheet: Sheet) -> Sheet:
    """Leave out rows where nothing but dashes was typed, and the header where it is repeated."""
    empty = _rows_where_all(sheet, lambda c: pc.binary_length(pc.ascii_trim(c.texts, "-")).to_numpy() == 0)
    headers = _rows_where_all(sheet, lambda c: pc.equal(c.texts, c.heading).to_numpy(zero_copy_only=False))
    dropped = np.union1d(empty, headers)
    if not len(dropped):
        return sheet
    if len(dropped) == sheet.n_rows:
        raise InputError(f"{sheet.name} has no rows of data.")
    kept = np.delete(np.arange(sheet.n_rows), dropped)
    return replace(
        sheet,
        columns=tuple(take_rows(column, kept) for column in sheet.columns),
        surplus=np.flatnonzero(np.isin(kept, sheet.surplus)),
        short=np.flatnonzero(np.isin(kept, sheet.short)),
    )


def _rows_where_all(sheet: Sheet, test: Callable[[Column], np.ndarray]) -> np.ndarray:
    rows = np.arange(sheet.n_rows)
    for column in sheet.columns:
        passing = test(column)
        if not passing.any():
            return rows[:0]
        rows = rows[passing[column.index[rows]]]
    return rows


def take_rows(column: Column, rows: np.ndarray) -> Column:
    index, used = pd.factorize(column.index[rows])
    return replace(column, texts=column.texts.take(used), index=index)


def distinct_rows(columns: Sequence[Column]) -> tuple[np.ndarray, np.ndarray]:
    """The first row of each group of rows that agree in `columns`, and each row's group."""
    key, size = np.zeros(len(columns[0].index), np.int64), 1
    for column in map(Column.without_repeats, columns):
        if size * len(column.texts) >= 2**62:
            key, kinds = pd.factorize(key)
            size = len(kinds)
        key *= len(column.texts)
        key += column.index
        size *= len(column.texts)
    group, kinds = pd.factorize(key, size_hint=1024)
    first = np.empty(len(kinds), int)
    first[group[::-1]] = np.arange(len(group))[::-1]
    return first, group
