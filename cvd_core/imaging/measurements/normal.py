"""Published adult ranges by sex, with papillary muscles counted as cavity.

docs/mri-measurements.md says what each was checked against. A value with no entry has no checked range.
"""

from dataclasses import dataclass

SOURCE = "Ranges from Petersen 2017: UK Biobank, white adults of 45 to 74, papillary muscles as cavity."
ADULT_YEARS = 18


@dataclass(frozen=True)
class Range:
    low: float
    high: float

    def verdict(self, value: float) -> str:
        if value < self.low:
            return "low"
        return "high" if value > self.high else ""

    def __str__(self) -> str:
        return f"{self.low:g}–{self.high:g}"


def _two_sd(mean: float, sd: float) -> Range:
    return Range(mean - 2 * sd, mean + 2 * sd)


_MEN_AND_WOMEN: dict[str, tuple[Range | None, Range | None]] = {
    "lv_edv_ml": (Range(93, 232), Range(80, 175)),
    "lv_esv_ml": (Range(34, 103), Range(25, 73)),
    "lv_sv_ml": (Range(49, 140), Range(47, 110)),
    "lv_edvi_ml_m2": (Range(52, 117), Range(50, 101)),
    "lv_esvi_ml_m2": (Range(19, 52), Range(16, 43)),
    "lv_svi_ml_m2": (Range(28, 70), Range(29, 63)),
    "lv_ef_percent": (_two_sd(58, 5), _two_sd(61, 5)),
    "lv_mass_index_g_m2": (_two_sd(53, 9), _two_sd(42, 7)),
    "rv_edv_ml": (Range(99, 260), Range(83, 192)),
    "rv_esv_ml": (Range(34, 135), Range(26, 95)),
    "rv_sv_ml": (Range(54, 140), Range(47, 107)),
    "rv_edvi_ml_m2": (Range(55, 128), Range(51, 110)),
    "rv_esvi_ml_m2": (Range(19, 67), Range(16, 55)),
    "rv_svi_ml_m2": (Range(30, 69), Range(29, 61)),
    "rv_ef_percent": (None, Range(47, 68)),
}


def normal_range(name: str, sex: str | None, age_years: float | None) -> Range | None:
    """None for a child, and where the sex is unknown."""
    if name not in _MEN_AND_WOMEN or sex is None or (age_years is not None and age_years < ADULT_YEARS):
        return None
    men, women = _MEN_AND_WOMEN[name]
    return men if sex == "male" else women
