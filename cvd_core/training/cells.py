"""Columns of any table as words, and lists of them for messages."""

import re
import unicodedata
from collections.abc import Collection, Iterable

import pandas as pd

_MOST_LISTED = 12


def is_numeric(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf"


def as_numbers_if_all_are(column: pd.Series) -> pd.Series:
    """A column can be text only because of rows that have gone, such as a row of units."""
    if column.dtype != "str":
        return column
    numbers = pd.to_numeric(column, errors="coerce")
    return numbers if (numbers.abs() < 2**53).sum() == column.count() else column


def as_words(column: pd.Series) -> pd.Series:
    """Text, with blanks kept. Cells that are the same when `folded` get their commonest spelling."""
    spellings: dict[str, str] = {}
    words = {cell: _word(cell) for cell in column.value_counts().index}
    chosen = {cell: spellings.setdefault(folded(word), word) for cell, word in words.items() if word}
    return column.map(chosen).astype("str")


def folded(word: str) -> str:
    """Without case, outer spaces or a closing full stop. Signs stay, since A+ is not A-."""
    return _word(unicodedata.normalize("NFKC", word)).casefold().removesuffix(".")


def heading_words(column: pd.Series) -> str:
    """A heading such as PatientID or patient_id as "patient id"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(column.name))
    return " ".join(re.findall(r"[^\W_]+", spaced.casefold()))


def find_word(wanted: str, words: Iterable[str]) -> str | None:
    """The one of `words` that the user means, whatever its case, and with 1.0 the same as 1."""
    matches = [word for word in words if folded(word) == folded(wanted)]
    return wanted if wanted in matches else next(iter(matches), None)


def split_choices(given: Iterable[str], words: Collection[str]) -> list[str]:
    """Lists with commas between, except where one of `words` has a comma of its own."""
    parts = (part for text in given for part in ([text] if find_word(text, words) else text.split(",")))
    return [part for part in parts if part.strip()]


def in_order(words: Iterable[str]) -> list[str]:
    """Numbers by size, then text by the alphabet."""
    words = sorted(words, key=str.casefold)
    sizes = pd.to_numeric(pd.Series(words, dtype="str"), errors="coerce")
    return [words[position] for position in sizes.sort_values(kind="stable").index]


def listed(words: Iterable[object]) -> str:
    quoted = [f'"{word}"' for word in words]
    more = f" and {len(quoted) - _MOST_LISTED:,} more" if len(quoted) > _MOST_LISTED else ""
    return ", ".join(quoted[:_MOST_LISTED]) + more


def _word(cell: object) -> str:
    text = str(cell).strip()
    try:
        return f"{float(text) + 0.0:.15g}"
    except ValueError:
        return text
