"""One NIfTI file: its header first, and its voxels only once the header has passed the limits."""

import io
import math
from dataclasses import dataclass, field

import numpy as np
from isal import igzip
from nibabel.nifti1 import Nifti1Header
from nibabel.nifti2 import Nifti2Header
from nibabel.wrapstruct import WrapStructError

from cvd_core import limits
from cvd_core.errors import InputError
from cvd_core.files import InputFile
from cvd_core.imaging.readers.kinds import InflateError, is_gzip
from cvd_core.imaging.readers.wording import damaged

LABEL_INTENT = 1002
_STREAM_ERRORS = (EOFError, OSError, InflateError)
_MOST_DEFLATE_RATIO = 1032
_MOST_HEADER_BYTES = 16 * 1024**2
_CHUNK_BYTES = 8 * 1024**2


def parse_header(block: bytes) -> Nifti1Header:
    """Unchecked, since nibabel's repairs would turn a missing spacing into 1 mm."""
    layout = Nifti2Header if block[4:8] == b"n+2\0" else Nifti1Header
    return layout(block[: layout.sizeof_hdr], check=False)


@dataclass(frozen=True, eq=False)
class NiftiFile:
    file: InputFile
    header: Nifti1Header = field(repr=False)
    shape: tuple[int, ...]
    """The file's three spatial axes, then time."""

    @classmethod
    def open(cls, file: InputFile) -> "NiftiFile":
        try:
            header = parse_header(_stream(file).read(Nifti2Header.sizeof_hdr))
            dtype = header.get_data_dtype()
        except (*_STREAM_ERRORS, WrapStructError, KeyError) as error:
            raise damaged(file.name, "its header cannot be read") from error
        if dtype.kind not in "iufc":
            raise InputError(f"{file.name} holds colours or other values that are no grey levels.")
        shape = _shape(header, file.name)
        limits.VOXELS.check(math.prod(shape), file.name)
        limits.UNPACKED_BYTES.check(math.prod(shape) * dtype.itemsize, file.name)
        return cls(file, header, shape)

    @property
    def n_bytes(self) -> int:
        return math.prod(self.shape) * self.header.get_data_dtype().itemsize

    def voxels(self) -> np.ndarray:
        """Scaled as the header asks, in the machine's byte order."""
        dtype = self.header.get_data_dtype()
        array = self._stored_bytes(self.n_bytes).view(dtype)
        array = array.astype(dtype.newbyteorder("="), copy=False).reshape(self.shape, order="F")
        if dtype.kind == "c":
            array = np.abs(array)
        slope, intercept = float(self.header["scl_slope"]), float(self.header["scl_inter"])
        intercept = intercept if math.isfinite(intercept) else 0.0
        if math.isfinite(slope) and slope != 0 and (slope, intercept) != (1, 0):
            return array.astype(np.float32) * slope + intercept
        return array.astype(np.float32, copy=False) if array.dtype.kind == "f" else array

    def _stored_bytes(self, n_bytes: int) -> np.ndarray:
        offset = max(float(self.header["vox_offset"]), self.header.single_vox_offset)
        most_bytes = len(self.file.data) * (_MOST_DEFLATE_RATIO if is_gzip(self.file.data) else 1)
        too_short = damaged(self.file.name, "it holds fewer voxels than its header declares")
        if not offset <= _MOST_HEADER_BYTES or n_bytes > most_bytes:
            raise too_short
        stored = np.empty(n_bytes, np.uint8)
        try:
            stream = _stream(self.file)
            stream.read(int(offset))
            for start in range(0, n_bytes, _CHUNK_BYTES):
                chunk = stored[start : start + _CHUNK_BYTES]
                if stream.readinto(chunk.data) < len(chunk):
                    raise too_short
            stream.read(1)  # reaching the end makes gzip verify its checksum
        except _STREAM_ERRORS as error:
            raise damaged(self.file.name) from error
        return stored


def _stream(file: InputFile) -> io.BufferedIOBase:
    stream = io.BytesIO(file.data)
    return igzip.GzipFile(fileobj=stream) if is_gzip(file.data) else stream


def _shape(header: Nifti1Header, name: str) -> tuple[int, ...]:
    rank, *sizes = map(int, header["dim"])
    if not 2 <= rank <= 7 or min(sizes[:rank]) < 1:
        raise damaged(name, f"its header declares the shape {tuple(sizes[: max(rank, 0)])}")
    sizes = [*sizes[:rank], 1]
    beyond_space = [size for size in sizes[3:] if size > 1]
    if len(beyond_space) > 1:
        raise InputError(f"{name} has the shape {tuple(sizes[:rank])}; a cine has at most four axes.")
    return (*sizes[:3], math.prod(beyond_space))
