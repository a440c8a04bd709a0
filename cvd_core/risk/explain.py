"""SHAP values of the displayed probability, one per field, for any model."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from cvd_core.risk import shapley
from cvd_core.risk.population import Population

if TYPE_CHECKING:
    import pandas as pd

    from cvd_core.evaluation.crossval import Progress
    from cvd_core.records.field import Field
    from cvd_core.systems.trained import TrainedModel

MOST_FIELDS_FOR_EXACT = 14
_COALITIONS_WITH_BLANKS = 1024
_COALITIONS_WITH_BACKGROUND = 254
_ROWS_AT_ONCE = 16


@dataclass(frozen=True, eq=False)
class Attributions:
    """`values` and `data` are (row, field). A row's values add up to its probability less `base`."""

    fields: tuple[Field, ...]
    base: float
    values: np.ndarray
    data: np.ndarray

    @property
    def probabilities(self) -> np.ndarray:
        return self.base + self.values.sum(axis=1)


def explain(
    model: TrainedModel,
    frame: pd.DataFrame,
    population: Population | None = None,
    progress: Progress = lambda done, total: None,
) -> Attributions:
    """The default model treats a field that is left out as a blank, so a blank field's value is 0.

    Other models put the values of their background rows in its place.
    """
    adjust = (population or Population("")).adjust
    data = frame[[field.name for field in model.fields]].to_numpy(float)
    if model.system == "default":
        base, values = _against_blanks(model, data, adjust, progress)
    else:
        base, values = shapley_values(
            lambda rows: adjust(model.estimator.predict_proba(rows)[:, 1]),
            data,
            model.background.to_numpy(float),
            progress,
        )
    return Attributions(model.fields, base, values, data)


def shapley_values(
    predict: Callable[[np.ndarray], np.ndarray],
    rows: np.ndarray,
    background: np.ndarray,
    progress: Progress = lambda done, total: None,
) -> tuple[float, np.ndarray]:
    """The base value and the SHAP values (row, column) of `predict`, which gives one number per row."""

    def game(row: np.ndarray) -> shapley.Games:
        def values(masks: np.ndarray) -> np.ndarray:
            mixed = np.where(masks[:, None] == 1, row, background).reshape(-1, len(row))
            return predict(mixed).reshape(len(masks), -1).mean(axis=1, keepdims=True, dtype=float)

        return values

    values = np.empty(rows.shape)
    for done, row in enumerate(rows):
        values[done] = shapley.sampled(game(row), len(row), _COALITIONS_WITH_BACKGROUND, len(rows))
        progress(done + 1, len(rows))
    return float(predict(background).mean(dtype=float)), values


def _against_blanks(
    model: TrainedModel, data: np.ndarray, adjust: Callable[[np.ndarray], np.ndarray], progress: Progress
) -> tuple[float, np.ndarray]:
    """A row's players are its fields that are present. Rows with equally many are solved together."""

    def solve(rows: np.ndarray, players: np.ndarray, batch: int) -> np.ndarray:
        game = model.estimator.subsets(data[rows], players)
        if players.shape[1] <= MOST_FIELDS_FOR_EXACT:
            return shapley.exact(adjust(game.all()))
        size = players.shape[1]
        return shapley.sampled(lambda masks: adjust(game.some(masks)), size, _COALITIONS_WITH_BLANKS, batch)

    present, values, done = ~np.isnan(data), np.zeros(data.shape), 0
    counts = present.sum(axis=1)
    for count in np.unique(counts[counts > 0]).tolist():
        batch = np.flatnonzero(counts == count)
        for rows in np.split(batch, range(_ROWS_AT_ONCE, len(batch), _ROWS_AT_ONCE)):
            players = np.nonzero(present[rows])[1].reshape(len(rows), count)
            values[rows[:, None], players] = solve(rows, players, len(batch))
            progress(done := done + len(rows), len(data))
    nothing_known = np.full((1, data.shape[1]), np.nan)
    return float(adjust(model.estimator.predict_proba(nothing_known)[:, 1])[0]), values
