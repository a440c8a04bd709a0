"""A table to fill in, with every column that the reader knows."""

from collections.abc import Sequence

from cvd_core.records.field import Field
from cvd_core.records.fields import FIELDS, are_clinical

_EXAMPLE = {
    "age": 58, "sex": "female", "chest_pain": "atypical angina", "resting_bp_mmhg": 136,
    "cholesterol_mg_dl": 224, "fasting_glucose_high": "no", "resting_ecg": "normal", "max_heart_rate": 151,
    "exercise_angina": "no", "st_depression_mm": 0.8, "st_slope": "flat", "calcified_vessels": "0",
    "thallium": "normal", "acute_symptoms": "no", "known_coronary_disease": "no", "known_cvd": "no",
    "hdl_mg_dl": 54, "egfr": 84, "height_cm": 165, "weight_kg": 71, "smoking": "past", "diabetes": "no",
    "hypertension": "yes", "bp_treated": "yes", "statin": "no", "dyslipidaemia": "no", "family_history": "no",
    "exertional_dyspnoea": "no", "race": "White", "region": "moderate",
}  # fmt: skip


def template_csv(fields: Sequence[Field] | None = None) -> bytes:
    """The header, and one made-up row that shows how values are written; for a user's `fields`, no row."""
    import pandas as pd

    from cvd_core.records.spreadsheet import to_csv

    if fields and not are_clinical(fields):
        return to_csv(pd.DataFrame(columns=list(dict.fromkeys(["id", *(field.name for field in fields)]))))
    return to_csv(pd.DataFrame([{"id": "example", **{name: _EXAMPLE[name] for name in FIELDS}}]))
