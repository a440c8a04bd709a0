"""What is known about one column: its names, its unit and the values that it can hold."""

import math
import re
import unicodedata
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Literal

NO_YES = ("no", "yes")


def simplify(text: str) -> str:
    """`text` without case, accents, spaces or punctuation, so that spellings of one word compare equal."""
    try:
        return f"{float(text) + 0.0:.15g}"
    except ValueError:
        return re.sub(r"[^\w<>+]|_", "", unicodedata.normalize("NFKD", text).casefold()) or text.strip()


@dataclass(frozen=True)
class Field:
    """A number in `unit`, or a category whose value is its index in `levels`.

    `low` and `high` bound what is possible, not what is normal. `other_units` pairs a unit with the factor
    that turns it into `unit`. `level_synonyms` has one tuple of other words for each level. A category
    whose levels have no order, such as a site, is not `ordered`.
    """

    name: str
    label: str
    unit: str = ""
    low: float | None = None
    high: float | None = None
    decimals: int = 0
    levels: tuple[str, ...] = ()
    ordered: bool = True
    stage: str = ""
    required: bool = False
    zero_is_blank: bool = False
    help: str = ""
    synonyms: tuple[str, ...] = ()
    level_synonyms: tuple[tuple[str, ...], ...] = ()
    other_units: tuple[tuple[str, float], ...] = ()

    @property
    def kind(self) -> Literal["number", "category"]:
        return "category" if self.levels else "number"

    @property
    def title(self) -> str:
        """The label with its unit, as on a form or an axis."""
        return f"{self.label} ({self.unit})" if self.unit else self.label

    @property
    def inline_label(self) -> str:
        """The label as it stands inside a sentence."""
        return self.label[0].lower() + self.label[1:] if self.label[1:2].islower() else self.label

    @property
    def units(self) -> dict[str, float]:
        return {self.unit: 1.0, **dict(self.other_units)}

    def show(self, value: float | None) -> str:
        """A canonical value in clinical words: "typical angina", "145 mmHg" or "not recorded"."""
        if value is None or math.isnan(value):
            return "not recorded"
        if self.levels:
            return self.levels[int(value)]
        return f"{round(value, self.decimals) + 0.0:.10g} {self.unit}".strip()

    def code(self, word: str) -> float | None:
        """The canonical value of a level or one of its synonyms; None for any other word."""
        return self._codes.get(word, self._codes.get(simplify(word)))

    @cached_property
    def _codes(self) -> dict[str, float]:
        codes = {simplify(word): float(at) for at, words in enumerate(self.level_synonyms) for word in words}
        codes |= {simplify(level): float(at) for at, level in enumerate(self.levels)}
        return codes | {level: float(at) for at, level in enumerate(self.levels)}

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Field":
        return cls(**{key: _frozen(value) for key, value in stored.items()})


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list | tuple) else value
