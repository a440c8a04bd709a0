"""The measurements in clinical words, each beside its normal range."""

from dataclasses import dataclass

from cvd_core.imaging.measurements.normal import Range, normal_range
from cvd_core.imaging.measurements.volumes import INDEXED, Values

_VENTRICLE = {
    "edv_ml": ("End-diastolic volume", "mL", 0),
    "esv_ml": ("End-systolic volume", "mL", 0),
    "sv_ml": ("Stroke volume", "mL", 0),
    "ef_percent": ("Ejection fraction", "%", 0),
    "volume_ml": ("Volume, phase unknown", "mL", 0),
    "area_cm2": ("Cavity area", "cm²", 1),
}
QUANTITIES = {
    "Left ventricle": {
        **{f"lv_{name}": words for name, words in _VENTRICLE.items()},
        "lv_mass_g": ("Mass", "g", 0),
        "myocardium_area_cm2": ("Myocardial area", "cm²", 1),
        "max_wall_thickness_mm": ("Thickest segment", "mm", 1),
        "cardiac_output_l_min": ("Cardiac output", "L/min", 1),
    },
    "Right ventricle": {f"rv_{name}": words for name, words in _VENTRICLE.items()},
}
"""By part of the heart and by name: the label, the unit and the decimals shown."""


@dataclass(frozen=True)
class Cell:
    """A value as it is shown, rounded, so that its verdict never seems to contradict its range."""

    value: float
    unit: str
    normal: Range | None

    @property
    def text(self) -> str:
        return f"{self.value} {self.unit}".replace(" %", "%")

    @property
    def verdict(self) -> str:
        """ "low", "high", or empty for a value that is in range or has none."""
        return self.normal.verdict(self.value) if self.normal else ""


@dataclass(frozen=True)
class Row:
    part: str
    name: str
    label: str
    measured: Cell
    indexed: Cell | None


def rows(values: Values, sex: str | None, age_years: float | None) -> tuple[Row, ...]:
    """One row for each value that the study supports."""

    def cell(name: str, unit: str, decimals: int) -> Cell | None:
        value = values.get(name)
        if value is None:
            return None
        return Cell(round(value, decimals or None), unit, normal_range(name, sex, age_years))

    return tuple(
        Row(part, name, label, measured, cell(INDEXED.get(name, ""), f"{unit}/m²", decimals))
        for part, quantities in QUANTITIES.items()
        for name, (label, unit, decimals) in quantities.items()
        if (measured := cell(name, unit, decimals))
    )
