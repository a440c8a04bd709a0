"""The ESC's 2024 risk-factor-weighted clinical likelihood (Vrints et al., Eur Heart J 2024, figure 4)."""

from functools import cache

import numpy as np

from cvd_core.paths import asset
from cvd_core.risk.guidelines.score import Exclusions, Score, Values, outside_ages

RISK_FACTORS = ("family_history", "smoking", "dyslipidaemia", "hypertension", "diabetes")
_DYSPNOEA_SCORE = 2


@cache
def _table() -> np.ndarray:
    """Percent, by (symptom score, sex, number of risk factors, decade of age)."""
    cells = np.loadtxt(asset("guidelines", "esc2024.csv"), delimiter=",", skiprows=1, usecols=range(3, 8))
    return cells.reshape(3, 2, 3, 5)


def _not_for(values: Values) -> Exclusions:
    yield values["acute_symptoms"] == 1, "Not for patients with acute symptoms."
    yield values["known_coronary_disease"] == 1, "Not for patients with known coronary disease."
    yield outside_ages(values, 30, 80)
    no_symptoms = (values["chest_pain"] == 0) & (values["exertional_dyspnoea"] != 1)
    yield no_symptoms, "Only for patients with chest pain or exertional dyspnoea."


def _probability(values: Values) -> np.ndarray:
    """Of chest pain and dyspnoea, the symptom that scores higher counts."""
    symptoms = np.maximum(values["chest_pain"], _DYSPNOEA_SCORE * (values["exertional_dyspnoea"] == 1))
    factors = sum(values[name] > 0 for name in RISK_FACTORS)
    decade = np.minimum(values["age"] // 10 - 3, 4)
    cell = np.array([symptoms - 1, values["sex"], factors // 2, decade], int)
    return _table()[tuple(cell)] / 100


SCORE = Score(
    name="esc2024",
    title="ESC 2024 clinical likelihood",
    predicts="Obstructive coronary disease now",
    future=False,
    inputs=("age", "sex", "chest_pain", *RISK_FACTORS),
    not_for=_not_for,
    out_of_range=lambda values: iter(()),
    probability=_probability,
    bands=("very low", "low", "moderate", "high", "very high"),
    cuts=lambda values: np.array([0.05, 0.15, 0.50, 0.85]),
    cut_in_lower_band=True,
)
