"""CSV, TSV and UCI's headerless files."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from cvd_core import limits
from cvd_core.errors import InputError
from cvd_core.records.formats.header import ROWS_SAMPLED, Header, find_header
from cvd_core.records.sheet import Sheet, check_size, sheet_of_columns, sheet_of_rows

_DELIMITERS = "\t;,|"
_CHARACTERS_SAMPLED = 2**17
_BLOCK_BYTES = 2**24


def read_delimited(name: str, text: str) -> Sheet:
    if text[:4].lower() == "sep=":
        text = text.partition("\n")[2]
    try:
        start = text[:_CHARACTERS_SAMPLED]
        delimiter = _delimiter(start)
        sample = list(islice(_rows(start, delimiter, strict=False), ROWS_SAMPLED))
        header = find_header(name, sample)
        if len(text) > limits.CELLS.most:
            _check_size(name, text, delimiter, header)
        sheet = _read_regular(name, text, delimiter, header, sample) or _read_ragged(
            name, text, delimiter, header
        )
    except csv.Error as error:
        raise InputError(
            f"{name} is not a readable table ({error}). Look for a stray or unclosed quote."
        ) from error
    return replace(sheet, notes=header.notes)


def _rows(text: str, delimiter: str, strict: bool) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline=None)
    if delimiter == " ":
        return (line.split() for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _delimiter(start: str) -> str:
    """The delimiter that splits the most rows into the same number of cells; else spaces, if they do."""

    def evenness(delimiter: str) -> tuple[int, int]:
        widths = Counter(map(len, islice(_rows(start, delimiter, strict=False), ROWS_SAMPLED)))
        split = [width for width in widths if width > 1]
        return sum(widths[width] for width in split if 2 * width > max(split)), max(split, default=0)

    best = max(_DELIMITERS, key=evenness)
    return " " if evenness(best)[0] == 0 and evenness(" ")[1] > 2 else best


def _check_size(name: str, text: str, delimiter: str, header: Header) -> None:
    check_size(max(text.count("\n"), text.count("\r")) - header.first_row, len(header.headings), name)
    limits.CELLS.check(text.count(delimiter), name)


def _read_regular(
    name: str, text: str, delimiter: str, header: Header, sample: list[list[str]]
) -> Sheet | None:
    """The quick way, for a file whose rows are all as long as its header and whose quotes are plain."""
    quoted = '"' in text
    odd_quotes = quoted and (text.count('"') % 2 or f'{delimiter} "' in text)
    if delimiter == " " or header.first_row > 1 or odd_quotes or "\n" in "".join(header.headings):
        return None
    limits.COLUMNS.check(len(header.headings), name)
    types = {str(at): _type(sample, at) for at in range(len(header.headings))}
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(text.encode()),
            pyarrow.csv.ReadOptions(
                column_names=list(types), skip_rows=header.first_row, block_size=_BLOCK_BYTES
            ),
            pyarrow.csv.ParseOptions(delimiter=delimiter, newlines_in_values=quoted),
            pyarrow.csv.ConvertOptions(check_utf8=False, column_types=types),
        )
    except pa.ArrowInvalid:
        return None
    check_size(table.num_rows, table.num_columns, name)
    cells = [each.chunk(0) if each.num_chunks == 1 else each.combine_chunks() for each in table.columns]
    sheet = sheet_of_columns(name, header.headings, cells)
    # A cell of several lines may be rows that a stray quote swallowed, which only the strict way notices.
    broken = quoted and any(pc.any(pc.match_substring(each.texts, "\n")).as_py() for each in sheet.columns)
    return None if broken else sheet


def _type(sample: list[list[str]], at: int) -> pa.DataType:
    """Looking for repeats is wasted on a column that starts with none, such as an identifier."""
    cells = [row[at] for row in sample if at < len(row) and row[at]]
    unrepeated = len(set(cells)) == len(cells) > ROWS_SAMPLED * 0.8
    return pa.string() if unrepeated else pa.dictionary(pa.int32(), pa.string())


def _read_ragged(name: str, text: str, delimiter: str, header: Header) -> Sheet:
    _check_size(name, text, delimiter, header)
    rows = list(islice(_rows(text, delimiter, strict=True), header.first_row, None))
    width = len(header.headings)
    while width and not header.headings[width - 1].strip():
        width -= 1
    lengths = Counter(map(len, filter(None, rows))).most_common(1)
    usual = max([len(header.headings), *(length for length, _ in lengths)])
    return replace(
        sheet_of_rows(name, header.headings, rows),
        surplus=np.flatnonzero([len(row) > usual or any(row[len(header.headings) :]) for row in rows]),
        short=np.flatnonzero([len(row) < width for row in rows]),
    )
