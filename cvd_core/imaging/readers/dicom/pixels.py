"""Decoding an image's pixels, after checking that they are all there and of the declared size."""

from typing import Any

import numpy as np
from pydicom import uid
from pydicom.encaps import encapsulate, generate_frames
from pydicom.pixels import get_decoder

from cvd_core.errors import InputError
from cvd_core.imaging.readers.dicom.code_stream import declared
from cvd_core.imaging.readers.dicom.file import PARSE_ERRORS, DicomFile
from cvd_core.imaging.readers.dicom.image import Image
from cvd_core.imaging.readers.wording import damaged

_PLUGINS: dict[str, str] = {
    uid.RLELossless: "pydicom",
    uid.JPEGBaseline8Bit: "pillow",
    **dict.fromkeys((uid.JPEGExtended12Bit, uid.JPEGLossless, uid.JPEGLosslessSV1), "gdcm"),
    **dict.fromkeys(uid.JPEGLSTransferSyntaxes, "pyjpegls"),
    **dict.fromkeys((uid.JPEG2000Lossless, uid.JPEG2000, uid.HTJ2KLossless), "pylibjpeg"),
    **dict.fromkeys((uid.HTJ2KLosslessRPCL, uid.HTJ2K), "pylibjpeg"),
}
_DECODER_OPTIONS = {
    "rows": "Rows",
    "columns": "Columns",
    "bits_allocated": "BitsAllocated",
    "bits_stored": "BitsStored",
    "pixel_representation": "PixelRepresentation",
}


class PixelReader:
    """Gives each image's stored values as (y, x). A compressed file is split into frames only once."""

    def __init__(self) -> None:
        self._frames: dict[DicomFile, list[bytes]] = {}

    def stored(self, image: Image) -> np.ndarray:
        file = image.file
        if file.syntax in uid.UncompressedTransferSyntaxes:
            return _uncompressed(image)
        if file.syntax not in _PLUGINS:
            raise InputError(
                f"{file.name} is compressed as {uid.UID(file.syntax).name}, which cannot be decoded here. "
                "Export the study uncompressed."
            )
        try:
            if file not in self._frames:
                self._frames[file] = _split_frames(file)
            return _decompressed(image, self._frames[file][image.index])
        except PARSE_ERRORS as error:
            raise damaged(file.name, "its compressed pixels cannot be decoded") from error


def _split_frames(file: DicomFile) -> list[bytes]:
    n_frames = max(file.attributes.integer("NumberOfFrames"), 1)
    return list(generate_frames(bytes(file.pixel_data or b""), number_of_frames=n_frames))


def _uncompressed(image: Image) -> np.ndarray:
    file, (width, height) = image.file, image.size
    bits, used_bits = map(image.attributes.integer, ("BitsAllocated", "BitsStored"))
    if bits not in (8, 16, 32):
        raise InputError(f"{file.name} has {bits} bits a pixel; an MR image has 8, 16 or 32.")
    order = ">" if file.syntax == uid.ExplicitVRBigEndian else "<"
    dtype = np.dtype(f"{order}{'i' if image.attributes.integer('PixelRepresentation') else 'u'}{bits // 8}")
    n_bytes = width * height * dtype.itemsize
    data = (file.pixel_data or b"")[image.index * n_bytes : (image.index + 1) * n_bytes]
    if len(data) < n_bytes:
        raise damaged(file.name, "it holds fewer pixels than its header declares")
    pixels = np.frombuffer(data, dtype).reshape(height, width)
    unused_bits = bits - used_bits
    return (pixels << unused_bits) >> unused_bits if 0 < unused_bits < bits else pixels


def _decompressed(image: Image, frame: bytes) -> np.ndarray:
    file, integer = image.file, image.attributes.integer
    if file.syntax != uid.RLELossless:
        stream = declared(frame)
        if stream[:3] != (*image.size, 1) or not 2 <= stream.bits <= integer("BitsAllocated") <= 16:
            raise damaged(file.name, "its compressed pixels are not of the size that its header declares")
    options: dict[str, Any] = {option: integer(keyword) for option, keyword in _DECODER_OPTIONS.items()}
    options |= {"samples_per_pixel": 1, "number_of_frames": 1, "photometric_interpretation": "MONOCHROME2"}
    decoder = get_decoder(file.syntax)
    return decoder.as_array(encapsulate([frame]), decoding_plugin=_PLUGINS[file.syntax], **options)[0]
