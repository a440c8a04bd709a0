"""Made-up patients to try the dashboard with, one for each stage of a work-up."""

from cvd_core.records.fields import FIELDS


def _record(**findings: str | float) -> dict[str, float]:
    return {
        name: float(FIELDS[name].levels.index(value) if isinstance(value, str) else value)
        for name, value in {"acute_symptoms": "no", "known_coronary_disease": "no", **findings}.items()
    }


# fmt: off
EXAMPLES = {
    "Man, 60, typical angina, history only": _record(
        age=60, sex="male", chest_pain="typical angina", smoking="past", diabetes="no", hypertension="yes",
        dyslipidaemia="no", family_history="no", exertional_dyspnoea="no",
    ),
    "Woman, 47, non-anginal pain, normal resting tests": _record(
        age=47, sex="female", chest_pain="non-anginal", resting_bp_mmhg=124, cholesterol_mg_dl=205,
        fasting_glucose_high="no", resting_ecg="normal", known_cvd="no", hdl_mg_dl=62, egfr=95, height_cm=166,
        weight_kg=64, smoking="never", diabetes="no", hypertension="no", bp_treated="no", statin="no",
        dyslipidaemia="no", family_history="yes", exertional_dyspnoea="no", race="White", region="moderate",
    ),
    "Man, 56, atypical angina, smoker, borderline exercise test": _record(
        age=56, sex="male", chest_pain="atypical angina", resting_bp_mmhg=142, cholesterol_mg_dl=238,
        fasting_glucose_high="no", resting_ecg="normal", max_heart_rate=152, exercise_angina="no",
        st_depression_mm=1.0, st_slope="flat", known_cvd="no", hdl_mg_dl=42, egfr=84, height_cm=178,
        weight_kg=88, smoking="current", diabetes="no", hypertension="yes", bp_treated="yes", statin="no",
        dyslipidaemia="yes", family_history="no", exertional_dyspnoea="no", race="Black", region="moderate",
    ),
    "Woman, 66, typical angina, diabetes, reversible perfusion defect": _record(
        age=66, sex="female", chest_pain="typical angina", resting_bp_mmhg=150, cholesterol_mg_dl=262,
        fasting_glucose_high="yes", resting_ecg="LV hypertrophy", max_heart_rate=128, exercise_angina="no",
        st_depression_mm=1.4, st_slope="flat", calcified_vessels="1", thallium="reversible defect",
        known_cvd="no", hdl_mg_dl=48, egfr=68, height_cm=161, weight_kg=76, smoking="past", diabetes="yes",
        hypertension="yes", bp_treated="yes", statin="no", dyslipidaemia="yes", family_history="no",
        exertional_dyspnoea="no", race="White", region="low",
    ),
}
# fmt: on
