"""Applies the scores to a canonical frame, or to one record."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cvd_core.records.fields import FIELDS
from cvd_core.risk.guidelines import esc2024, pooled_cohort, prevent, score2
from cvd_core.risk.guidelines.score import Score, Values

SCORES: dict[str, Score] = {
    module.SCORE.name: module.SCORE for module in (esc2024, prevent, pooled_cohort, score2)
}


@dataclass(frozen=True)
class GuidelineResult:
    """One score for one patient. Without a `probability`, `reason` says why; `bands` states the cut-offs."""

    name: str
    title: str
    predicts: str
    future: bool
    probability: float | None
    band: str
    bands: str
    reason: str
    details: dict[str, float]


def guideline_scores(frame: pd.DataFrame) -> pd.DataFrame:
    """For each score `<name>` (0 to 1), `<name>_band` and `<name>_reason`; NaN or "" where there is none."""
    blank = np.broadcast_to(np.nan, len(frame))
    values = {name: frame[name].to_numpy(float) if name in frame else blank for name in FIELDS}
    columns = {}
    for name, score in SCORES.items():
        columns[name], columns[f"{name}_band"], columns[f"{name}_reason"] = _apply(score, values)
    return pd.DataFrame(columns, index=frame.index, copy=False)


def guideline_results(record: Mapping[str, float]) -> list[GuidelineResult]:
    values = {name: np.array([record.get(name, np.nan)], float) for name in FIELDS}
    return [_result(score, values) for score in SCORES.values()]


def _result(score: Score, values: Values) -> GuidelineResult:
    (probability,), (band,), (reason,) = _apply(score, values)
    details = {} if reason else score.details(values)
    return GuidelineResult(
        score.name,
        score.title,
        score.predicts,
        score.future,
        None if reason else float(probability),
        band,
        "" if reason else _cut_offs(score, score.cuts(values).ravel()),
        reason,
        {label: float(value) for label, (value,) in details.items() if not np.isnan(value)},
    )


def _cut_offs(score: Score, cuts: np.ndarray) -> str:
    below, above = ("up to", "over") if score.cut_in_lower_band else ("under", "from")
    parts = [f"{band} {below} {100 * cut:g}%" for band, cut in zip(score.bands, cuts, strict=False)]
    return ", ".join([*parts, f"{score.bands[-1]} {above} {100 * cuts[-1]:g}%"])


def _apply(score: Score, values: Values) -> tuple[np.ndarray, pd.Categorical, pd.Categorical]:
    reason = _reasons(score, values)
    rows = np.flatnonzero(reason.codes == 0)
    probability, band = np.full(len(reason), np.nan), np.zeros(len(reason), np.int8)
    if len(rows):
        eligible = values if len(rows) == len(reason) else {name: each[rows] for name, each in values.items()}
        probability[rows] = found = score.probability(eligible)
        past = np.greater if score.cut_in_lower_band else np.greater_equal
        band[rows] = 1 + past(found[:, None], score.cuts(eligible)).sum(axis=1)
    return probability, pd.Categorical.from_codes(band, ["", *score.bands], validate=False), reason


def _reasons(score: Score, values: Values) -> pd.Categorical:
    """Whom the score is not for comes first, then what is missing, then what is out of range."""
    pattern = np.zeros(len(values["age"]), np.uint16)
    for bit, name in enumerate(score.inputs):
        pattern |= np.isnan(values[name]) * np.uint16(1 << bit)
    patterns = np.union1d(np.flatnonzero(np.bincount(pattern)), 0)
    reasons = ["", *(_needs(score, each) for each in patterns[1:].tolist())]
    place = np.zeros(patterns[-1] + 1, np.int16)
    place[patterns] = np.arange(len(patterns))
    codes = place[pattern]
    for excluded, reason in reversed(list(score.not_for(values))):
        codes[excluded] = len(reasons)
        reasons.append(reason)
    for excluded, reason in score.out_of_range(values) if not codes.all() else ():
        codes[excluded & (codes == 0)] = len(reasons)
        reasons.append(reason)
    return pd.Categorical.from_codes(codes, reasons, validate=False)


def _needs(score: Score, pattern: int) -> str:
    missing = [FIELDS[name].inline_label for bit, name in enumerate(score.inputs) if pattern >> bit & 1]
    return f"Needs: {', '.join(missing)}."
