"""CSV, TSV and UCI's headerless files."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.csv

from cvd_core.errors import InputError
from cvd_core.records.formats.header import ROWS_SAMPLED, Header, find_header
from cvd_core.records.sheet import CELLS, Sheet, check_size, sheet_of_columns, sheet_of_rows

_DELIMITERS = "\t;,|"
_CHARACTERS_SAMPLED = 2**18
_BLOCK_BYTES = 2**22


def read_delimited(name: str, text: str) -> Sheet:
    if text[:4].lower() == "sep=":
        text = text.partition("\n")[2]
    try:
        start = text[:_CHARACTERS_SAMPLED]
        delimiter = _delimiter(start)
        header = find_header(name, list(islice(_rows(start, delimiter, strict=False), ROWS_SAMPLED)))
        check_size(text.count("\n") or text.count("\r"), len(header.headings), name)
        sheet = _read_regular(name, text, delimiter, header) or _read_ragged(name, text, delimiter, header)
    except csv.Error as error:
        raise InputError(f"{name} is not a readable table ({error}). Look for an unclosed quote.") from error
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


def _read_regular(name: str, text: str, delimiter: str, header: Header) -> Sheet | None:
    """The quick way, for a file whose rows are all as long as its header and whose quotes are plain."""
    quoted = '"' in text
    if (
        delimiter == " "
        or header.first_row > 1
        or (quoted and (text.count('"') % 2 or f'{delimiter} "' in text))
    ):
        return None
    if any("\n" in heading for heading in header.headings):
        return None
    names = [str(at) for at in range(len(header.headings))]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(text.encode()),
            pyarrow.csv.ReadOptions(column_names=names, skip_rows=header.first_row, block_size=_BLOCK_BYTES),
            pyarrow.csv.ParseOptions(delimiter=delimiter, newlines_in_values=quoted),
            pyarrow.csv.ConvertOptions(
                check_utf8=False, column_types=dict.fromkeys(names, pa.dictionary(pa.int32(), pa.string()))
            ),
        )
    except pa.ArrowInvalid:
        return None
    return sheet_of_columns(name, header.headings, [column.combine_chunks() for column in table.columns])


def _read_ragged(name: str, text: str, delimiter: str, header: Header) -> Sheet:
    CELLS.check(text.count(delimiter), name)
    rows = list(islice(_rows(text, delimiter, strict=text.count('"') % 2 == 1), header.first_row, None))
    width = len(header.headings)
    while width and not header.headings[width - 1].strip():
        width -= 1
    return replace(
        sheet_of_rows(name, header.headings, rows),
        surplus=np.flatnonzero(["".join(row[len(header.headings) :]).strip() != "" for row in rows]),
        short=np.flatnonzero([len(row) < width for row in rows]),
    )
