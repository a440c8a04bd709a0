"""What the guideline scores share: who a score is for, its bands, and its published coefficients."""

import csv
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np

from cvd_core.paths import asset

Values = Mapping[str, np.ndarray]
"""Canonical values by field name, one for each patient."""
Exclusions = Iterator[tuple[np.ndarray, str]]
"""Who is left out, and why. Where several hold, the first is given."""

SEXES = ("female", "male")
CURRENT_SMOKER = 2
TEN_YEAR_BANDS = ("low", "borderline", "intermediate", "high")
TEN_YEAR_CUTS = (0.05, 0.075, 0.20)


@dataclass(frozen=True)
class Score:
    """`probability` sees only patients who have all `inputs` and whom no exclusion leaves out.

    `cuts` gives the probabilities between the `bands`, as (cut,) or (patient, cut). A probability on a cut is
    in the band above it, unless `cut_in_lower_band`. `details` gives further probabilities, by label.
    """

    name: str
    title: str
    predicts: str
    future: bool
    inputs: tuple[str, ...]
    not_for: Callable[[Values], Exclusions]
    out_of_range: Callable[[Values], Exclusions]
    probability: Callable[[Values], np.ndarray]
    bands: tuple[str, ...]
    cuts: Callable[[Values], np.ndarray]
    cut_in_lower_band: bool = False
    details: Callable[[Values], dict[str, np.ndarray]] = lambda values: {}


def first_event_only(values: Values, youngest: int, oldest: int) -> Exclusions:
    known = (values["known_coronary_disease"] == 1) | (values["known_cvd"] == 1)
    yield known, "Not for patients with known cardiovascular disease."
    yield outside_ages(values, youngest, oldest)


def outside_ages(values: Values, youngest: int, oldest: int) -> tuple[np.ndarray, str]:
    return (values["age"] < youngest) | (
        values["age"] >= oldest + 1
    ), f"Only for ages {youngest} to {oldest}."


def outside(numbers: np.ndarray, low: float, high: float, what: str, unit: str) -> tuple[np.ndarray, str]:
    return (numbers < low) | (numbers > high), f"Only for {what} of {low:g} to {high:g} {unit}."


def american_ranges(values: Values) -> Exclusions:
    yield outside(values["cholesterol_mg_dl"], 130, 320, "a total cholesterol", "mg/dL")
    yield outside(values["hdl_mg_dl"], 20, 100, "an HDL cholesterol", "mg/dL")
    yield outside(values["resting_bp_mmhg"], 90, 200, "a systolic pressure", "mmHg")


@cache
def coefficients(family: str) -> dict[str, dict[str, float]]:
    """By equation, then by term. A term "a*b" is the product of two variables."""
    with asset("guidelines", f"{family}.csv").open(encoding="utf-8", newline="") as file:
        (_, *equations), *rows = csv.reader(file)
    return {
        equation: {row[0]: float(row[at]) for row in rows if row[at]}
        for at, equation in enumerate(equations, 1)
    }


def chosen(equations: list[dict[str, float]], choice: np.ndarray, term: str) -> np.ndarray:
    """For each patient, the coefficient of `term` in the equation that `choice` numbers."""
    return np.array([equation.get(term, 0.0) for equation in equations])[choice]


def linear_predictor(equations: list[dict[str, float]], choice: np.ndarray, variables: Values) -> np.ndarray:
    total = chosen(equations, choice, "intercept") - chosen(equations, choice, "mean")
    for term in dict.fromkeys(term for equation in equations for term in equation):
        if term not in ("intercept", "mean", "baseline_survival") and not term.startswith("scale"):
            total += chosen(equations, choice, term) * math.prod(variables[name] for name in term.split("*"))
    return total


def cox_risk(equations: list[dict[str, float]], choice: np.ndarray, variables: Values) -> np.ndarray:
    hazard_ratio = np.exp(linear_predictor(equations, choice, variables))
    return 1 - chosen(equations, choice, "baseline_survival") ** hazard_ratio
