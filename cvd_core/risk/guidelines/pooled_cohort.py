"""The Pooled Cohort Equations (Goff et al., Circulation 2014;129(25 Suppl 2):S49-73)."""

import numpy as np

from cvd_core.records.fields import FIELDS
from cvd_core.risk.guidelines import score
from cvd_core.risk.guidelines.score import Score, Values


def _probability(values: Values) -> np.ndarray:
    """Anyone who is not Black gets the equations for White patients."""
    table = score.coefficients("pooled_cohort")
    equations = [table[f"{race} {sex}"] for race in ("white", "black") for sex in score.SEXES]
    choice = 2 * (values["race"] == FIELDS["race"].code("Black")) + values["sex"].astype(int)
    variables = {
        "ln_age": np.log(values["age"]),
        "ln_tc": np.log(values["cholesterol_mg_dl"]),
        "ln_hdl": np.log(values["hdl_mg_dl"]),
        "ln_sbp": np.log(values["resting_bp_mmhg"]),
        "treated": values["bp_treated"],
        "untreated": 1 - values["bp_treated"],
        "smoker": values["smoking"] == score.CURRENT_SMOKER,
        "diabetes": values["diabetes"],
    }
    return score.cox_risk(equations, choice, variables)


SCORE = Score(
    name="pooled_cohort",
    title="Pooled Cohort Equations",
    predicts="A first infarction, stroke or coronary death within 10 years",
    future=True,
    inputs=(
        *("age", "sex", "resting_bp_mmhg", "cholesterol_mg_dl", "hdl_mg_dl"),
        *("smoking", "diabetes", "bp_treated", "race"),
    ),
    not_for=lambda values: score.first_event_only(values, 40, 79),
    out_of_range=score.american_ranges,
    probability=_probability,
    bands=score.TEN_YEAR_BANDS,
    cuts=lambda values: np.array(score.TEN_YEAR_CUTS),
)
