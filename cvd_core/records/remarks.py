"""Sentences about rows, gathered for all rows at once."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc


class Remarks:
    def __init__(self, n_rows: int) -> None:
        self._n_rows = n_rows
        self._parts: list[pa.Array] = []

    def add(self, sentences: Mapping[int, str], keys: np.ndarray) -> None:
        """Give each row the sentence that stands under its key, if there is one."""
        if sentences:
            place = np.zeros(max(keys.max(), max(sentences)) + 1, np.int32)
            place[list(sentences)] = np.arange(1, len(sentences) + 1)
            self._parts.append(pa.array(["", *(f" {each}" for each in sentences.values())]).take(place[keys]))

    def add_where(self, flags: np.ndarray, sentence: str) -> None:
        if flags.any():
            self.add({1: sentence}, flags.astype(np.int8))

    def add_at(self, rows: np.ndarray, sentence: str) -> None:
        if len(rows):
            self.add_where(np.isin(np.arange(self._n_rows), rows), sentence)

    def extend(self, other: "Remarks") -> None:
        self._parts += other._parts

    def series(self, numbered: bool = False) -> pd.Series:
        """Each row's sentences, or "". If `numbered`, they start with the row's number, counted from 1."""
        if not self._parts:
            return pd.Series(pa.repeat(pa.scalar("", pa.large_string()), self._n_rows), dtype="str")
        texts = pc.binary_join_element_wise(*self._parts, "") if len(self._parts) > 1 else self._parts[0]
        if numbered:
            some = pc.not_equal(texts, "")
            numbers = pc.add(pc.indices_nonzero(some), 1).cast(pa.string())
            texts = pc.replace_with_mask(
                texts, some, pc.binary_join_element_wise("Row ", numbers, ":", texts.filter(some), "")
            )
        return pd.Series(pc.ascii_ltrim(texts, " "), dtype="str")
