"""Telling a file's format from its first bytes, since scanners' files often have no extension."""

import re
import struct
from enum import Enum, auto
from typing import cast

from isal import isal_zlib

InflateError = cast(type[Exception], isal_zlib.error)
HEAD_BYTES = 4096
_GZIP = b"\x1f\x8b"
_BARE_DICOM = tuple(  # with no preamble, a file begins with one of these tags
    struct.pack("<HH", *tag) for tag in ((2, 0), (2, 1), (8, 0), (8, 5), (8, 8), (8, 0x12), (8, 0x16))
)
_MASK_NAME = re.compile(r"(^|[/_.-])(gt|mask|seg|segmentation|labels?)\.nii(\.gz)?$", re.IGNORECASE)
_IMAGE_SUFFIXES = (".dcm", ".ima", ".dicom", ".nii", ".nii.gz", ".zip", ".png", ".jpg", ".jpeg")


class Kind(Enum):
    DICOM = auto()
    NIFTI = auto()
    PICTURE = auto()
    ZIP = auto()
    ACDC_INFO = auto()
    DAMAGED = auto()
    """Named as an image, but it does not begin as one."""
    OTHER = auto()


def kind_of(name: str, head: bytes) -> Kind:
    name = name.casefold()
    if head[128:132] == b"DICM" or head.startswith(_BARE_DICOM):
        return Kind.DICOM
    if _is_nifti(head):
        return Kind.NIFTI
    if head.startswith((b"\x89PNG\r\n", b"\xff\xd8\xff")):
        return Kind.PICTURE
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")) and not name.endswith((".xlsx", ".docx", ".jar")):
        return Kind.ZIP
    if name.endswith("info.cfg"):
        return Kind.ACDC_INFO
    return Kind.DAMAGED if name.endswith(_IMAGE_SUFFIXES) and not is_mask_name(name) else Kind.OTHER


def is_mask_name(name: str) -> bool:
    return bool(_MASK_NAME.search(name))


def is_gzip(data: bytes) -> bool:
    return data.startswith(_GZIP)


def _is_nifti(head: bytes) -> bool:
    if is_gzip(head):
        try:
            head = isal_zlib.decompressobj(wbits=31).decompress(head[:HEAD_BYTES], 348)
        except InflateError:
            return False
    return head[344:348] == b"n+1\0" or head[4:8] == b"n+2\0"
