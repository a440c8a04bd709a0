"""Columns that say who a patient is, and nothing about their health."""

import re

import numpy as np
import pandas as pd

from cvd_core.training.cells import heading_words, is_numeric

_THING = "patient|pat|pt|subject|participant|person|case|record|study|serial|row|chart|hospital|nhs|accession"
_PATIENT_KEY = re.compile(
    rf"(.* )?(id|uid|uuid|pid|mrn|ssn|identifier)( .*)?|(.* )?({_THING}) ?(id|no|nr|num|number|code|key)"
    rf"|{_THING}|no|nr|index|unnamed \d+"
)
_CONTACT = re.compile(r"(.* )?((sur)?name|e ?mail|(tele)?phone|mobile|address|zip|(zip|post) ?code)( .*)?")
_MOST_CATEGORIES = 30
_FEWEST_FOR_A_PATTERN = 30
_SMALLEST_CODE = 1_000_000


def is_identifier(column: pd.Series) -> bool:
    """By its heading, unless it has few values as a site's code has, or by the pattern of its numbers."""
    values = column.dropna()
    many = values.nunique() > min(_MOST_CATEGORIES, len(values) / 2)
    heading = heading_words(column)
    named = _PATIENT_KEY.fullmatch(heading) or _CONTACT.fullmatch(heading)
    return heading == "id" or (many and bool(named)) or _is_serial(values)


def shared_patients(identifiers: pd.DataFrame) -> tuple[str, np.ndarray] | None:
    """If patients have several rows: the column that shows it, and a number for each row's patient."""
    keys = [name for name in identifiers if _PATIENT_KEY.fullmatch(heading_words(identifiers[name]))]
    repeating = [
        name for name in keys if _MOST_CATEGORIES < identifiers[name].nunique() < identifiers[name].count()
    ]
    if not repeating:
        return None
    name = min(repeating, key=lambda name: identifiers[name].nunique())
    codes = pd.factorize(identifiers[name])[0]
    return name, np.where(codes < 0, len(codes) + np.arange(len(codes)), codes)


def _is_serial(values: pd.Series) -> bool:
    """Distinct whole numbers that are in order, or tightly packed, or long and all of one length."""
    if not is_numeric(values) or len(values) < _FEWEST_FOR_A_PATTERN:
        return False
    if not values.is_unique or (values % 1 != 0).any():
        return False
    low, high = int(values.min()), int(values.max())
    one_length = low >= _SMALLEST_CODE and len(str(low)) == len(str(high))
    return values.is_monotonic_increasing or high - low < 2 * len(values) or one_length
