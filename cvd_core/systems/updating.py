"""Letting a trained DA-ResBiGRU learn from new patients."""

from copy import deepcopy
from dataclasses import asdict, replace

import numpy as np
import pandas as pd

from cvd_core.errors import InputError
from cvd_core.systems.da_resbigru import DaResBiGru, Update
from cvd_core.systems.trained import TrainedModel, version_of
from cvd_core.training.external import own_outcome

Labelled = tuple[pd.DataFrame, np.ndarray]


def check_updatable(model: TrainedModel) -> None:
    if not isinstance(model.estimator, DaResBiGru):
        raise InputError(f"Only da-resbigru learns by updates, and this is {model.system}. Train it anew.")


def update_model(model: TrainedModel, new: Labelled, old: Labelled, name: str) -> tuple[TrainedModel, Update]:
    """A copy that has been fine-tuned, if that was kept. `old` are patients that the model was trained on.

    The model's cross-validation is left behind, since it does not describe the copy.
    """
    check_updatable(model)
    X, y = _unseen(new, old)
    estimator = deepcopy(model.estimator)
    update = estimator.update(X, y, *old)
    if not update.kept:
        return replace(model, name=name), update
    target, n_rows = own_outcome(model), model.n_rows + len(y)
    lows, highs = np.transpose(model.ranges)
    updated = replace(
        model,
        name=name,
        estimator=estimator,
        version=version_of(estimator, model.background),
        n_rows=n_rows,
        prevalence=(model.prevalence * model.n_rows + float(y.sum())) / n_rows,
        ranges=tuple(zip(np.fmin(lows, X.min()), np.fmax(highs, X.max()), strict=True)),
        summary={"updated_from": model.version, "target": target and asdict(target)},
    )
    return updated, update


def _unseen(new: Labelled, old: Labelled) -> Labelled:
    """The new rows that are not also old ones, which would stand on both sides of the validation."""
    old_keys, new_keys = (
        pd.util.hash_pandas_object(pd.DataFrame(np.column_stack([X[new[0].columns], y])), index=False)
        for X, y in (old, new)
    )
    unseen = ~new_keys.isin(old_keys).to_numpy()
    if not unseen.any():
        raise InputError("Every one of these patients is among the old ones. Give patients new to the model.")
    return new[0][unseen], new[1][unseen]
