"""One DICOM file: its attributes, with the pixels left where they lie."""

import io
import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from isal import isal_zlib
from pydicom.filereader import read_dataset
from pydicom.tag import BaseTag
from pydicom.uid import DeflatedExplicitVRLittleEndian, ExplicitVRBigEndian, ImplicitVRLittleEndian

from cvd_core import limits
from cvd_core.files import InputFile
from cvd_core.imaging.readers.bounds import check_packing
from cvd_core.imaging.readers.dicom.attributes import Attributes, Memo
from cvd_core.imaging.readers.kinds import InflateError
from cvd_core.imaging.readers.wording import damaged

PARSE_ERRORS = (
    *(ArithmeticError, AttributeError, EOFError, LookupError, OSError, RuntimeError),
    *(TypeError, ValueError, InflateError, struct.error),
)
"""What pydicom and its decoders raise on a broken file."""

_PREAMBLE_BYTES = 128
_PIXEL_TAGS = range(0x7FE00008, 0x7FE00011)
_CHUNK_BYTES = 8 * 1024**2


@dataclass(frozen=True, eq=False)
class DicomFile:
    name: str
    syntax: str
    class_uid: str
    attributes: Attributes = field(repr=False)
    pixel_data: memoryview | None = field(repr=False)
    """From the first byte of the pixels to the end of the file."""


def open_files(files: Sequence[InputFile]) -> Iterator[DicomFile]:
    opener = _Opener()
    for file in files:
        try:
            yield opener.open(file)
        except PARSE_ERRORS as error:
            raise damaged(file.name, "its header cannot be read") from error


class _Opener:
    def __init__(self) -> None:
        self._memo: Memo = {}
        self._inflated_bytes = self._packed_bytes = 0

    def open(self, file: InputFile) -> DicomFile:
        data = file.data
        stream = io.BytesIO(data)
        stream.seek(_PREAMBLE_BYTES + 4 if data.startswith(b"DICM", _PREAMBLE_BYTES) else 0)
        meta = Attributes.of(read_dataset(stream, False, True, stop_when=_past_meta), self._memo)
        syntax = meta.text("TransferSyntaxUID") or ImplicitVRLittleEndian
        if syntax == DeflatedExplicitVRLittleEndian:
            data = self._inflate(stream.read(), file.name)
            stream = io.BytesIO(data)
        implicit, little = syntax == ImplicitVRLittleEndian, syntax != ExplicitVRBigEndian
        attributes = Attributes.of(read_dataset(stream, implicit, little, stop_when=_at_pixels), self._memo)
        class_uid = attributes.text("SOPClassUID") or meta.text("MediaStorageSOPClassUID")
        return DicomFile(file.name, syntax, class_uid, attributes, _value_at(data, stream.tell()))

    def _inflate(self, packed: bytes, name: str) -> bytes:
        """Measured in chunks first, so that a bomb is refused without being held."""
        inflater, n_bytes, rest = isal_zlib.decompressobj(-isal_zlib.MAX_WBITS), 0, packed
        while not inflater.eof and (chunk := inflater.decompress(rest, _CHUNK_BYTES)):
            n_bytes, rest = n_bytes + len(chunk), inflater.unconsumed_tail
            limits.FILE_BYTES.check(n_bytes, f"{name}, unpacked,")
        self._inflated_bytes += n_bytes
        self._packed_bytes += len(packed)
        check_packing(self._inflated_bytes, self._packed_bytes, name)
        limits.UNPACKED_BYTES.check(self._inflated_bytes, "The upload")
        return isal_zlib.decompress(packed, -isal_zlib.MAX_WBITS, n_bytes or 1)


def _value_at(data: bytes, start: int) -> memoryview | None:
    """The value of the element that begins at `start`, whose head is longer when it names its type."""
    if start >= len(data):
        return None
    names_type = data[start + 4 : start + 8] in (b"OB\0\0", b"OW\0\0", b"OF\0\0", b"OD\0\0", b"UN\0\0")
    return memoryview(data)[start + (12 if names_type else 8) :]


def _past_meta(tag: BaseTag, vr: str | None, length: int) -> bool:
    return tag >> 16 != 2


def _at_pixels(tag: BaseTag, vr: str | None, length: int) -> bool:
    return int(tag) in _PIXEL_TAGS
