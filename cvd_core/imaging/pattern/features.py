"""The measurements that the pattern is told from. None needs the patient's height, weight or sex."""

from dataclasses import dataclass

import numpy as np

from cvd_core.imaging.measurements.measured import Measured


@dataclass(frozen=True)
class Feature:
    """`form` shows a value; a `logarithmic` one enters the model as its logarithm."""

    label: str
    form: str
    logarithmic: bool = False


FEATURES = {
    "lv_edv_ml": Feature("LV end-diastolic volume", "{:.0f} mL", logarithmic=True),
    "lv_ef_percent": Feature("LV ejection fraction", "{:.0f}%"),
    "lv_mass_g": Feature("LV mass", "{:.0f} g", logarithmic=True),
    "rv_edv_ml": Feature("RV end-diastolic volume", "{:.0f} mL", logarithmic=True),
    "rv_ef_percent": Feature("RV ejection fraction", "{:.0f}%"),
    "rv_to_lv": Feature("RV to LV volume", "{:.2f}", logarithmic=True),
    "mass_to_volume": Feature("LV mass to volume", "{:.2f} g/mL", logarithmic=True),
    "max_wall_thickness_mm": Feature("Thickest segment", "{:.1f} mm"),
    "min_es_thickness_mm": Feature("Thinnest segment in systole", "{:.1f} mm"),
    "es_unevenness_percent": Feature("Unevenness of the wall in systole", "{:.0f}%"),
    "mean_thickening_mm": Feature("Mean wall thickening", "{:.1f} mm"),
}


def features_of(measured: Measured) -> np.ndarray | None:
    """In the order of `FEATURES`; None if the study does not give them all."""
    known = {name: value for name, value in measured.values.items() if value is not None}
    walls = (
        [(s.thickness_mm, s.es_thickness_mm) for s in measured.bullseye.segments] if measured.bullseye else []
    )
    paired = np.array([pair for pair in walls if None not in pair])
    if not len(paired) or not {"lv_sv_ml", "rv_edv_ml", "rv_esv_ml"} <= known.keys():
        return None
    ed_mm, es_mm = paired.T
    known |= {
        "rv_ef_percent": known.get("rv_ef_percent", 0.0),
        "rv_to_lv": known["rv_edv_ml"] / known["lv_edv_ml"],
        "mass_to_volume": known["lv_mass_g"] / known["lv_edv_ml"],
        "min_es_thickness_mm": es_mm.min(),
        "es_unevenness_percent": 100 * es_mm.std() / es_mm.mean(),
        "mean_thickening_mm": (es_mm - ed_mm).mean(),
    }
    return np.array([known[name] for name in FEATURES])


def model_inputs(features: np.ndarray) -> np.ndarray:
    """(..., feature) values on the scale that the model is linear in."""
    logarithmic = np.array([feature.logarithmic for feature in FEATURES.values()])
    return np.log(features, out=features.astype(float), where=logarithmic)
