"""Which model gives the probability, and which population it is to hold for."""

from __future__ import annotations

import math
from dataclasses import asdict, dataclass
from typing import Any

from cvd_core.errors import InputError

SETTINGS = ("cohort", "outpatient")

OUTPATIENT_PREVALENCE = 0.088
OUTPATIENT_SOURCE = (
    "Obstructive disease was found in 8.8% of 42,328 symptomatic patients sent for coronary CT angiography "
    "in Western Denmark (Winther et al., Eur Heart J 2021;42:1401-1411)."
)


@dataclass(frozen=True)
class Recalibration:
    """A site's correction of one model: log odds become `intercept + slope * log odds`."""

    model_version: str
    intercept: float
    slope: float
    patients: int
    prevalence: float

    def __post_init__(self) -> None:
        finite = all(map(math.isfinite, (self.intercept, self.slope, self.patients)))
        if not (finite and self.slope > 0 and 0 < self.prevalence < 1):
            raise InputError("A recalibration needs finite numbers, a positive slope and a prevalence.")


@dataclass(frozen=True)
class RiskOptions:
    """`model` is a name or a path. The population is the model's own cohort unless one of these is given:
    the outpatient `setting`, a local `prevalence` (a fraction), or a site's `recalibration`.
    """

    model: str = "default"
    setting: str = "cohort"
    prevalence: float | None = None
    recalibration: Recalibration | None = None

    def __post_init__(self) -> None:
        if self.setting not in SETTINGS:
            raise InputError(f"The setting must be {' or '.join(SETTINGS)}, not {self.setting!r}.")
        if self.prevalence is not None and not 0 < self.prevalence < 1:
            raise InputError(
                f"The prevalence must lie between 0 and 1, not {self.prevalence:g}. Give 15% as 0.15."
            )
        if (self.setting != "cohort") + (self.prevalence is not None) + (self.recalibration is not None) > 1:
            raise InputError("Give only one of a setting, a prevalence and a recalibration.")

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> RiskOptions:
        try:
            site = stored.get("recalibration")
            return cls(**{**stored, "recalibration": Recalibration(**site) if site else None})
        except (TypeError, AttributeError) as error:
            raise InputError("The stored risk options are damaged.") from error
