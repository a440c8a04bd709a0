"""The one writer of CSV. No cell that it writes can run as a formula in a spreadsheet."""

import csv
import io

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

_FORMULA = r"^(\s*[=+\-@＝＋－＠]|[\t\r])"
_NUMBER = r"^[-+]?\d+(\.\d+)?$"


def to_csv(frame: pd.DataFrame) -> bytes:
    """UTF-8, without the index. Text that a spreadsheet would run gets an apostrophe in front."""
    header = io.StringIO()
    headings = _as_text(pd.Series(map(str, frame.columns), dtype="str"))
    csv.writer(header, lineterminator="\n").writerow(headings.to_pylist())
    cells = [
        pa.array(column) if pd.api.types.is_numeric_dtype(column) else _as_text(column)
        for _, column in frame.items()
    ]
    body = io.BytesIO()
    table = pa.table(cells, names=[str(at) for at in range(len(cells))])
    pyarrow.csv.write_csv(table, body, pyarrow.csv.WriteOptions(include_header=False))
    return header.getvalue().encode() + body.getvalue()


def _as_text(column: pd.Series) -> pa.Array:
    index, distinct = pd.factorize(column)
    texts = pa.array(distinct.astype("str"), pa.large_string()).cast(pa.string())
    runs = pc.and_not(pc.match_substring_regex(texts, _FORMULA), pc.match_substring_regex(texts, _NUMBER))
    texts = pc.if_else(runs, pc.binary_join_element_wise("'", texts, ""), texts)
    return pc.if_else(pc.equal(texts, ""), None, texts).take(pa.array(index, mask=index < 0))
