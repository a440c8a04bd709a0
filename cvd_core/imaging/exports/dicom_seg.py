"""The mask as one binary DICOM Segmentation, each frame of which refers to the image that it outlines.

highdicom refuses source images that share a position, as the frames of a cine do, so this uses pydicom.
"""

from collections.abc import Iterator
from datetime import datetime
from importlib.metadata import version
from typing import Any

import numpy as np

from cvd_core.errors import InputError
from cvd_core.imaging.exports.dicom_encoding import code, encode, new_uid, part10_file
from cvd_core.imaging.sources import CARRIED_KEYWORDS, LPS_TO_RAS, DicomSource, ImageReference
from cvd_core.imaging.study import Study
from cvd_core.imaging.unet.result import LV, MYOCARDIUM, RV

SEGMENTATION_STORAGE = "1.2.840.10008.5.1.4.1.1.66.4"
SEGMENTS = {
    RV: ("RV cavity", "53085002", "Right ventricle"),
    MYOCARDIUM: ("LV myocardium", "49848007", "Left ventricle myocardium"),
    LV: ("LV cavity", "87878005", "Left ventricle"),
}
"""Each label's name, and its SNOMED CT code and meaning."""

_SERIES_NUMBER = 9001
_DIMENSIONS = (
    (0x0062000B, 0x0062000A),  # segment number
    (0x00209128, 0x00209111),  # temporal position
    (0x00200032, 0x00209113),  # position in the patient
)


def can_export_seg(study: Study) -> bool:
    """A Segmentation needs DICOM images that each have an identifier, a place and a pixel size."""
    source, geometry = study.source, study.geometry
    if not isinstance(source, DicomSource) or not (source.positions_mm and geometry.pixel_mm):
        return False
    images = [image for frames in source.images for image in frames]
    return all(image.instance_uid for image in images) and len({image.key for image in images}) == len(images)


def mask_seg(study: Study, mask: np.ndarray, model_version: str, edited: bool = False) -> bytes:
    """`mask` is (x, y, slice, frame). Frames without a structure are left out."""
    source = study.source
    if not (can_export_seg(study) and isinstance(source, DicomSource)):
        raise InputError("A DICOM SEG needs DICOM images with identifiers, positions and a pixel size.")
    places, planes = zip(*_planes(mask), strict=True)
    instance_uid = new_uid()
    content = encode(
        **_identity(source, instance_uid),
        **_image_description(mask.shape, len(planes)),
        **_dimensions(),
        SegmentSequence=[_segment(label, model_version, edited) for label in SEGMENTS],
        ReferencedSeriesSequence=_referenced_series(source),
        SharedFunctionalGroupsSequence=[_shared_groups(study)],
        PerFrameFunctionalGroupsSequence=_frame_groups(source, places),
        PixelData=np.packbits(planes, bitorder="little").tobytes(),
    )
    return part10_file(SEGMENTATION_STORAGE, instance_uid, content)


def _planes(mask: np.ndarray) -> Iterator[tuple[tuple[int, int, int], np.ndarray]]:
    """(label, frame, slice) with its (y, x) plane. The format needs one frame, even of an empty mask."""
    images = np.ascontiguousarray(mask.T)
    for label in SEGMENTS:
        for frame, slice_ in np.ndindex(images.shape[:2]):
            if (plane := images[frame, slice_] == label).any():
                yield (label, frame, slice_), plane
    if not images.any():
        yield (LV, 0, 0), images[0, 0].astype(bool)


def _identity(source: DicomSource, instance_uid: str) -> dict[str, Any]:
    date, time = datetime.now().strftime("%Y%m%d %H%M%S").split()
    carried = {keyword: source.attributes.get(keyword, "") for keyword in CARRIED_KEYWORDS}
    return {
        **carried,
        **{keyword: carried[keyword] or new_uid() for keyword in ("StudyInstanceUID", "FrameOfReferenceUID")},
        "SpecificCharacterSet": "ISO_IR 192",
        "SOPClassUID": SEGMENTATION_STORAGE,
        "SOPInstanceUID": instance_uid,
        "SeriesInstanceUID": new_uid(),
        "Modality": "SEG",
        "SeriesNumber": _SERIES_NUMBER,
        "SeriesDescription": "Ventricular segmentation, for research",
        "InstanceNumber": 1,
        "ContentDate": date,
        "ContentTime": time,
        "ContentLabel": "VENTRICLES",
        "ContentDescription": "LV cavity, LV myocardium and RV cavity",
        "ContentCreatorName": "",
        "Manufacturer": "cvd-dashboard",
        "ManufacturerModelName": "cvd-dashboard",
        "DeviceSerialNumber": "0",
        "SoftwareVersions": version("cvd-dashboard"),
    }


