"""The patient record, declared once. The form, the readers, the explanations and the docs draw on it."""

from collections.abc import Iterable
from typing import Any

from cvd_core.records.field import NO_YES, Field

STAGES = {
    "history": "History",
    "resting": "Resting tests",
    "exercise": "Exercise test",
    "imaging": "Imaging",
}
"""The stages of a work-up, in order. The other fields have the stage "exclusion" or "guideline"."""

MG_DL_PER_MMOL_L = 1 / 0.02586
"""For cholesterol."""


def _list(words: str) -> tuple[str, ...]:
    return tuple(words.split(", ")) if words else ()


def _number(
    name: str, label: str, unit: str, low: float, high: float, stage: str, synonyms: str, **rest: Any
) -> Field:
    return Field(name, label, unit, low, high, stage=stage, synonyms=_list(synonyms), **rest)


def _category(name: str, label: str, stage: str, synonyms: str, levels: dict[str, str], **rest: Any) -> Field:
    words = tuple(map(_list, levels.values()))
    return Field(
        name, label, levels=tuple(levels), level_synonyms=words, stage=stage, synonyms=_list(synonyms), **rest
    )


def _yes_no(
    name: str, label: str, stage: str, synonyms: str, help: str = "", no: str = "", yes: str = ""
) -> Field:
    words = (f"n, false, f, absent, absence, negative{no}", f"y, true, t, present, presence, positive{yes}")
    return _category(name, label, stage, synonyms, dict(zip(NO_YES, words, strict=True)), help=help)


