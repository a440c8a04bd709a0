"""Finds the bundled patient that a row holds, by how unlikely their agreement would be by chance."""

from collections.abc import Mapping
from functools import cache

import numpy as np

from cvd_core.records.cohort import load_cohort
from cvd_core.records.fields import MODEL_FIELDS, OUTCOME

KEYS = ("age", "resting_bp_mmhg", "cholesterol_mg_dl", "max_heart_rate", "st_depression_mm")
"""The fields that are the same numbers in every coding."""

_SURE_BITS = 12
"""Agreement that chance gives once in 4,096 pairs of patients."""
_CONFLICT_BITS = 8
_BOTH_BLANK_BITS = 0.1
"""Only enough to break a tie."""


@cache
def originals() -> dict[str, np.ndarray]:
    """The bundled cohort's columns, for reading only."""
    cohort = load_cohort()
    return {name: cohort[name].to_numpy(float) for name in (*MODEL_FIELDS, OUTCOME.name)}


@cache
def _frequencies(name: str) -> tuple[np.ndarray, np.ndarray]:
    """A field's distinct values, and the share of the patients who have each."""
    column = originals()[name]
    values, counts = np.unique(column[~np.isnan(column)], return_counts=True)
    return values, counts / counts.sum()


def share_of(values: np.ndarray, name: str) -> np.ndarray:
    """The share of the bundled patients who have each of `values` in the field `name`."""
    known, shares = _frequencies(name)
    at = np.searchsorted(known, values - 1e-6).clip(max=len(known) - 1)
    return np.where(np.abs(known[at] - values) < 1e-6, shares[at], 0)


def join_surely(values: Mapping[str, np.ndarray]) -> np.ndarray:
    """For each row, the one patient who agrees beyond chance and differs in nothing; else -1."""
    bits, conflicts = _evidence(values)
    bits[conflicts > 0] = 0
    best = bits.max(axis=1)
    alone = (bits == best[:, None]).sum(axis=1) == 1
    return np.where((best >= _SURE_BITS) & alone, bits.argmax(axis=1), -1)


def join_closely(values: Mapping[str, np.ndarray]) -> np.ndarray:
    """For the rows of a known copy: the likeliest patient, who may differ in a cell; else -1."""
    bits, conflicts = _evidence(values)
    bits -= _CONFLICT_BITS * conflicts
    bits[(conflicts > 0) & (bits < _SURE_BITS)] = 0
    return np.where(bits.max(axis=1) >= _SURE_BITS / 2, bits.argmax(axis=1), -1)


def agree(values: np.ndarray, original: np.ndarray, name: str) -> np.ndarray:
    """Cholesterol may have been to mmol/L and back."""
    return np.abs(values - original) <= (2.5 if name == "cholesterol_mg_dl" and _converted(values) else 1e-4)


def _converted(values: np.ndarray) -> bool:
    return bool(np.mean(values % 1 > 0) > 0.5)


def _evidence(values: Mapping[str, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """(row, patient): the bits of agreement, and the number of fields that differ, blanks aside."""
    shape = (len(next(iter(values.values()))), len(originals()["age"]))
    bits, conflicts = np.zeros(shape, np.float32), np.zeros(shape, np.int8)
    for name, column in values.items():
        original = originals()[name]
        distinct, index = np.unique(column, return_inverse=True)
        same = agree(distinct[:, None], original, name)
        surprise = -np.log2(same.sum(axis=1).clip(min=1) / np.isfinite(original).sum())
        both_blank = np.isnan(distinct)[:, None] & np.isnan(original)
        bits += (same * surprise[:, None] + _BOTH_BLANK_BITS * both_blank).astype(np.float32)[index]
        conflicts += (~same & np.isfinite(distinct)[:, None] & np.isfinite(original))[index]
    return bits, conflicts
