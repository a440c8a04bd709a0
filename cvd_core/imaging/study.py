"""A short-axis study: its pixels, and the geometry and patient details that travel with them."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from cvd_core.errors import InputError
from cvd_core.imaging.sources import DicomSource, NiftiSource

PIXEL_MM = (0.1, 6.0)
SLICE_MM = (0.1, 60.0)
HEIGHT_CM = (40.0, 250.0)
WEIGHT_KG = (2.0, 400.0)
HEART_RATE_BPM = (20.0, 250.0)
WIDEST_RELIABLE_PITCH_MM = 12.0
AGE_TOLERANCE_YEARS = 1.5
_OBLIQUE_COSINE = 0.01


@dataclass(frozen=True)
class Geometry:
    """Where and when the pixels were measured. What the files do not say is None."""

    pixel_mm: tuple[float, float] | None = None
    """Along x and along y."""
    slice_mm: float | None = None
    """From the centre of one slice to the centre of the next."""
    thickness_mm: float | None = None
    directions: tuple[tuple[float, ...], ...] | None = None
    """The unit vectors of the x, y and slice axes in the patient's RAS+ space."""
    origin_mm: tuple[float, ...] = (0.0, 0.0, 0.0)
    """The centre of the first voxel, in RAS+."""
    frame_times_ms: tuple[float, ...] | None = None
    heart_rate_bpm: float | None = None

    @property
    def spacing_mm(self) -> tuple[float | None, float | None, float | None]:
        x, y = self.pixel_mm or (None, None)
        return x, y, self.slice_mm

    @property
    def voxel_ml(self) -> float | None:
        if self.pixel_mm is None or self.slice_mm is None:
            return None
        return math.prod(self.pixel_mm) * self.slice_mm / 1000

    @property
    def orientation_known(self) -> bool:
        """A short axis is always oblique, so slices square to the patient's axes have lost their place."""
        return self.directions is not None and sorted(map(abs, self.directions[2]))[1] > _OBLIQUE_COSINE

    @property
    def affine(self) -> np.ndarray:
        """From (x, y, slice, 1) to RAS+ millimetres. An unknown spacing stands as 1."""
        axes = np.diag([-1.0, -1.0, 1.0]) if self.directions is None else np.array(self.directions).T
        affine = np.eye(4)
        affine[:3, :3] = axes * [spacing or 1.0 for spacing in self.spacing_mm]
        affine[:3, 3] = self.origin_mm
        return affine


@dataclass(frozen=True)
class Patient:
    """What the files say of the patient."""

    id: str = ""
    sex: str | None = None
    """Either female or male."""
    age_years: float | None = None
    height_cm: float | None = None
    weight_kg: float | None = None

    def disagreements(
        self, patient_id: str = "", sex: str | None = None, age_years: float | None = None
    ) -> list[str]:
        """One sentence for each detail that both the images and a record give, and give differently."""
        found = []
        if self.id and patient_id.strip() and self.id.casefold() != patient_id.strip().casefold():
            found.append(f"The images are of patient {self.id}, but the record is of {patient_id}.")
        if self.sex and sex and self.sex != sex:
            found.append(f"The images give the sex as {self.sex}, but the record says {sex}.")
        if self.age_years and age_years and abs(self.age_years - age_years) > AGE_TOLERANCE_YEARS:
            found.append(
                f"The images give the age as {self.age_years:.0f}, but the record says {age_years:.0f}."
            )
        return found


@dataclass(frozen=True)
class Choice:
    """One answer that the reader may give: `value` goes into `ReadOptions`, `label` is shown."""

    value: str
    label: str


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """`pixels` is (x, y, slice, frame), with slices in spatial order and frames in time order."""

    pixels: np.ndarray
    geometry: Geometry = Geometry()
    patient: Patient = Patient()
    name: str = ""
    notes: tuple[str, ...] = ()
    """What reading left out or decided."""
    stacks: tuple[Choice, ...] = ()
    """Every stack in a DICOM upload, likeliest first."""
    stack: str | None = None
    """The `value` of the stack that was read."""
    source: NiftiSource | DicomSource | None = None
    """What exports need in order to put a mask back on the input's own grid."""

    @property
    def input_shape(self) -> tuple[int, ...]:
        """The shape of the exported mask, whose axes are in the input's own order."""
        source = self.source
        return (source.to_file_grid(self.pixels) if isinstance(source, NiftiSource) else self.pixels).shape

    @property
    def input_spacing_mm(self) -> tuple[float | None, float | None, float | None]:
        """(x, y, slice), where x is the first in-plane axis of the input."""
        x_mm, y_mm, slice_mm = self.geometry.spacing_mm
        swapped = isinstance(self.source, NiftiSource) and self.source.order[0] > self.source.order[1]
        return (y_mm, x_mm, slice_mm) if swapped else (x_mm, y_mm, slice_mm)

    @property
    def warnings(self) -> tuple[str, ...]:
        """What the geometry itself says against the volumes."""
        pitch_mm, thickness_mm = self.geometry.slice_mm, self.geometry.thickness_mm
        if pitch_mm is None or self.pixels.shape[2] == 1:
            return ()
        if round(pitch_mm, 1) <= min(WIDEST_RELIABLE_PITCH_MM, 2 * (thickness_mm or pitch_mm)):
            return ()
        slices = f"The {thickness_mm:g} mm slices" if thickness_mm else "The slices"
        return (f"{slices} lie {pitch_mm:.3g} mm apart: the gaps are too wide for reliable volumes.",)

    def with_spacing(self, pixel_mm: float | None = None, slice_mm: float | None = None) -> Study:
        """The same study with the spacings that the user gave."""
        check_spacing(pixel_mm, slice_mm)
        geometry = self.geometry
        if pixel_mm is not None:
            geometry = replace(geometry, pixel_mm=(pixel_mm, pixel_mm))
        if slice_mm is not None:
            geometry = replace(geometry, slice_mm=slice_mm)
        return replace(self, geometry=geometry)


def check_spacing(pixel_mm: float | None, slice_mm: float | None) -> None:
    if pixel_mm is not None:
        check_within(pixel_mm, PIXEL_MM, "The pixel size", "mm")
    if slice_mm is not None:
        check_within(slice_mm, SLICE_MM, "The distance between slices", "mm")


def within(value: float | None, bounds: tuple[float, float]) -> float | None:
    """The value, or None where it is absent or impossible."""
    return float(value) if value is not None and bounds[0] <= value <= bounds[1] else None


def check_within(value: float, bounds: tuple[float, float], what: str, unit: str) -> None:
    if within(value, bounds) is None:
        raise InputError(f"{what} must be from {bounds[0]:g} to {bounds[1]:g} {unit}, not {value:g}.")
