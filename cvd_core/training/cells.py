"""Columns of any table as words, and lists of them for messages."""

from collections.abc import Collection, Iterable

import pandas as pd

_MOST_LISTED = 12


def is_numeric(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf"


def as_words(column: pd.Series) -> pd.Series:
    """Text, with blanks kept. Cells that differ only by case or outer spaces get one spelling."""
    spellings: dict[str, str] = {}
    words = {cell: _word(cell) for cell in column.value_counts().index}
    chosen = {cell: spellings.setdefault(word.casefold(), word) for cell, word in words.items() if word}
    return column.map(chosen).astype("str")


def find_word(wanted: str, words: Iterable[str]) -> str | None:
    """The one of `words` that the user means, whatever its case, and with 1.0 the same as 1."""
    matches = [word for word in words if _word(word).casefold() == _word(wanted).casefold()]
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
