"""SCORE2 and, from age 70, SCORE2-OP (Eur Heart J 2021;42:2439-2454 and 2455-2467)."""

import numpy as np

from cvd_core.records.fields import FIELDS, MG_DL_PER_MMOL_L
from cvd_core.risk.guidelines import score
from cvd_core.risk.guidelines.score import Exclusions, Score, Values

_OLDER_FROM = 70
_CUTS_BY_AGE = np.array([[0.025, 0.075], [0.05, 0.10], [0.075, 0.15]])


def _not_for(values: Values) -> Exclusions:
    yield from score.first_event_only(values, 40, 89)
    yield (
        (values["diabetes"] == 1) & (values["age"] < _OLDER_FROM),
        "Not for patients under 70 with diabetes.",
    )


def _out_of_range(values: Values) -> Exclusions:
    non_hdl = (values["cholesterol_mg_dl"] - values["hdl_mg_dl"]) / MG_DL_PER_MMOL_L
    yield score.outside(values["resting_bp_mmhg"].round(), 100, 179, "a systolic pressure", "mmHg")
    yield score.outside(non_hdl.round(1), 3, 6.9, "a non-HDL cholesterol", "mmol/L")


def _probability(values: Values) -> np.ndarray:
    table = score.coefficients("score2")
    equations = [table[f"{model} {sex}"] for model in ("score2", "score2_op") for sex in score.SEXES]
    age, pressure, older = values["age"], values["resting_bp_mmhg"], values["age"] >= _OLDER_FROM
    hdl = values["hdl_mg_dl"] / MG_DL_PER_MMOL_L
    variables = {
        "age": np.where(older, age - 73, (age - 60) / 5),
        "sbp": np.where(older, pressure - 150, (pressure - 120) / 20),
        "tc": values["cholesterol_mg_dl"] / MG_DL_PER_MMOL_L - 6,
        "hdl": np.where(older, hdl - 1.4, (hdl - 1.3) / 0.5),
        "smoker": values["smoking"] == score.CURRENT_SMOKER,
        "diabetes": values["diabetes"],
    }
    choice = 2 * older + values["sex"].astype(int)
    uncalibrated = score.cox_risk(equations, choice, variables)
    regions = FIELDS["region"].levels
    scales = np.array(
        [[[each[f"scale{n} {region}"] for region in regions] for each in equations] for n in (1, 2)]
    )
    shift, slope = scales[:, choice, values["region"].astype(int)]
    return 1 - np.exp(-np.exp(shift + slope * np.log(-np.log1p(-uncalibrated))))


SCORE = Score(
    name="score2",
    title="SCORE2 / SCORE2-OP",
    predicts="A first infarction, stroke or cardiovascular death within 10 years",
    future=True,
    inputs=(
        "age",
        "sex",
        "resting_bp_mmhg",
        "cholesterol_mg_dl",
        "hdl_mg_dl",
        "smoking",
        "diabetes",
        "region",
    ),
    not_for=_not_for,
    out_of_range=_out_of_range,
    probability=_probability,
    bands=("low to moderate", "high", "very high"),
    cuts=lambda values: _CUTS_BY_AGE[np.digitize(values["age"], [50, _OLDER_FROM])],
)
