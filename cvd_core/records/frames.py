"""The canonical frame: a text column `id` and one float64 column per field, NaN for a blank."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from cvd_core.records.field import Field
from cvd_core.records.fields import FIELDS


def frame_of(records: Iterable[Mapping[str, float]]) -> pd.DataFrame:
    """The canonical frame of some records, numbered from 1."""
    frame = pd.DataFrame(list(records), columns=list(FIELDS), dtype=float)
    frame.insert(0, "id", (frame.index + 1).astype("str"))
    return frame


def record_at(frame: pd.DataFrame, position: int) -> dict[str, float]:
    """One row of a canonical frame as a record, without its blanks."""
    row = frame.iloc[position]
    return {name: float(row[name]) for name in FIELDS if name in row and pd.notna(row[name])}


def in_words(frame: pd.DataFrame, fields: Iterable[Field] = FIELDS.values()) -> pd.DataFrame:
    """A copy of `frame` with each category as its word. Numbers and other columns stay as they are."""
    words = {
        field.name: pd.Categorical.from_codes(
            np.nan_to_num(frame[field.name].to_numpy(), nan=-1).astype(int), field.levels, ordered=True
        )
        for field in fields
        if field.levels and field.name in frame
    }
    return frame.assign(**words)
