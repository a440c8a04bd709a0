"""A model card for any model, in the order of the TRIPOD+AI checklist. All of it is plain text."""

from dataclasses import dataclass

import pandas as pd

from cvd_core import NOTICE
from cvd_core.evaluation.tables import group_table, shown
from cvd_core.records.cohort import CREDIT
from cvd_core.records.fields import OUTCOME
from cvd_core.systems.registry import SYSTEMS
from cvd_core.systems.trained import TrainedModel
from cvd_core.training.validation import Validation

CHECKLIST = "The numbers are items of the TRIPOD+AI checklist (Collins et al., BMJ 2024;385:e078378)."
_AUTHORS = "For the cohort's authors to state:"
_BUNDLED = {
    "use": "It is diagnostic: disease now, in adults with stable symptoms and no known coronary disease. It "
    "is for clinicians and researchers, to compare with other models. Women are few in the "
    "cohort, and ethnicity and social position are not recorded.",
    "data": f"{CREDIT}. Patients referred for angiography in the 1980s, in Cleveland, Budapest, Long Beach "
    "and Switzerland. The source gives no exact dates, eligibility criteria or treatments.",
    "preparation": "Two duplicate rows were removed, and a cholesterol or pressure of 0 was read as blank. "
    "The source's names for chest pain were reversed: an inference from the data, not a published erratum.",
    "outcome": f"{OUTCOME.help} The source does not say who read the angiograms or the tests, or whether "
    "blind.",
    "open": "Public, de-identified data, so no approval was sought. There is no registration, protocol, "
    "funding or declared interest, and patients were not involved. The data and the code come with the "
    "dashboard.",
    "limits": "The cohort is decades old and sicker than today's clinics, so probabilities are too high for "
    "most outpatients unless adjusted for the setting.",
}
_OWN = {
    "use": f"{_AUTHORS} the care setting, the intended patients and users, and known inequalities.",
    "data": f"{_AUTHORS} source, dates, centres, eligibility and treatments.",
    "preparation": "",
    "outcome": f"{_AUTHORS} its definition and time horizon, who assessed it and the predictors, and "
    "whether blind.",
    "open": f"{_AUTHORS} approval and consent, funding, interests, protocol, registration, access to the "
    "data, and the involvement of patients. The code is the dashboard's.",
    "limits": "A predictor that was not known at the time of prediction makes every figure too good.",
}
_IMBALANCE = {
    "pcso-xai": "The rarer outcome is oversampled with SMOTE, in training rows only.",
    "svm": "Classes are weighted, and the margins then calibrated at the cohort's own prevalence.",
}


@dataclass(frozen=True, eq=False)
class Section:
    title: str
    items: str
    text: str
    table: pd.DataFrame | None = None


def model_card(model: TrainedModel, validation: Validation) -> list[Section]:
    about = _BUNDLED if validation.target is None else _OWN
    performance, protocol = validation.performance, validation.protocol
    auc, brier = (shown(name, performance.estimates[name]) for name in ("auc", "brier"))
    rarer = min(performance.n_positive, performance.n_rows - performance.n_positive)
    summary = (
        f'{SYSTEMS[model.system].title} for the outcome "{model.outcome}", developed and '
        "internally validated on "
        f"{performance.n_rows:,} rows ({validation.cohort}). AUC {auc}; Brier score {brier}. {NOTICE}"
    )
    size = (
        f"Every eligible row was used, with no sample size calculation: {performance.n_positive:,} of "
        f"{performance.n_rows:,} have the outcome, which is {rarer / len(model.fields):.1f} of the rarer "
        f"class for each of {len(model.fields)} candidate predictors. Each fold tests about "
        f"{1 / protocol.folds:.0%} of them."
    )
    evaluation = (
        f"Stratified {protocol}. Every step is fitted anew in each fold, and only held-out predictions are "
        "scored: discrimination, calibration and net benefit, with 95% bootstrap intervals. Test and "
        "training patients come from one cohort. The final model is fitted on all rows, and has not been "
        "updated or recalibrated."
    )
    fairness = (
        "Nothing was done to equalise the groups; performance is given for each that the table records."
    )
    output = (
        "A probability, for patients like the cohort's. Figures that need a threshold use 50%, which is a "
        f"convention and not advice. The model is the file of version {model.version}; cvd risk --model "
        "runs it."
    )
    limits = (
        f"{about['limits']} Validation is internal, and intervals do not cover a change of population. "
        "Check the units and coding of inputs, expect less from records with many blanks, and leave the "
        "decision to a clinician. The next step is validation on other patients, which the Models page "
        "takes as an upload."
    )
    by_group = group_table(performance, ("auc", "brier", "observed_to_expected"))
    return [
        Section("Summary", "1, 2", summary),
        Section("Purpose", "3, 4", about["use"]),
        Section("Data and participants", "5, 6", about["data"]),
        Section("Preparation", "7", " ".join([about["preparation"], *validation.notes]).strip()),
        Section("Outcome", "8", f"{model.outcome}. {about['outcome']}"),
        Section("Predictors and blanks", "9, 11, 20", _blanks(model), _predictors(model, validation)),
        Section("Sample size", "10, 21", size),
        Section("Method", "12, 13", _method(model)),
        Section("Evaluation", "12, 16, 24", evaluation),
        Section("Performance and fairness", "14, 20, 23", fairness, by_group),
        Section("Output and specification", "15, 22", output),
        Section("Ethics and open science", "17, 18, 19", about["open"]),
        Section("Interpretation, limits and use", "25, 26, 27", " ".join([*validation.warnings, limits])),
    ]


def card_text(title: str, sections: list[Section]) -> str:
    parts = [f"Model card: {title}", CHECKLIST]
    for section in sections:
        parts.append(f"{section.title} (TRIPOD+AI {section.items})\n{section.text}")
        if section.table is not None:
            parts.append(section.table.to_string(index=False))
    return "\n\n".join(parts) + "\n"


def _blanks(model: TrainedModel) -> str:
    if model.system == "default":
        return "A blank stands for the average over the values that are plausible given the other fields."
    return "A blank is filled with the training rows' median, or their commonest category."


def _predictors(model: TrainedModel, validation: Validation) -> pd.DataFrame:
    kept = getattr(model.estimator, "selected_", None)
    return pd.DataFrame(
        {
            "Predictor": field.title,
            "Values": ", ".join(field.levels) or "number",
            "Blank": f"{validation.blank_share[field.name]:.0%}",
            "In the final model": "yes" if kept is None or field.name in kept else "no",
        }
        for field in model.fields
    )


def _method(model: TrainedModel) -> str:
    stages = "; ".join(getattr(model.estimator, "stage_seconds_", ()))
    settings = ", ".join(
        f"{name.replace('_', ' ')} {format(value, '.3g' if isinstance(value, float) else '')}"
        for name, value in getattr(model.estimator, "settings_", {}).items()
    )
    sentences = (
        f"{SYSTEMS[model.system].title}, at {model.effort} effort.",
        stages and f"Stages: {stages}.",
        settings and f"Chosen on the training rows: {settings}.",
        _IMBALANCE.get(model.system, "The classes are neither resampled nor weighted."),
    )
    return " ".join(filter(None, sentences))
