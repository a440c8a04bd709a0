"""Everything that the page, the report and `measurements.json` say of one reading, as plain data."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

from cvd_core.case import Case
from cvd_core.errors import InputError
from cvd_core.imaging.checks import Flag, quality_flags
from cvd_core.imaging.edits import describe
from cvd_core.imaging.measurements import table, volumes
from cvd_core.imaging.measurements.bullseye import Bullseye
from cvd_core.imaging.measurements.heart import Heart
from cvd_core.imaging.measurements.measured import measure
from cvd_core.imaging.pattern.verdict import Pattern, pattern_of, withheld
from cvd_core.imaging.reading import Reading
from cvd_core.imaging.study import HEIGHT_CM, WEIGHT_KG, Study, check_within

NO_HEART = "No heart found, so nothing was measured. The images must be short-axis cine MRI of the heart."
SEXES = ("female", "male")


@dataclass(frozen=True)
class Findings:
    """`values` has every name of `volumes.NAMES`, with None for what the input cannot support.

    Frames and slices count from 0 in numbers, and from 1 in sentences.
    """

    shape: tuple[int, ...]
    spacing_mm: tuple[float | None, ...]
    model_version: str
    edits: tuple[str, ...]
    sex: str | None
    mismatches: tuple[str, ...]
    """Where the images and the case's record seem to be of different people."""
    notes: tuple[str, ...]
    """What reading left out, and what this input cannot give."""
    heart_found: bool = False
    flags: tuple[Flag, ...] = (Flag("heart", NO_HEART, failed=True),)
    values: volumes.Values = field(default_factory=lambda: dict.fromkeys(volumes.NAMES))
    rows: tuple[table.Row, ...] = ()
    ed_frame: int | None = None
    es_frame: int | None = None
    curve: volumes.VolumeCurve | None = None
    bullseye: Bullseye | None = None
    pattern: Pattern = field(default_factory=lambda: withheld("no heart was found"))

    @property
    def warnings(self) -> tuple[str, ...]:
        """Gravest first."""
        return (*self.mismatches, *(flag.message for flag in self.flags), *self.notes)

    def as_json(self) -> dict[str, Any]:
        return _rounded(
            {
                **self.values,
                "ed_frame": self.ed_frame,
                "es_frame": self.es_frame,
                "spacing_mm": self.spacing_mm if any(self.spacing_mm) else None,
                "shape": self.shape,
                "heart_found": self.heart_found,
                "diagnosis": self.pattern.probabilities,
                "pattern": self.pattern.sentence,
                "warnings": self.warnings,
                "edited": bool(self.edits),
                "edits": self.edits,
                "model_version": self.model_version,
                "volume_curve": self.curve and asdict(self.curve),
                "segments": self.bullseye and [asdict(segment) for segment in self.bullseye.segments],
            }
        )


def findings(
    reading: Reading,
    height_cm: float | None = None,
    weight_kg: float | None = None,
    sex: str | None = None,
    age: float | None = None,
    patient_id: str = "",
) -> Findings:
    """Measure and check a reading. A detail that is not given is taken from the images' header."""
    study, header = reading.study, reading.study.patient
    _check_details(height_cm, weight_kg, sex)
    found = Findings(
        shape=study.input_shape,
        spacing_mm=study.input_spacing_mm,
        model_version=reading.segmentation.model_version,
        edits=describe(reading.edits),
        sex=sex or header.sex,
        mismatches=tuple(header.disagreements(patient_id, sex, age)),
        notes=study.notes,
    )
    bsa_m2 = volumes.body_surface_m2(height_cm or header.height_cm, weight_kg or header.weight_kg)
    measured = measure(reading, bsa_m2)
    if measured is None:
        return found
    heart, flags, age_years = measured.heart, quality_flags(reading, measured), age or header.age_years
    return replace(
        found,
        heart_found=True,
        notes=(*_limits(study, heart), *study.notes),
        flags=flags,
        values=measured.values,
        rows=table.rows(measured.values, found.sex, age_years),
        ed_frame=heart.ed,
        es_frame=heart.es,
        curve=volumes.volume_curve(heart),
        bullseye=measured.bullseye,
        pattern=pattern_of(measured, flags, age_years),
    )


def case_findings(case: Case) -> Findings | None:
    """The findings of a case's MRI, with the details of its record; None if it has no MRI."""
    if case.mri is None:
        return None
    record = case.record
    sex = SEXES[int(record["sex"])] if "sex" in record else None
    return findings(
        case.mri, record.get("height_cm"), record.get("weight_kg"), sex, record.get("age"), case.patient_id
    )


def _check_details(height_cm: float | None, weight_kg: float | None, sex: str | None) -> None:
    if height_cm is not None:
        check_within(height_cm, HEIGHT_CM, "The height", "cm")
    if weight_kg is not None:
        check_within(weight_kg, WEIGHT_KG, "The weight", "kg")
    if sex is not None and sex not in SEXES:
        raise InputError(f"The sex must be female or male, not {sex!r}.")


def _limits(study: Study, heart: Heart) -> list[str]:
    limits = []
    if study.geometry.pixel_mm is None:
        limits.append("The files give no pixel size, so there are no millilitres or areas until you give it.")
    if not heart.is_stack:
        limits.append("One slice gives areas, but no volumes, mass or ejection fraction.")
    elif study.geometry.slice_mm is None:
        limits.append("The files give no slice spacing, so there are no millilitres until you give it.")
    if heart.is_stack and heart.mask.shape[3] == 1:
        limits.append("One frame gives no ejection fraction: that needs end-diastole and end-systole.")
    return limits


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_rounded(item) for item in value]
    return round(float(value), 6) if isinstance(value, float) else value
