"""What a JPEG, JPEG-LS or JPEG 2000 code stream declares of itself.

A decoder allocates what the stream declares, not what the DICOM header does, and GDCM ends the process on
some malformed JPEG headers. So the stream's header is read here before a decoder sees it.
"""

import struct
from typing import NamedTuple

_JPEG_START, _JPEG_END, _JPEG_2000_START = b"\xff\xd8", b"\xff\xd9", b"\xff\x4f\xff\x51"
_FRAME_MARKERS = {0xC0, 0xC1, 0xC2, 0xC3, 0xF7}
_SCAN_MARKER = 0xDA
_TABLE_AND_NOTE_MARKERS = {0xC4, 0xDB, 0xDD, 0xF8, 0xFE, *range(0xE0, 0xF0)}
_MOST_PADDING_BYTES = 16


class Declared(NamedTuple):
    width: int
    height: int
    channels: int
    bits: int


def declared(stream: bytes) -> Declared:
    """Raises `ValueError`, `LookupError` or `struct.error` for a stream that is malformed or ends early."""
    if _JPEG_END not in stream[-_MOST_PADDING_BYTES:]:
        raise ValueError("The stream has no end marker.")
    if stream.startswith(_JPEG_START):
        return _declared_by_jpeg(stream)
    start = stream.index(_JPEG_2000_START)
    right, bottom, left, top, channels, depth = struct.unpack_from(">4I16xHB", stream, start + 8)
    return Declared(right - left, bottom - top, channels, (depth & 0x7F) + 1)


def _declared_by_jpeg(stream: bytes) -> Declared:
    frames: list[Declared] = []
    start = len(_JPEG_START)
    while True:
        fill, marker, length = struct.unpack_from(">BBH", stream, start)
        if fill != 0xFF or marker not in {0xFF, _SCAN_MARKER, *_FRAME_MARKERS, *_TABLE_AND_NOTE_MARKERS}:
            raise ValueError("The stream has an unknown marker.")
        if marker == _SCAN_MARKER:
            (frame,) = frames
            return frame
        if marker in _FRAME_MARKERS:
            bits, height, width, channels = struct.unpack_from(">BHHB", stream, start + 4)
            frames.append(Declared(width, height, channels, bits))
        start += 1 if marker == 0xFF else 2 + length
