"""Columns that say who a patient is, and nothing about their health."""

import re

import numpy as np
import pandas as pd

from cvd_core.training.cells import heading_words, is_numeric

_NUMBER = "id|no|nr|num|number|code|key"
_PERSON = "patient|pat|pt|subject|participant|person|nhs"
_THING = "case|record|study|serial|row|chart|hospital|accession"
_PATIENT = re.compile(rf"id|patient|subject|participant|(.* )?(mrn|ssn|({_PERSON}) ?({_NUMBER}))")
_OTHER_KEY = re.compile(
    rf"id .*|case|record|row|no|nr|index|unnamed \d+|(.* )?(id|u?uid|pid|identifier|({_THING}) ?({_NUMBER}))"
)
_CONTACT = re.compile(r"(.* )?((sur)?name|e ?mail|(tele)?phone|mobile|address|zip|(zip|post) ?code)( .*)?")
_MOST_CATEGORIES = 30
_FEWEST_FOR_A_PATTERN = 30
_SMALLEST_CODE = 1_000_000


def is_identifier(column: pd.Series) -> bool:
    """By its heading, or by the pattern of its numbers. A site's code, with few values, is a category."""
    values, heading = column.dropna(), heading_words(column)
    if _PATIENT.fullmatch(heading):
        return True
    if is_numeric(values) and (values % 1 != 0).any():
        return False
    many = values.nunique() > min(_MOST_CATEGORIES, len(values) / 2)
    return (many and bool(_OTHER_KEY.fullmatch(heading) or _CONTACT.fullmatch(heading))) or _is_serial(values)


def shared_patients(identifiers: pd.DataFrame) -> tuple[str, np.ndarray] | None:
    """If patients have several rows: the column that shows it, and a number for each row's patient."""
    for pattern in (_PATIENT, _OTHER_KEY):
        for name, column in identifiers.items():
            if pattern.fullmatch(heading_words(column)) and 1 < column.nunique() < column.count():
                codes = pd.factorize(column)[0]
                return str(name), np.where(codes < 0, len(codes) + np.arange(len(codes)), codes)
    return None


def _is_serial(values: pd.Series) -> bool:
    """Distinct whole numbers that are in order, or tightly packed, or long and all of one length."""
    if not is_numeric(values) or len(values) < _FEWEST_FOR_A_PATTERN or not values.is_unique:
        return False
    low, high = int(values.min()), int(values.max())
    one_length = low >= _SMALLEST_CODE and len(str(low)) == len(str(high))
    return values.is_monotonic_increasing or high - low < 2 * len(values) or one_length
