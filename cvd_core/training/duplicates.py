"""Rows that repeat a patient, and would put the same patient on both sides of a split."""

import numpy as np
import pandas as pd

_MOST_BY_CHANCE = 0.02


def find_duplicates(X: pd.DataFrame, y: pd.Series, identifiers: pd.DataFrame) -> tuple[pd.Series, str]:
    """Which rows repeat an earlier one in every predictor and the outcome, and a sentence that says so.

    With a few coarse columns, different patients are often alike, and removing them would distort every
    rate. Shuffling each column shows how often that happens by chance; if often, identifiers decide.
    """
    rows = np.column_stack([X, y])
    repeats = pd.DataFrame(rows, index=X.index).duplicated()
    if not repeats.any():
        return repeats, ""
    by_chance = pd.DataFrame(np.random.default_rng(0).permuted(rows, axis=0)).duplicated().mean()
    if by_chance <= _MOST_BY_CHANCE:
        aside = "" if identifiers.empty else ", identifiers aside"
        return repeats, f"Duplicate rows removed: {repeats.sum():,} (alike in every value{aside})."
    named = identifiers.notna().any(axis=1)
    same_patient = pd.concat([X, y, identifiers], axis=1, ignore_index=True).duplicated() & named
    return same_patient, (
        f"The predictors are so coarse that {by_chance:.0%} of rows would repeat by chance, so rows are "
        f"duplicates only if an identifier repeats too. Duplicate rows removed: {same_patient.sum():,}."
    )
