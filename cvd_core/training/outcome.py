"""The outcome of a cohort: a column and the values of it that count as positive."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from cvd_core.errors import InputError
from cvd_core.training.cells import as_words, find_word, folded, in_order, listed

_NEGATIVE_OF = {
    "1": "0",
    "yes": "no",
    "y": "n",
    "true": "false",
    "positive": "negative",
    "present": "absent",
    "presence": "absence",
}


@dataclass(frozen=True)
class Outcome:
    column: str
    positive: tuple[str, ...]
    negative: tuple[str, ...]

    @property
    def label(self) -> str:
        if len(self.negative) == 1 and len(self.positive) > 2:
            return f"{self.column} other than {self.negative[0]}"
        return f"{self.column} = {' or '.join(self.positive)}"

    def read(self, table: pd.DataFrame) -> pd.Series:
        """1 or 0 for each row, and NaN where the outcome is blank."""
        words = as_words(table[find_column(table, self.column)])
        codes = {folded(word): word in self.positive for word in (*self.positive, *self.negative)}
        y = words.map({word: codes.get(folded(word)) for word in words.dropna().unique()}).astype(float)
        if len(unknown := words[y.isna()].dropna().unique()):
            raise InputError(
                f'"{self.column}" holds {listed(unknown)}, which the training cohort did not. Recode to '
                f"{listed(self.positive)} for positive and {listed(self.negative)} for negative."
            )
        return y


def find_column(table: pd.DataFrame, name: str) -> str:
    if (column := find_word(name, table.columns)) is None:
        raise InputError(f'The table has no column "{name}". It has {listed(table.columns)}.')
    return column


def outcome_values(column: pd.Series) -> list[str]:
    return in_order(as_words(column).dropna().unique())


def evident_positive(values: Sequence[str]) -> list[str]:
    """The positive value of pairs such as 0 and 1, or no and yes. Nothing for any other coding."""
    folded = {value.casefold() for value in values}
    return [value for value in values if folded == {value.casefold(), _NEGATIVE_OF.get(value.casefold())}]


def choose_outcome(table: pd.DataFrame, target: str, positive: Sequence[str] | None) -> Outcome:
    column = find_column(table, target)
    values = outcome_values(table[column])
    holds = f'The outcome "{column}" holds {listed(values) or "nothing"}'
    if len(values) < 2:
        raise InputError(f"{holds}; a model needs patients with and without the outcome.")
    chosen = [_find_value(value, values, holds) for value in positive or evident_positive(values)]
    if not any(chosen):
        raise InputError(f"{holds}. Say which of these count as positive (--positive, with commas between).")
    negative = tuple(value for value in values if value not in chosen)
    if not negative:
        raise InputError(f"{holds}, and all were chosen as positive. Leave at least one as negative.")
    return Outcome(column, tuple(value for value in values if value in chosen), negative)


def _find_value(wanted: str, values: Sequence[str], holds: str) -> str | None:
    """A grade that no patient of this cohort has is harmless; an absent word is probably misspelt."""
    found = find_word(wanted, values)
    if found is None and not wanted.strip().isdecimal():
        raise InputError(f'{holds}, and not "{wanted}". Choose the positive values among these.')
    return found