# fmt: off
_DECLARED = (
    _number("age", "Age", "years", 18, 110, "history", "patient age, age at visit", required=True),
    _category("sex", "Sex", "history", "gender, sex at birth, patient sex",
              {"female": "f, woman, w", "male": "m, man"}, required=True),
    _category("chest_pain", "Chest pain", "history",
              "cp, chest pain type, cp type, angina type, chest, pain type, type of chest pain",
              {"none": "no, no pain, no chest pain, asymptomatic, asy",
               "non-anginal": "non-anginal pain, non-anginal chest pain, non-angina, non-cardiac, nap",
               "atypical angina": "atypical, atypical chest pain, nontypical, ata",
               "typical angina": "typical, typical chest pain, ta"},
              required=True,
              help="Typical angina is constricting discomfort behind the sternum, brought on by exertion and "
                   "eased by rest or nitrate. Two of the three make it atypical; fewer, non-anginal."),
    _number("resting_bp_mmhg", "Resting systolic pressure", "mmHg", 50, 300, "resting",
            "resting bp, trestbps, trtbps, restbp, resting bp s, resting blood pressure, sbp, "
            "systolic, systolic bp, sys bp, bp systolic, systolic pressure, systolic blood pressure, ap hi, "
            "resting sbp, resting systolic bp, resting systolic blood pressure, blood pressure, bp",
            zero_is_blank=True),
    _number("cholesterol_mg_dl", "Total cholesterol", "mg/dL", 40, 1200, "resting",
            "cholesterol, chol, tc, tot chol, total chol, serum cholesterol, serum chol, cholesterol total, "
            "cholestoral, serum cholestoral, cholesterol level",
            zero_is_blank=True, other_units=(("mmol/L", MG_DL_PER_MMOL_L), ("g/L", 100.0))),
    _yes_no("fasting_glucose_high", "Fasting glucose over 120 mg/dL", "resting",
            "fbs, fasting bs, fbs over 120, fasting blood sugar, fasting glucose, fasting blood glucose, "
            "fasting plasma glucose, high fasting glucose",
            "Over 120 mg/dL, which is 6.7 mmol/L.",
            no=", normal, <120, <120 mg/dL", yes=", high, >120, >120 mg/dL"),
    _category("resting_ecg", "Resting ECG", "resting",
              "restecg, ecg, ekg, ekg results, ecg results, resting ekg, resting electrocardiogram, "
              "resting electrocardiographic results",
              {"normal": "",
               "ST-T abnormality": "st, st-t, st-t wave abnormality, st-t abnormal, st-t changes",
               "LV hypertrophy": "lvh, left ventricular hypertrophy, hypertrophy"}),
    _number("max_heart_rate", "Peak heart rate", "beats/min", 40, 250, "exercise",
            "thalach, thalch, thalachh, max hr, hr max, peak hr, maximum heart rate, "
            "max heart rate achieved, maximum heart rate achieved, peak exercise heart rate",
            help="The highest rate reached in the exercise test."),
    _yes_no("exercise_angina", "Angina on exercise test", "exercise",
            "exang, exng, ex angina, exercise-induced angina"),
    _number("st_depression_mm", "ST depression", "mm", -5, 10, "exercise",
            "oldpeak, st dep, exercise st depression",
            decimals=1, help="At peak exercise, relative to rest. Elevation is negative."),
    _category("st_slope", "ST slope", "exercise", "slope, slp, slope of st, st segment slope, peak st slope",
              {"upsloping": "up, upslope, ascending", "flat": "horizontal",
               "downsloping": "down, downslope, descending"},
              help="At peak exercise."),
    _category("calcified_vessels", "Calcified vessels", "imaging",
              "ca, caa, number of vessels fluro, num major vessels, number of major vessels, major vessels, "
              "vessels, number of calcified vessels",
              {"0": "zero", "1": "one", "2": "two", "3": "three"},
              help="Major vessels with calcium on fluoroscopy. Not narrowed vessels."),
    _category("thallium", "Thallium scan", "imaging", "thal, thall, thallium test, perfusion scan",
              {"normal": "", "fixed defect": "fixed",
               "reversible defect": "reversible, reversable, reversable defect"}),
    _yes_no("acute_symptoms", "Acute symptoms", "exclusion",
            "acute, acute chest pain, unstable symptoms, unstable angina, acs, suspected acs",
            "Pain at rest, or new or quickly worsening pain."),
    _yes_no("known_coronary_disease", "Known coronary disease", "exclusion",
            "known cad, known chd, known coronary artery disease, prior cad, previous cad, history of cad, "
            "prior mi, previous mi",
            "Earlier infarction, revascularisation or proven stenosis."),
    _yes_no("known_cvd", "Known cardiovascular disease", "exclusion",
            "prior cvd, previous cvd, history of cvd, established cvd, known ascvd",
            "Earlier stroke, peripheral arterial disease, heart failure or other cardiovascular disease."),
    _number("hdl_mg_dl", "HDL cholesterol", "mg/dL", 5, 200, "guideline", "hdl, hdl-c, hdl chol, hdl level",
            zero_is_blank=True, other_units=(("mmol/L", MG_DL_PER_MMOL_L), ("g/L", 100.0))),
    _number("egfr", "eGFR", "mL/min/1.73 m²", 1, 200, "guideline", "gfr, estimated gfr"),
    _number("height_cm", "Height", "cm", 100, 250, "guideline", "body height",
            other_units=(("m", 100.0), ("in", 2.54))),
    _number("weight_kg", "Weight", "kg", 25, 400, "guideline", "body weight, wt",
            decimals=1, other_units=(("lb", 0.45359237),)),
    _category("smoking", "Smoking", "guideline",
              "smoking status, smoker, smoke, current smoker, tobacco, tobacco use",
              {"never": "never smoked, never smoker, non-smoker, no, n, false",
               "past": "former, former smoker, ex, ex-smoker, past smoker, previous, quit, formerly smoked",
               "current": "current smoker, smoker, smokes, yes, y, true"}),
    _yes_no("diabetes", "Diabetes", "guideline", "diabetic, dm, diabetes mellitus, diabetes status"),
    _yes_no("hypertension", "Hypertension", "guideline", "htn, hypertensive, high blood pressure"),
    _yes_no("bp_treated", "Treated for hypertension", "guideline",
            "hypertension treatment, hypertension treated, treated hypertension, bp treatment, bp meds, "
            "bp medication, on bp medication, antihypertensive, antihypertensives, treated bp, "
            "antihypertensive treatment, blood pressure treatment, blood pressure medication"),
    _yes_no("statin", "Taking a statin", "guideline", "statins, on statin, statin use, statin therapy"),
    _yes_no("dyslipidaemia", "Dyslipidaemia", "guideline", "dyslipidemia, hyperlipidaemia, hyperlipidemia"),
    _yes_no("family_history", "Family history", "guideline",
            "fh, famhist, family hx, family history of cad, family history of heart disease",
            "Early coronary disease in a first-degree relative."),
    _yes_no("exertional_dyspnoea", "Exertional dyspnoea", "guideline",
            "dyspnoea, dyspnea, exertional dyspnea, dyspnoea on exertion, dyspnea on exertion"),
    _category("race", "Race", "guideline", "ethnicity, pce race",
              {"White": "caucasian", "Black": "african american, black or african american",
               "other": "asian, hispanic, latino, south asian, east asian, american indian or alaska native, "
                        "native hawaiian or other pacific islander"},
              ordered=False, help="Used only by the Pooled Cohort Equations."),
    _category("region", "SCORE2 risk region", "guideline", "score2 region, risk region",
              {"low": "low risk", "moderate": "moderate risk", "high": "high risk",
               "very high": "very high risk"},
              help="The ESC's risk region of the patient's country."),
)

OUTCOME = _yes_no("disease", "Obstructive coronary disease", "outcome",
                  "target, num, outcome, output, label, class, diagnosis, condition, heart disease, cad, ahd",
                  "At least 50% narrowing of a coronary artery at angiography.",
                  no=", healthy, normal, no disease, <50", yes=", disease, diseased, sick, cad, >50")

GLUCOSE = _number("fasting_glucose_high", "Fasting glucose", "mg/dL", 20, 1500, "resting", "",
                  zero_is_blank=True, other_units=(("mmol/L", 18.016), ("g/L", 100.0)))
"""Stands in for the yes-or-no field where a table holds the measurement itself."""
HIGH_GLUCOSE_MG_DL = 120

IDENTIFIER = Field("id", "Identifier", synonyms=_list(
    "patient id, mrn, patient number, patient no, pid, subject id, record id, case id, study id, "
    "hospital number, nhs number, patient, subject"))
HOSPITAL = Field("hospital", "Hospital", synonyms=_list("site, centre, center, dataset"))
# fmt: on

FIELDS: dict[str, Field] = {field.name: field for field in _DECLARED}
MODEL_FIELDS: tuple[str, ...] = tuple(field.name for field in _DECLARED if field.stage in STAGES)


def are_clinical(fields: Iterable[Field]) -> bool:
    """Whether `fields` are all declared here, and not the columns of a user's own cohort."""
    return all(FIELDS.get(field.name) == field for field in fields)
