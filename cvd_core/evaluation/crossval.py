"""Cross-validation: a new model for each split, scored only on rows that it has not seen."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from cvd_core.evaluation.splits import Split

Progress = Callable[[float, float], None]
"""Takes the work done and the total."""


def fit_each(
    make_model: Callable[[], Any], X: pd.DataFrame | np.ndarray, y: np.ndarray, splits: Sequence[Split]
) -> Iterator[tuple[Any, np.ndarray]]:
    """For each split, the model fitted on its training rows and the probabilities of its test rows."""
    for train, test in splits:
        model = make_model().fit(X.take(train, axis=0), y[train])
        yield model, model.predict_proba(X.take(test, axis=0))[:, 1]


def out_of_fold(
    make_model: Callable[[], Any],
    X: pd.DataFrame | np.ndarray,
    y: np.ndarray,
    splits: Sequence[Split],
    progress: Progress = lambda done, total: None,
) -> np.ndarray:
    """Held-out probabilities as (repeat, row), from splits whose every repeat tests each row once."""
    held_out = []
    progress(0, len(splits))
    for _, probabilities in fit_each(make_model, X, y, splits):
        held_out.append(probabilities)
        progress(len(held_out), len(splits))
    rows = np.concatenate([test for _, test in splits]).reshape(-1, len(y))
    return np.take_along_axis(np.concatenate(held_out).reshape(rows.shape), rows.argsort(axis=1), axis=1)
