"""Matches a column's heading to a field, and reads the unit that the heading names."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from cvd_core.records.field import Field, simplify
from cvd_core.records.fields import FIELDS, GLUCOSE, HOSPITAL, IDENTIFIER, OUTCOME

CLINICAL_COLUMNS = (IDENTIFIER, *FIELDS.values(), OUTCOME, HOSPITAL)
"""Everything that a column of patient records can be read as."""

_UNIT_SPELLINGS = {
    "years": ("year", "yrs", "yr", "y", "a"),
    "mmol/L": ("mmol", "mmol per l"),
    "mg/dL": ("mg per dl", "mg/100ml"),
    "beats/min": ("bpm", "/min", "1/min", "beats/minute", "beats per minute"),
    "mL/min/1.73 m²": ("ml/min/1.73", "ml/min"),
    "m": ("metres", "meters"),
    "in": ("inch", "inches", "[in_i]"),
    "lb": ("lbs", "pounds", "[lb_av]"),
}
_REMARK = re.compile(r"[(\[].*[)\]]")


def measured(field: Field) -> Field:
    """The field that says which numbers and units a column of `field` can hold."""
    return GLUCOSE if field is FIELDS[GLUCOSE.name] else field


def unit_spellings(field: Field) -> dict[str, str]:
    """The units of `field`, by each simplified spelling."""
    units = filter(None, measured(field).units)
    return {simplify(word): unit for unit in units for word in (unit, *_UNIT_SPELLINGS.get(unit, ()))}


def is_unit(text: str) -> bool:
    """A single letter is more often a code than a unit."""
    return len(text) > 1 and any(simplify(text) in unit_spellings(field) for field in FIELDS.values())


@dataclass(frozen=True)
class Match:
    """A lower `rank` is a closer match: 0 is the field's own name."""

    field: Field
    unit: str
    rank: int


class Vocabulary:
    """Every heading that names one of `fields`, with or without a unit."""

    def __init__(self, fields: Iterable[Field]) -> None:
        self._exact: dict[str, Match] = {}
        self._simple: dict[str, Match] = {}
        for field in fields:
            spellings = unit_spellings(field)
            for rank, word in reversed(
                list(enumerate(map(simplify, (field.name, field.label, *field.synonyms))))
            ):
                self._simple[word] = Match(field, "", rank)
                for spelling, unit in spellings.items():
                    self._simple[word + spelling] = self._simple[f"{word}in{spelling}"] = Match(
                        field, unit, rank
                    )
            self._exact[field.name] = self._simple[simplify(field.name)] = Match(field, field.unit, 0)

    def match(self, heading: str) -> Match | None:
        """A remark in brackets is ignored only for a category: "Pressure (diastolic)" is another field."""
        if heading in self._exact:
            return self._exact[heading]
        heading = re.sub(r" #\d+$", "", heading)
        for words in (heading, heading.rpartition(".")[2]):
            if match := self._simple.get(simplify(words)):
                return match
        match = self._simple.get(simplify(_REMARK.sub("", heading)))
        return match if match and match.field.levels else None


CLINICAL_VOCABULARY = Vocabulary(CLINICAL_COLUMNS)