def _image_description(shape: tuple[int, ...], n_frames: int) -> dict[str, Any]:
    return {
        "ImageType": ["DERIVED", "PRIMARY"],
        "SegmentationType": "BINARY",
        "SegmentsOverlap": "NO",
        "LossyImageCompression": "00",
        "PhotometricInterpretation": "MONOCHROME2",
        "NumberOfFrames": n_frames,
        "Columns": shape[0],
        "Rows": shape[1],
        **{"SamplesPerPixel": 1, "BitsAllocated": 1, "BitsStored": 1, "HighBit": 0, "PixelRepresentation": 0},
    }


def _dimensions() -> dict[str, Any]:
    uid = new_uid()
    return {
        "DimensionOrganizationSequence": [encode(DimensionOrganizationUID=uid)],
        "DimensionIndexSequence": [
            encode(DimensionOrganizationUID=uid, DimensionIndexPointer=index, FunctionalGroupPointer=group)
            for index, group in _DIMENSIONS
        ],
    }


def _segment(label: int, model_version: str, edited: bool) -> bytes:
    name, value, meaning = SEGMENTS[label]
    return encode(
        SegmentNumber=label,
        SegmentLabel=name,
        SegmentAlgorithmType="SEMIAUTOMATIC" if edited else "AUTOMATIC",
        SegmentAlgorithmName=model_version.replace("\\", "/")[:64],
        SegmentedPropertyCategoryCodeSequence=code("91723000", "SCT", "Anatomical Structure"),
        SegmentedPropertyTypeCodeSequence=code(value, "SCT", meaning),
    )


def _referenced_series(source: DicomSource) -> list[bytes]:
    series: dict[str, dict[str, str]] = {}
    for frames in source.images:
        for image in frames:
            series.setdefault(image.series_uid, {})[image.instance_uid] = image.class_uid
    return [
        encode(
            SeriesInstanceUID=series_uid,
            ReferencedInstanceSequence=[
                encode(ReferencedSOPClassUID=class_uid, ReferencedSOPInstanceUID=instance_uid)
                for instance_uid, class_uid in instances.items()
            ],
        )
        for series_uid, instances in series.items()
    ]


def _shared_groups(study: Study) -> bytes:
    geometry = study.geometry
    x_mm, y_mm, slice_mm = geometry.spacing_mm
    measures = encode(
        PixelSpacing=[y_mm, x_mm],
        SliceThickness=geometry.thickness_mm or slice_mm,
        SpacingBetweenSlices=slice_mm,
    )
    orientation = (np.array(geometry.directions)[:2] * LPS_TO_RAS).ravel().tolist()
    return encode(
        PixelMeasuresSequence=[measures],
        PlaneOrientationSequence=[encode(ImageOrientationPatient=orientation)],
    )


def _frame_groups(source: DicomSource, places: tuple[tuple[int, int, int], ...]) -> list[bytes]:
    return [
        encode(
            DerivationImageSequence=[_derivation(source.images[slice_][frame], slice_ in source.resampled)],
            FrameContentSequence=[
                encode(TemporalPositionIndex=frame + 1, DimensionIndexValues=[label, frame + 1, slice_ + 1])
            ],
            PlanePositionSequence=[encode(ImagePositionPatient=source.positions_mm[slice_])],
            SegmentIdentificationSequence=[encode(ReferencedSegmentNumber=label)],
        )
        for label, frame, slice_ in places
    ]


def _derivation(image: ImageReference, resampled: bool) -> bytes:
    reference = encode(
        ReferencedSOPClassUID=image.class_uid,
        ReferencedSOPInstanceUID=image.instance_uid,
        ReferencedFrameNumber=image.frame_number,
        SpatialLocationsPreserved="NO" if resampled else "YES",
        PurposeOfReferenceCodeSequence=code("121322", "DCM", "Source image for image processing operation"),
    )
    return encode(
        SourceImageSequence=[reference], DerivationCodeSequence=code("113076", "DCM", "Segmentation")
    )
