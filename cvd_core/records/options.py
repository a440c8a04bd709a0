"""What a user can say about a table: which column is which field, its unit, and what its numbers mean."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from cvd_core.errors import InputError
from cvd_core.records.field import Field
from cvd_core.records.fields import FIELDS

_UCI = {
    "sex": {"0": "female", "1": "male"},
    "chest_pain": {"1": "none", "2": "non-anginal", "3": "atypical angina", "4": "typical angina"},
    "resting_ecg": {"0": "normal", "1": "ST-T abnormality", "2": "LV hypertrophy"},
    "st_slope": {"1": "upsloping", "2": "flat", "3": "downsloping"},
    "thallium": {"3": "normal", "6": "fixed defect", "7": "reversible defect"},
}
_DOCUMENTED_PAIN = {"1": "typical angina", "2": "atypical angina", "3": "non-anginal", "4": "none"}

CODINGS: dict[str, dict[str, dict[str, str]]] = {
    "uci": _UCI,
    "uci-documented": {**_UCI, "chest_pain": _DOCUMENTED_PAIN},
    "ordinal": {name: {str(at): level for at, level in enumerate(f.levels)} for name, f in FIELDS.items()},
}
"""Named sets of category numbers: for each field, the level that each number stands for."""

CODING_TITLES = {
    "uci": "UCI's numbers as its data use them (chest pain 4 is typical angina)",
    "uci-documented": "UCI's numbers as its documentation names them (chest pain 1 is typical angina)",
    "ordinal": "Numbers from 0, rising with severity (chest pain 3 is typical angina)",
}
BLANK = "blank"
"""The meaning of a code that stands for no value."""


@dataclass(frozen=True)
class ReadOptions:
    """Each mapping is keyed by a column's heading.

    `columns` gives a field's name, or None to ignore the column. `codes` gives the level of each code.
    `coding` names one of `CODINGS`, for the columns of bare numbers that `codes` leaves out.
    """

    columns: Mapping[str, str | None] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    codes: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    coding: str | None = None

    def __post_init__(self) -> None:
        if self.coding is not None and self.coding not in CODINGS:
            raise InputError(
                f'There is no coding "{self.coding}". Give one of {", ".join(CODINGS)}, '
                'or the codes of one column, as in "sex:1=male,2=female".'
            )

    @classmethod
    def from_arguments(
        cls,
        columns: Sequence[str] | None = None,
        units: Sequence[str] | None = None,
        codes: Sequence[str] | None = None,
    ) -> "ReadOptions":
        """From "HEADING=FIELD", "HEADING=UNIT", and a coding's name or "HEADING:1=male,2=female"."""
        listed = [each.rpartition(":") for each in codes or () if ":" in each]
        named = {each for each in codes or () if ":" not in each}
        if len(named) > 1:
            raise InputError(f"Give one coding, not {' and '.join(sorted(named))}.")
        return cls(
            {heading: name or None for heading, name in _pairs(columns or (), "HEADING=FIELD").items()},
            _pairs(units or (), "HEADING=UNIT"),
            {heading.strip(): _pairs(pairs.split(","), "NUMBER=MEANING") for heading, _, pairs in listed},
            named.pop() if named else None,
        )

    def named_codes(self, of: Field) -> Mapping[str, str]:
        return CODINGS[self.coding].get(of.name, {}) if self.coding and FIELDS.get(of.name) is of else {}


def _pairs(arguments: Sequence[str], form: str) -> dict[str, str]:
    for argument in arguments:
        if "=" not in argument:
            raise InputError(f'"{argument}" is not of the form {form}.')
    return {left.strip(): right.strip() for left, _, right in (each.rpartition("=") for each in arguments)}
