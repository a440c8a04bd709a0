"""One patient's assessment as plain data: all that the Patient page and the report show."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import pandas as pd

from cvd_core.figures.explanations import waterfall
from cvd_core.paths import LOCAL_OWNER
from cvd_core.records.field import Field
from cvd_core.records.fields import FIELDS
from cvd_core.risk import eligibility
from cvd_core.risk.examples import EXAMPLES
from cvd_core.risk.explain import explain
from cvd_core.risk.guidelines import GuidelineResult, guideline_results
from cvd_core.risk.next_finding import missing_findings
from cvd_core.risk.options import RiskOptions
from cvd_core.risk.population import population_for
from cvd_core.risk.reasons import Reason, driving_sentence, listed, reasons_of
from cvd_core.risk.scoring import score
from cvd_core.systems.trained import TrainedModel, load_model

Record = Mapping[str, float]


@dataclass(frozen=True)
class Assessment:
    """With a `problem` there is no probability. It is `refused` if the model is not for this patient.

    `inputs` pairs labels with values in words. `reasons` are largest first, and add up to `probability`
    less `base`. `attention` pairs labels with shares, for a model that has any.
    """

    model_title: str
    model_version: str
    outcome: str
    population: str
    inputs: tuple[tuple[str, str], ...]
    guidelines: tuple[GuidelineResult, ...]
    problem: str = ""
    refused: bool = False
    probability: float | None = None
    interval: tuple[float, float] | None = None
    base: float = math.nan
    reasons: tuple[Reason, ...] = ()
    sentence: str = ""
    warnings: tuple[str, ...] = ()
    next_finding: str = ""
    attention: tuple[tuple[str, float], ...] = ()


def assess(record: Record, options: RiskOptions, owner: str = LOCAL_OWNER) -> Assessment:
    return assess_with(load_model(options.model, owner), record, options)


def assess_with(model: TrainedModel, record: Record, options: RiskOptions) -> Assessment:
    population = population_for(model, options)
    known = FIELDS | {eligibility.record_key(model, field): field for field in model.fields}
    given = {key: record[key] for key in known if not math.isnan(record.get(key, math.nan))}
    faults = {key: fault for key, value in given.items() if (fault := impossible(known[key], value))}
    record = {key: value for key, value in given.items() if key not in faults}
    assessment = Assessment(
        model.title,
        model.version,
        model.outcome,
        population.label,
        tuple((known[key].label, known[key].show(value)) for key, value in record.items()),
        tuple(guideline_results(record) if eligibility.reads_patient_record(model) else ()),
    )
    frame = model_row(model, record)
    if refusal := _refusal(model, record):
        return replace(assessment, problem=refusal, refused=True)
    if problem := " ".join(faults.values()) or _incomplete(model, record):
        return replace(assessment, problem=problem)
    scores, attributions = score(model, frame, population), explain(model, frame, population)
    reasons = reasons_of(model.fields, attributions.data[0], attributions.values[0])
    missing = missing_findings(model, attributions.data[0], population)
    return replace(
        assessment,
        probability=float(scores.probability[0]),
        interval=None if math.isnan(scores.low[0]) else (float(scores.low[0]), float(scores.high[0])),
        base=attributions.base,
        reasons=tuple(reasons),
        sentence=driving_sentence(attributions.base, reasons),
        warnings=tuple(caution for caution, applies in scores.cautions.items() if applies[0]),
        next_finding=missing[0].sentence if missing else "",
        attention=_attention(model, frame),
    )


def probability_of(model: TrainedModel, record: Record, options: RiskOptions) -> float:
    """The bare figure, for asking "what if" of a record that has been assessed."""
    return float(population_for(model, options).adjust(model.predict(model_row(model, record)))[0])


def model_row(model: TrainedModel, record: Record) -> pd.DataFrame:
    values = [record.get(eligibility.record_key(model, field), math.nan) for field in model.fields]
    return pd.DataFrame([values], columns=[field.name for field in model.fields], dtype=float)


def impossible(field: Field, value: float, unit: str | None = None) -> str:
    """Why `field` cannot have a canonical `value`, with the numbers in `unit`; "" if it can."""
    if field.levels:
        return "" if value in range(len(field.levels)) else f"{field.label} has no level {value:g}."
    if field.low is None or field.high is None or field.low <= value <= field.high:
        return ""
    unit = unit or field.unit
    low, high, value = (number / field.units[unit] for number in (field.low, field.high, value))
    return f"{field.label} must lie between {low:.4g} and {high:.4g} {unit}, not {value:.6g}."


def warm() -> None:
    """Import and load all that the first assessment needs, by making one."""
    assessment = assess(next(iter(EXAMPLES.values())), RiskOptions())
    waterfall(assessment.base, assessment.reasons).to_json()


def _refusal(model: TrainedModel, record: Record) -> str:
    if not eligibility.has_exclusions(model):
        return ""
    return " ".join(reason for name, reason in eligibility.EXCLUSIONS.items() if record.get(name) == 1)


def _incomplete(model: TrainedModel, given: Record) -> str:
    wanted = {eligibility.record_key(model, field): field for field in model.fields}
    if absent := [field.inline_label for key, field in wanted.items() if field.required and key not in given]:
        return f"Enter {listed(absent)} to see the probability."
    return "" if given.keys() & wanted.keys() else "Enter at least one finding to see the probability."


def _attention(model: TrainedModel, frame: pd.DataFrame) -> tuple[tuple[str, float], ...]:
    if not hasattr(model.estimator, "attention"):
        return ()
    labels = {field.name: field.label for field in model.fields}
    shares = model.estimator.attention(frame).iloc[0].sort_values(ascending=False)
    return tuple((labels[name], float(share)) for name, share in shares.items())
