"""A multinomial logistic model, kept as a small JSON file."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from cvd_core.errors import InputError
from cvd_core.files import write_whole
from cvd_core.imaging.pattern.features import FEATURES
from cvd_core.paths import asset

FORMAT_VERSION = 1
GROUPS = {
    "NOR": "Normal",
    "MINF": "Previous infarction",
    "DCM": "Dilated cardiomyopathy",
    "HCM": "Hypertrophic cardiomyopathy",
    "RV": "Abnormal right ventricle",
}
SHIPPED = asset("pattern.json")
_ARRAYS = ("weights", "intercepts", "group_means", "spreads")


@dataclass(frozen=True, eq=False)
class PatternModel:
    """Works on `features.model_inputs`. `weights` and `group_means` are (group, feature).

    `spreads` is each feature's standard deviation in training, and `summary` the cross-validated figures.
    """

    weights: np.ndarray
    intercepts: np.ndarray
    group_means: np.ndarray
    spreads: np.ndarray
    summary: dict[str, object]

    def probabilities(self, inputs: np.ndarray) -> np.ndarray:
        """(row, feature) to (row, group)."""
        scores = self.weights @ inputs.T + self.intercepts[:, None]
        odds = np.exp(scores - scores.max(axis=0))
        return (odds / odds.sum(axis=0)).T

    def strangeness(self, inputs: np.ndarray) -> float:
        """The root mean square distance from the nearest group's mean, in standard deviations."""
        return float(np.sqrt(np.square((inputs - self.group_means) / self.spreads).mean(axis=1)).min())

    def save(self, path: Path) -> None:
        header = {"version": FORMAT_VERSION, "groups": list(GROUPS), "features": list(FEATURES)}
        arrays = {name: getattr(self, name).round(6).tolist() for name in _ARRAYS}
        write_whole(path, json.dumps(header | {"summary": self.summary} | arrays, indent=1).encode() + b"\n")


@cache
def load_model(path: Path = SHIPPED) -> PatternModel:
    stored = json.loads(path.read_bytes())
    if stored["version"] > FORMAT_VERSION or stored["features"] != list(FEATURES):
        raise InputError(f"{path.name} is from another version of this software. Run `cvd train-pattern`.")
    return PatternModel(**{name: np.array(stored[name]) for name in _ARRAYS}, summary=stored["summary"])
