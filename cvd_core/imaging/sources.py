"""What a study remembers of its files, as plain data, so that exports can refer back to them."""

from dataclasses import dataclass

import numpy as np

LPS_TO_RAS = np.array([-1.0, -1.0, 1.0])
"""DICOM's axes point left, posterior and superior; NIfTI's right, anterior and superior."""
CARRIED_KEYWORDS = (
    *("PatientName", "PatientID", "PatientBirthDate", "PatientSex"),
    *("StudyInstanceUID", "StudyDate", "StudyTime", "StudyID", "AccessionNumber", "ReferringPhysicianName"),
    *("FrameOfReferenceUID", "PositionReferenceIndicator"),
)
"""The patient and study attributes that an object derived from DICOM images repeats."""


@dataclass(frozen=True)
class NiftiSource:
    """The study's spatial axis `i` is the file's axis `order[i]`, reversed where `flips[i]`."""

    header_hex: str
    order: tuple[int, ...]
    flips: tuple[bool, ...]

    def from_file_grid(self, array: np.ndarray) -> np.ndarray:
        return np.flip(array.transpose(*self.order, 3), self._flipped())

    def to_file_grid(self, array: np.ndarray) -> np.ndarray:
        return np.flip(array, self._flipped()).transpose(*np.argsort(self.order), 3)

    def _flipped(self) -> tuple[int, ...]:
        return tuple(axis for axis, flipped in enumerate(self.flips) if flipped)


@dataclass(frozen=True)
class ImageReference:
    """One DICOM image: a classic file, or one frame (counted from 1) of a multi-frame file."""

    series_uid: str
    class_uid: str
    instance_uid: str
    frame_number: int | None

    @property
    def key(self) -> tuple[str, int | None]:
        return self.instance_uid, self.frame_number


@dataclass(frozen=True)
class DicomSource:
    attributes: dict[str, str]
    """The values of `CARRIED_KEYWORDS`."""
    positions_mm: tuple[tuple[float, ...], ...]
    """Each slice's first pixel in LPS+; empty where the files give none."""
    images: tuple[tuple[ImageReference, ...], ...]
    """By slice, then frame."""
    resampled: tuple[int, ...] = ()
    """The slices that were acquired on another grid."""
