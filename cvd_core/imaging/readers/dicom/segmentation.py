"""A DICOM Segmentation, placed on its study by the images that its frames refer to."""

import numpy as np
from pydicom.uid import UncompressedTransferSyntaxes

from cvd_core.errors import InputError
from cvd_core.files import InputFile
from cvd_core.imaging.exports.dicom_seg import SEGMENTATION_STORAGE, SEGMENTS
from cvd_core.imaging.readers.dicom.attributes import Attributes
from cvd_core.imaging.readers.dicom.file import PARSE_ERRORS, DicomFile, open_files
from cvd_core.imaging.readers.wording import damaged
from cvd_core.imaging.sources import DicomSource
from cvd_core.imaging.study import Study


def read_segmentation(file: InputFile, study: Study) -> np.ndarray:
    """Labels as bytes, (x, y, slice, frame)."""
    (seg,) = open_files([file])
    if seg.class_uid != SEGMENTATION_STORAGE:
        raise InputError(f"{file.name} is a DICOM file, but not a Segmentation.")
    if not isinstance(study.source, DicomSource):
        raise InputError(f"{file.name} refers to DICOM images. Open those, or give the mask as NIfTI.")
    places = {
        image.key: (frame, slice_)
        for slice_, frames in enumerate(study.source.images)
        for frame, image in enumerate(frames)
    }
    mask = np.zeros(study.pixels.shape[::-1], np.uint8)
    try:
        frames = _frames(seg)
        if not frames:
            raise damaged(file.name, "it describes no frames")
        size = seg.attributes.integer("Columns"), seg.attributes.integer("Rows")
        if size != study.pixels.shape[:2] or any(key not in places for key, _ in frames):
            raise InputError(
                f"{file.name} outlines other images than this study's. Open the study it was made from."
            )
        for index, (key, label) in enumerate(frames):
            mask[places[key]][_plane(seg, index, size)] = label
    except PARSE_ERRORS as error:
        raise damaged(file.name) from error
    return mask.T


def _frames(seg: DicomFile) -> list[tuple[tuple[str, int | None], int]]:
    """Each frame's source image and label."""
    labels = {
        segment.integer("SegmentNumber"): _label(segment, seg.name)
        for segment in seg.attributes.items("SegmentSequence")
    }
    shared = seg.attributes.items("SharedFunctionalGroupsSequence")
    frames = []
    for own in seg.attributes.items("PerFrameFunctionalGroupsSequence"):
        groups = own.overlaid(*shared)
        sources = [
            image
            for item in groups.items("DerivationImageSequence")
            for image in item.items("SourceImageSequence")
        ]
        if len(sources) != 1:
            raise InputError(f"{seg.name} does not say which one image each of its frames outlines.")
        key = sources[0].text("ReferencedSOPInstanceUID"), sources[0].integer("ReferencedFrameNumber") or None
        frames.append(
            (key, labels[groups.items("SegmentIdentificationSequence")[0].integer("ReferencedSegmentNumber")])
        )
    return frames


def _label(segment: Attributes, name: str) -> int:
    codes = [item.text("CodeValue") for item in segment.items("SegmentedPropertyTypeCodeSequence")]
    for label, (title, code, _) in SEGMENTS.items():
        if code in codes or title == segment.text("SegmentLabel"):
            return label
    titles = ", ".join(title for title, _, _ in SEGMENTS.values())
    raise InputError(f"{name} has the segment {segment.text('SegmentLabel')!r}, which is none of {titles}.")


def _plane(seg: DicomFile, index: int, size: tuple[int, int]) -> np.ndarray:
    """One frame as (y, x). Frames follow each other bit by bit, with no padding between them."""
    if seg.attributes.integer("BitsAllocated") != 1 or seg.syntax not in UncompressedTransferSyntaxes:
        raise InputError(f"{seg.name} is fractional or compressed. Give a binary, uncompressed Segmentation.")
    n_bits = size[0] * size[1]
    first_byte, skip = divmod(index * n_bits, 8)
    packed = np.frombuffer((seg.pixel_data or b"")[first_byte : first_byte + n_bits // 8 + 2], np.uint8)
    return np.unpackbits(packed, bitorder="little")[skip : skip + n_bits].reshape(size[::-1]).astype(bool)
