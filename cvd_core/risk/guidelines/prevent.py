"""The AHA's PREVENT equations, base model (Khan et al., Circulation 2024;149:430-449)."""

import numpy as np

from cvd_core.records.fields import MG_DL_PER_MMOL_L
from cvd_core.risk.guidelines import score
from cvd_core.risk.guidelines.score import Exclusions, Score, Values

OUTCOMES = {
    "total_cvd": "Cardiovascular disease",
    "ascvd": "Atherosclerotic disease",
    "heart_failure": "Heart failure",
    "chd": "Coronary heart disease",
    "stroke": "Stroke",
}
_OLDEST_FOR_THIRTY_YEARS = 59


def risk(values: Values, outcome: str = "total_cvd", years: int = 10) -> np.ndarray:
    """Heart failure is NaN without height and weight, and a 30-year risk is NaN from age 60."""
    equations = [score.coefficients("prevent")[f"{outcome} {years} {sex}"] for sex in score.SEXES]
    log_odds = score.linear_predictor(equations, values["sex"].astype(int), _variables(values))
    too_old = (years == 30) & (values["age"] >= _OLDEST_FOR_THIRTY_YEARS + 1)
    return np.where(too_old, np.nan, 1 / (1 + np.exp(-log_odds)))


def _variables(values: Values) -> Values:
    total, hdl = values["cholesterol_mg_dl"] / MG_DL_PER_MMOL_L, values["hdl_mg_dl"] / MG_DL_PER_MMOL_L
    pressure, egfr, bmi = values["resting_bp_mmhg"], values["egfr"], _bmi(values)
    return {
        "age": (values["age"] - 55) / 10,
        "non_hdl": total - hdl - 3.5,
        "hdl": (hdl - 1.3) / 0.3,
        "sbp_low": (np.minimum(pressure, 110) - 110) / 20,
        "sbp_high": (np.maximum(pressure, 110) - 130) / 20,
        "bmi_low": (np.minimum(bmi, 30) - 25) / 5,
        "bmi_high": (np.maximum(bmi, 30) - 30) / 5,
        "egfr_low": (60 - np.minimum(egfr, 60)) / 15,
        "egfr_high": (90 - np.maximum(egfr, 60)) / 15,
        "smoker": values["smoking"] == score.CURRENT_SMOKER,
        **{name: values[name] for name in ("diabetes", "bp_treated", "statin")},
    }


def _bmi(values: Values) -> np.ndarray:
    return values["weight_kg"] / (values["height_cm"] / 100) ** 2


def _out_of_range(values: Values) -> Exclusions:
    yield from score.american_ranges(values)
    yield score.outside(values["egfr"], 15, 140, "an eGFR", "mL/min/1.73 m²")
    yield score.outside(_bmi(values).round(1), 18.5, 39.9, "a body mass index", "kg/m²")


def _details(values: Values) -> dict[str, np.ndarray]:
    return {
        f"{label}, {years} years": risk(values, outcome, years)
        for years in (10, 30)
        for outcome, label in OUTCOMES.items()
        if (outcome, years) != ("total_cvd", 10)
    }


SCORE = Score(
    name="prevent",
    title="PREVENT",
    predicts="A first cardiovascular event, heart failure included, within 10 years",
    future=True,
    inputs=(
        *("age", "sex", "resting_bp_mmhg", "cholesterol_mg_dl", "hdl_mg_dl", "egfr"),
        *("smoking", "diabetes", "bp_treated", "statin"),
    ),
    not_for=lambda values: score.first_event_only(values, 30, 79),
    out_of_range=_out_of_range,
    probability=risk,
    bands=score.TEN_YEAR_BANDS,
    cuts=lambda values: np.array(score.TEN_YEAR_CUTS),
    details=_details,
)
