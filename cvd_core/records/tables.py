"""The one reader of tables: CSV, TSV, XLSX, JSON, UCI's headerless files and FHIR bundles."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cvd_core import limits
from cvd_core.errors import InputError
from cvd_core.files import InputFile
from cvd_core.records.fields import IDENTIFIER
from cvd_core.records.formats.delimited import read_delimited
from cvd_core.records.formats.json_table import read_json
from cvd_core.records.headings import Vocabulary
from cvd_core.records.numbers import is_ambiguous
from cvd_core.records.sheet import Column, Sheet, faulty_rows, without_empty_rows

_JSON_START = re.compile(r'\s*(\{|\[\s*[\[{\]"\d])')
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_LOSES_DIGITS = r"^(0\d+|\d{16,})$"


def read_sheet(file: InputFile) -> Sheet:
    """The table as text. Its content tells its format, whatever its extension."""
    limits.FILE_BYTES.check(len(file.data), file.name)
    if file.data.startswith(b"PK\x03\x04"):
        from cvd_core.records.formats.workbook import read_workbook

        return without_empty_rows(read_workbook(file))
    if file.data.startswith(_OLD_OFFICE):
        raise InputError(
            f"{file.name} is an old or password-protected workbook. Save it as plain XLSX or CSV."
        )
    text = _text(file)
    is_json = _JSON_START.match(text) or file.name.lower().endswith(".json")
    return without_empty_rows((read_json if is_json else read_delimited)(file.name, text))


def _text(file: InputFile) -> str:
    remedy = 'Save it as "CSV UTF-8" or as XLSX.'
    try:
        text = file.data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = file.data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{file.name} is not UTF-8 text (see line {line}). {remedy}") from error
    if "\0" in text:
        raise InputError(f"{file.name} holds zero bytes, so it is damaged or not UTF-8 text. {remedy}")
    return text


def read_table(file: InputFile) -> pd.DataFrame:
    """Any table with its own columns. A column of numbers and blanks is numeric; identifiers stay text."""
    sheet = read_sheet(file)
    for fault, rows in faulty_rows(sheet).items():
        if len(rows):
            raise InputError(f"{file.name}, row {rows[0] + 1}: {fault}")
    identifiers = Vocabulary([IDENTIFIER])
    return pd.DataFrame(
        {
            column.heading: text_series(column)
            if identifiers.match(column.heading)
            else _typed(column, file.name)
            for column in sheet.columns
        }
    )


def text_series(column: Column, blank: np.ndarray | None = None) -> pd.Series:
    """The column as text, missing where it is `blank`: by default, where nothing was typed."""
    blank = column.empty if blank is None else blank
    texts = (pc.if_else(blank, None, column.texts) if blank.any() else column.texts).cast(pa.large_string())
    return pd.Series(texts if column.one_text_per_row else texts.take(column.index), dtype="str")


def _typed(column: Column, name: str) -> pd.Series:
    others = column.texts.filter(np.isnan(column.numbers) & ~column.blank)
    words = set(others[:100].to_pylist()) - {"None"}
    if words and all(map(is_ambiguous, words)):
        raise InputError(
            f'{name}, column "{column.heading}": the comma in {min(words)} could mark decimals or thousands. '
            "Save the numbers with a decimal point and no thousands separator."
        )
    only_none = len(others) > 0 and np.isnan(column.numbers).all()
    if words or only_none or pc.any(pc.match_substring_regex(column.texts, _LOSES_DIGITS)).as_py():
        return text_series(column, column.blank)
    whole = (column.numbers % 1 == 0).all() and np.abs(column.numbers).max() < 2**53
    return pd.Series(column.numbers.astype(int if whole else float)[column.index])
