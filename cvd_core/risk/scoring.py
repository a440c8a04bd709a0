"""A table of records to a table of probabilities, as `cvd risk` writes it."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from cvd_core.paths import LOCAL_OWNER
from cvd_core.risk import eligibility
from cvd_core.risk.explain import explain as explain_rows
from cvd_core.risk.guidelines import guideline_scores
from cvd_core.risk.population import Population, population_for
from cvd_core.systems.trained import TrainedModel, load_model

if TYPE_CHECKING:
    from cvd_core.evaluation.crossval import Progress
    from cvd_core.records.reader import Records
    from cvd_core.risk.options import RiskOptions

_DECIMALS = 6


class Scores(NamedTuple):
    """Per row. Only the default system has an interval; the others' is NaN."""

    probability: np.ndarray
    low: np.ndarray
    high: np.ndarray
    cautions: dict[str, np.ndarray]


def score(model: TrainedModel, frame: pd.DataFrame, population: Population) -> Scores:
    if model.system == "default":
        probability, low, high, unusual = model.estimator.estimates(frame)
    else:
        probability = model.predict(frame).astype(float)
        low = high = np.full(len(frame), np.nan)
        same_cohort = load_model("default").estimator if model.shipped else None
        unusual = same_cohort.estimates(frame).unusual if same_cohort else np.zeros(len(frame), dtype=bool)
    adjust = population.adjust
    return Scores(adjust(probability), adjust(low), adjust(high), eligibility.cautions(model, frame, unusual))


def score_records(
    records: Records,
    options: RiskOptions,
    explain: bool = False,
    owner: str = LOCAL_OWNER,
    progress: Progress = lambda done, total: None,
) -> pd.DataFrame:
    """One row out per row in, in order. A row with a `problem` has no probability."""
    model = load_model(options.model, owner)
    population = population_for(model, options)
    frame, problem = records.frame, eligibility.problems(records)
    usable = (problem == "").to_numpy()
    inputs = frame[[field.name for field in model.fields]]
    inputs = inputs if usable.all() else inputs[usable]

    def numbers(values: np.ndarray | float) -> np.ndarray:
        return _in_place(np.round(values, _DECIMALS) + 0.0, usable, np.nan)

    scores = score(model, inputs, population)
    cautions = {caution: _in_place(rows, usable, False) for caution, rows in scores.cautions.items()}
    columns = {
        "id": frame["id"],
        "probability": numbers(scores.probability),
        "probability_low": numbers(scores.low),
        "probability_high": numbers(scores.high),
        "population": pd.Categorical.from_codes(np.zeros(len(frame), np.int8), [population.label]),
        **(_guidelines(records) if eligibility.reads_patient_record(model) else {}),
        "warning": eligibility.with_sentences(records.warning, cautions),
        "problem": problem,
    }
    if explain:
        attributions = explain_rows(model, inputs, population, progress)
        columns["shap_base"] = numbers(attributions.base)
        for field, values in zip(model.fields, attributions.values.T, strict=True):
            columns[f"shap_{field.name}{'_' * (field.name == 'base')}"] = numbers(values)
    return pd.DataFrame(columns, index=frame.index, copy=False)


def _guidelines(records: Records) -> dict[str, pd.Series]:
    """A row that could not be read gets no score either."""
    scores, readable = guideline_scores(records.frame).round(_DECIMALS), records.problem == ""
    return dict((scores if readable.all() else scores.where(readable, axis=0)).items())


def _in_place(values: np.ndarray, rows: np.ndarray, elsewhere: float) -> np.ndarray:
    if rows.all():
        return np.broadcast_to(values, len(rows)).copy()
    whole = np.full(len(rows), elsewhere)
    whole[rows] = values
    return whole
