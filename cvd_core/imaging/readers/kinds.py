"""Telling a file's format from its first bytes, since scanners' files often have no extension."""

import zlib
from enum import Enum, auto

HEAD_BYTES = 4096
_GZIP = b"\x1f\x8b"
_BARE_DICOM = (b"\x02\x00\x00\x00", b"\x02\x00\x01\x00", b"\x08\x00\x00\x00", b"\x08\x00\x05\x00")
_BARE_DICOM += (b"\x08\x00\x08\x00", b"\x08\x00\x16\x00")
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
    return Kind.DAMAGED if name.endswith(_IMAGE_SUFFIXES) else Kind.OTHER


def is_gzip(data: bytes) -> bool:
    return data.startswith(_GZIP)


def _is_nifti(head: bytes) -> bool:
    if is_gzip(head):
        try:
            head = zlib.decompressobj(wbits=31).decompress(head[:HEAD_BYTES], 348)
        except zlib.error:
            return False
    return head[344:348] == b"n+1\0" or head[4:8] == b"n+2\0"
