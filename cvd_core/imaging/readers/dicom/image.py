"""One 2-D image and where and when it was taken, the same for classic and multi-frame files."""

import re
from dataclasses import dataclass, field

import numpy as np

from cvd_core.imaging.readers.bounds import IMAGES
from cvd_core.imaging.readers.dicom.attributes import Attributes
from cvd_core.imaging.readers.dicom.file import PARSE_ERRORS, DicomFile
from cvd_core.imaging.readers.wording import damaged
from cvd_core.imaging.sources import ImageReference

ORIENTATION_TOLERANCE = 0.02
AXIAL = (1.0, 0.0, 0.0, 0.0, 1.0, 0.0)
_SECONDS_A_DAY = 86_400
_FUNCTIONAL_GROUPS = (
    "UnassignedSharedConvertedAttributesSequence",
    "UnassignedPerFrameConvertedAttributesSequence",
    "PlanePositionSequence",
    "PlaneOrientationSequence",
    "PixelMeasuresSequence",
    "FrameContentSequence",
    "CardiacSynchronizationSequence",
    "PixelValueTransformationSequence",
    "MRImageFrameTypeSequence",
)


@dataclass(frozen=True, eq=False)
class Image:
    file: DicomFile
    index: int
    """Among the frames of its file, from 0."""
    attributes: Attributes = field(repr=False)
    """The file's, overlaid with this frame's own."""
    position_mm: tuple[float, ...] | None
    """Of the first pixel, in LPS+."""
    orientation: tuple[float, ...] | None
    """The directions of x, then y, in LPS+."""
    trigger_ms: float | None

    @property
    def size(self) -> tuple[int, int]:
        return self.attributes.integer("Columns"), self.attributes.integer("Rows")

    @property
    def pixel_mm(self) -> tuple[float, ...] | None:
        """Along x, then y. DICOM gives the distance between rows first."""
        spacing = self.attributes.numbers("PixelSpacing", 2)
        return spacing[::-1] if spacing and min(spacing) > 0 else None

    @property
    def axes(self) -> np.ndarray:
        """Rows: the unit vectors of x, y and the slice normal."""
        x, y = np.reshape(self.orientation or AXIAL, (2, 3))
        axes = np.array([x, y, np.cross(x, y)])
        return axes / np.linalg.norm(axes, axis=1, keepdims=True)

    @property
    def reference(self) -> ImageReference:
        text = self.attributes.text
        number = self.index + 1 if self.attributes.integer("NumberOfFrames") > 1 else None
        return ImageReference(text("SeriesInstanceUID"), self.file.class_uid, text("SOPInstanceUID"), number)

    @property
    def acquired_s(self) -> float | None:
        """On a clock that serves only to compare the images of one study."""
        text = self.attributes.text
        stamp = text("FrameAcquisitionDateTime") or text("AcquisitionDateTime")
        if len(stamp) > 8:
            return _seconds(stamp[:8], stamp[8:])
        return _seconds(text("AcquisitionDate"), text("AcquisitionTime"))

    @property
    def recency(self) -> tuple[float | str, ...]:
        """Sorts later images last, by whichever of the clocks and counters the files have."""
        attributes = self.attributes
        return (
            self.acquired_s or 0,
            _seconds(attributes.text("SeriesDate"), attributes.text("SeriesTime")) or 0,
            *map(attributes.integer, ("SeriesNumber", "AcquisitionNumber", "InstanceNumber")),
            attributes.text("SOPInstanceUID"),
            self.index,
        )


def images_in(file: DicomFile) -> list[Image]:
    n_frames = max(file.attributes.integer("NumberOfFrames"), 1)
    IMAGES.check(n_frames, file.name)
    try:
        frames = frame_attributes(file, n_frames)
    except PARSE_ERRORS as error:
        raise damaged(file.name, "the description of its frames cannot be read") from error
    return [_image(file, index, attributes) for index, attributes in enumerate(frames)]


def frame_attributes(file: DicomFile, n_frames: int) -> list[Attributes]:
    """Each frame's attributes, with an enhanced file's functional groups flattened into them."""
    top = file.attributes
    if n_frames == 1 and top.numbers("ImagePositionPatient", 3):
        return [top]
    shared = [item for groups in top.items("SharedFunctionalGroupsSequence") for item in _items(groups)]
    per_frame = top.items("PerFrameFunctionalGroupsSequence")
    if per_frame and len(per_frame) != n_frames:
        raise damaged(file.name, f"it describes {len(per_frame)} of its {n_frames} frames")
    common = top.overlaid(*shared)
    return [common.overlaid(*_items(groups)) for groups in per_frame] or [common] * n_frames


def _items(groups: Attributes) -> list[Attributes]:
    return [item for keyword in _FUNCTIONAL_GROUPS for item in groups.items(keyword)[:1]]


def _image(file: DicomFile, index: int, attributes: Attributes) -> Image:
    orientation = attributes.numbers("ImageOrientationPatient", 6)
    position_mm = attributes.numbers("ImagePositionPatient", 3)
    if not (position_mm and orientation and _is_orthonormal(orientation)):
        location_mm = attributes.number("SliceLocation")
        position_mm, orientation = None if location_mm is None else (0.0, 0.0, location_mm), None
    trigger_ms = attributes.number("TriggerTime", "NominalCardiacTriggerDelayTime")
    return Image(file, index, attributes, position_mm, orientation, trigger_ms)


def _is_orthonormal(orientation: tuple[float, ...]) -> bool:
    a, b, c, d, e, f = orientation
    errors = (a * a + b * b + c * c - 1, d * d + e * e + f * f - 1, a * d + b * e + c * f)
    return max(map(abs, errors)) < ORIENTATION_TOLERANCE


def _seconds(date: str, time: str) -> float | None:
    clock = re.match(r"(\d\d):?(\d\d)?:?(\d\d(?:\.\d+)?)?", time)
    if clock is None:
        return None
    hours, minutes, seconds = (float(part or 0) for part in clock.groups())
    return (int(date) if date.isdecimal() else 0) * _SECONDS_A_DAY + hours * 3600 + minutes * 60 + seconds
