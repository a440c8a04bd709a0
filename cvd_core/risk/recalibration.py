"""Recalibrating a model on a site's own outcomes, and keeping the result."""

import json
from dataclasses import asdict
from pathlib import Path

import numpy as np

from cvd_core.errors import InputError
from cvd_core.files import InputFile, write_whole
from cvd_core.paths import owner_folder
from cvd_core.records.reader import Records
from cvd_core.risk.eligibility import problems
from cvd_core.risk.options import Recalibration
from cvd_core.risk.population import log_odds
from cvd_core.systems.trained import ModelCard, TrainedModel

FORMAT = 1
FEWEST_OF_EACH_OUTCOME = 10
FEWEST_FOR_A_SLOPE = 100
"""With fewer patients of either outcome a slope is mostly noise, and only the intercept is fitted."""


def recalibrate(model: TrainedModel, records: Records) -> Recalibration:
    """Regress the outcome on the model's log odds, over the distinct rows with an outcome and no problem."""
    if records.outcome is None:
        raise InputError("Recalibration needs each patient's outcome, in a column such as 'disease'.")
    if records.is_training_copy and model.shipped:
        raise InputError("These are the model's own training patients. Recalibrate on the site's own.")
    usable = (problems(records) == "") & records.outcome.notna() & ~records.frame.duplicated()
    y = records.outcome[usable].to_numpy(float)
    ill, well = int(y.sum()), int((1 - y).sum())
    if min(ill, well) < FEWEST_OF_EACH_OUTCOME:
        raise InputError(
            f"Recalibration needs at least {FEWEST_OF_EACH_OUTCOME} patients with each outcome. "
            f"Of the usable rows, {ill:,} have it and {well:,} do not."
        )
    predicted = log_odds(model.predict(records.frame[usable]))
    if np.ptp(predicted) and predicted[y == 1].mean() <= predicted[y == 0].mean():
        raise InputError(
            "The model ranks these patients the wrong way round, which recalibration cannot repair. "
            "Check that the outcome is not inverted."
        )
    intercept, slope = _regress(predicted, y, fit_slope=min(ill, well) >= FEWEST_FOR_A_SLOPE)
    return Recalibration(model.version, intercept, slope, len(y), float(y.mean()))


def describe(site: Recalibration) -> str:
    slope = (
        f"slope {site.slope:.2f}"
        if site.slope != 1
        else f"the slope stays 1, since fitting it takes {FEWEST_FOR_A_SLOPE} patients with each outcome"
    )
    return (
        f"Recalibrated on {site.patients:,} patients, {site.prevalence:.1%} of them with the outcome: "
        f"intercept {site.intercept:+.2f}, {slope}."
    )


def saved_path(model: ModelCard, owner: str) -> Path:
    return owner_folder(owner) / "recalibrations" / f"{model.version.encode().hex()}.json"


def write_recalibration(site: Recalibration, path: Path) -> None:
    write_whole(path, json.dumps({"format": FORMAT, **asdict(site)}, indent=2).encode())


def read_recalibration(path: Path) -> Recalibration:
    try:
        stored = json.loads(InputFile.read(path).data)
        if stored.pop("format") > FORMAT:
            raise InputError(f"{path.name} was written by a newer version of this program. Update it.")
        return Recalibration(**stored)
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise InputError(f"{path.name} is not a recalibration. Make one with cvd recalibrate.") from error


def _regress(predicted: np.ndarray, y: np.ndarray, fit_slope: bool) -> tuple[float, float]:
    from scipy.optimize import brentq
    from scipy.special import expit
    from sklearn.linear_model import LogisticRegression

    if not fit_slope:
        return float(brentq(lambda shift: expit(predicted + shift).mean() - y.mean(), -50, 50)), 1.0
    line = LogisticRegression(C=100, tol=1e-8).fit(predicted[:, None], y)
    return float(line.intercept_[0]), float(line.coef_[0, 0])
