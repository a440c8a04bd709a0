"""The population that a probability holds for, and the shift of log odds that takes it there."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from cvd_core.errors import InputError
from cvd_core.records.fields import OUTCOME
from cvd_core.risk.options import OUTPATIENT_PREVALENCE, RiskOptions

if TYPE_CHECKING:
    from cvd_core.systems.trained import ModelCard


@dataclass(frozen=True)
class Population:
    """The model's log odds become `intercept + slope * log odds`. `label` reads on from "for"."""

    label: str
    intercept: float = 0.0
    slope: float = 1.0

    def adjust(self, probability: np.ndarray) -> np.ndarray:
        if (self.intercept, self.slope) == (0, 1):
            return probability
        against = 1 / _short_of_certain(probability) - 1
        return 1 / (1 + np.exp(-self.intercept) * against**self.slope)


def population_for(model: ModelCard, options: RiskOptions) -> Population:
    if site := options.recalibration:
        if site.model_version != model.version:
            raise InputError(
                f"The recalibration was made for another model than {model.title}. Make it anew."
            )
        who = f"this site, recalibrated on {site.patients:,} patients"
        return Population(_label(who, site.prevalence), site.intercept, site.slope)
    if options.prevalence is not None:
        return _shifted(model, "a local population", options.prevalence)
    if options.setting == "outpatient":
        if not is_coronary(model):
            raise InputError(
                f"The outpatient prevalence is that of coronary disease, which {model.title} was not "
                "trained on. Give a local prevalence instead."
            )
        return _shifted(model, "an outpatient clinic", OUTPATIENT_PREVALENCE)
    who = "patients referred for angiography" if is_coronary(model) else "the model's training cohort"
    return Population(_label(who, model.prevalence))


def is_coronary(model: ModelCard) -> bool:
    """Whether the model's outcome is the bundled cohort's."""
    return model.outcome == OUTCOME.label


def log_odds(probability: ArrayLike) -> np.ndarray:
    return -np.log(1 / _short_of_certain(probability) - 1)


def _short_of_certain(probability: ArrayLike) -> np.ndarray:
    return np.clip(np.asarray(probability, dtype=float), 1e-12, 1 - 1e-12)


def _shifted(model: ModelCard, who: str, prevalence: float) -> Population:
    """Bayes' rule, assuming that the findings are distributed alike among the ill, and among the well."""
    return Population(_label(who, prevalence), float(log_odds(prevalence) - log_odds(model.prevalence)))


def _label(who: str, prevalence: float) -> str:
    return f"{who} (prevalence {100 * prevalence:.3g}%)"
