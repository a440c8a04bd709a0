"""Encoding DICOM data sets as bytes that nest.

A cine's Segmentation has thousands of small nested data sets. pydicom encodes each element here, and only the
nesting is done by hand, which is several times faster than a tree of its `Dataset` objects.
"""

import struct
from functools import cache
from typing import Any

from pydicom import config
from pydicom.datadict import dictionary_VR
from pydicom.dataelem import DataElement
from pydicom.filebase import DicomBytesIO
from pydicom.filewriter import write_data_element
from pydicom.tag import BaseTag, Tag
from pydicom.uid import PYDICOM_IMPLEMENTATION_UID, ExplicitVRLittleEndian, generate_uid

_ITEM = struct.Struct("<HHI")
_LONG_ELEMENT = struct.Struct("<HH2s2xI")


def new_uid() -> str:
    return generate_uid(prefix=None)


def encode(**values: Any) -> bytes:
    """A data set in Explicit VR Little Endian and UTF-8, by keyword. None leaves an element out.

    A sequence is given as a list of encoded data sets.
    """
    elements = sorted((_entry(keyword), value) for keyword, value in values.items() if value is not None)
    return b"".join(_element(tag, vr, value) for (tag, vr), value in elements)


@cache
def code(value: str, scheme: str, meaning: str) -> tuple[bytes]:
    return (encode(CodeValue=value, CodingSchemeDesignator=scheme, CodeMeaning=meaning),)


def part10_file(class_uid: str, instance_uid: str, content: bytes) -> bytes:
    meta = encode(
        FileMetaInformationVersion=b"\0\1",
        MediaStorageSOPClassUID=class_uid,
        MediaStorageSOPInstanceUID=instance_uid,
        TransferSyntaxUID=ExplicitVRLittleEndian,
        ImplementationClassUID=PYDICOM_IMPLEMENTATION_UID,
    )
    return b"".join((bytes(128), b"DICM", encode(FileMetaInformationGroupLength=len(meta)), meta, content))


@cache
def _entry(keyword: str) -> tuple[int, str]:
    return int(Tag(keyword)), dictionary_VR(keyword)


def _element(tag: int, vr: str, value: Any) -> bytes:
    if vr == "SQ":
        items = b"".join(_ITEM.pack(0xFFFE, 0xE000, len(item)) + item for item in value)
        return _LONG_ELEMENT.pack(tag >> 16, tag & 0xFFFF, b"SQ", len(items)) + items
    if vr == "DS":  # at most 16 characters each
        value = [f"{number:.9g}" for number in (value if isinstance(value, list | tuple) else [value])]
    if vr == "OB or OW":
        vr, value = ("OB", value) if isinstance(value, bytes) else ("OW", value.tobytes())
    stream = DicomBytesIO()
    stream.is_implicit_VR, stream.is_little_endian = False, True
    write_data_element(stream, DataElement(BaseTag(tag), vr, value, validation_mode=config.IGNORE), "UTF8")
    return stream.getvalue()
