"""The few synthetic rows against which a prediction is explained."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from cvd_core.records.field import Field

_ROWS = 10
_SHUFFLES = 50
_ROWS_FOR_THE_MEAN = 2_000


def synthetic_background(
    table: np.ndarray, fields: Sequence[Field], predict: Callable[[pd.DataFrame], np.ndarray], seed: int
) -> np.ndarray:
    """Each column's deciles, shuffled apart from the other columns, so that no row is a patient's.

    Of several shuffles, the one whose mean prediction is nearest the cohort's is kept.
    """
    rng = np.random.default_rng(seed)
    names = [field.name for field in fields]
    deciles = np.column_stack(
        [_deciles(column, field) for column, field in zip(table.T, fields, strict=True)]
    )
    shuffles = np.stack([rng.permuted(deciles, axis=0) for _ in range(_SHUFFLES)])
    means = (
        predict(pd.DataFrame(np.vstack(list(shuffles)), columns=names)).reshape(_SHUFFLES, -1).mean(axis=1)
    )
    cohort = table[rng.permutation(len(table))[:_ROWS_FOR_THE_MEAN]]
    return shuffles[np.argmin(abs(means - predict(pd.DataFrame(cohort, columns=names)).mean()))]


def _deciles(column: np.ndarray, field: Field) -> np.ndarray:
    seen = column[~np.isnan(column)]
    if not len(seen):
        return np.full(_ROWS, np.nan)
    shares = (np.arange(_ROWS) + 0.5) / _ROWS
    return np.quantile(seen, shares, method="inverted_cdf" if field.levels else "linear")
