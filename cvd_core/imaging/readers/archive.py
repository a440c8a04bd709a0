"""Opening zips in memory. An entry's name is only ever a label, so none can escape to the disk."""

import io
import struct
import zipfile
from collections import defaultdict
from collections.abc import Sequence

from isal import isal_zlib

from cvd_core import limits
from cvd_core.errors import InputError
from cvd_core.files import InputFile
from cvd_core.imaging.readers.bounds import check_packing
from cvd_core.imaging.readers.folders import is_clutter, name_order
from cvd_core.imaging.readers.kinds import HEAD_BYTES, InflateError, Kind, kind_of
from cvd_core.imaging.readers.wording import damaged

_DEEPEST_ZIP = 2
_LOCAL_HEADER = struct.Struct("<4s22xHH")
_ENCRYPTED = 0x1
_LARGE_ENTRY_BYTES = 4 * 1024**2


def sort_by_kind(files: Sequence[InputFile]) -> dict[Kind, list[InputFile]]:
    """The files, with each zip replaced by its entries in name order."""
    sorter = _Sorter()
    sorter.count(len(files), 0, "The upload")
    for file in files:
        limits.FILE_BYTES.check(len(file.data), file.name)
        sorter.add(file, depth=0)
    return sorter.files


class _Sorter:
    """Holds one budget of files and bytes for the whole upload, however it is split among zips."""

    def __init__(self) -> None:
        self.files: dict[Kind, list[InputFile]] = defaultdict(list)
        self._n_files = self._n_bytes = 0

    def count(self, n_files: int, n_bytes: int, source: str) -> None:
        self._n_files += n_files
        self._n_bytes += n_bytes
        limits.FILES.check(self._n_files, source)
        limits.UNPACKED_BYTES.check(self._n_bytes, source)

    def add(self, file: InputFile, depth: int) -> None:
        kind = kind_of(file.name, file.data)
        if kind is Kind.ZIP:
            self._add_zip(file, depth + 1)
        elif kind not in (Kind.DAMAGED, Kind.OTHER) or not is_clutter(file.name):
            self.files[kind].append(file)

    def _add_zip(self, archive: InputFile, depth: int) -> None:
        if depth > _DEEPEST_ZIP:
            raise InputError(f"{archive.name} lies more than {_DEEPEST_ZIP} zips deep. Unpack it first.")
        entries = _entries(archive)
        self.count(len(entries), sum(entry.file_size for entry in entries), archive.name)
        for entry in entries:
            limits.FILE_BYTES.check(entry.file_size, f"{entry.filename} in {archive.name}")
        check_packing(sum(entry.file_size for entry in entries), len(archive.data), archive.name)
        for entry in sorted(entries, key=lambda entry: name_order(entry.filename)):
            self.add(InputFile(entry.filename, _contents(archive, entry)), depth)


def _entries(archive: InputFile) -> list[zipfile.ZipInfo]:
    try:
        entries = zipfile.ZipFile(io.BytesIO(archive.data)).infolist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OverflowError) as error:
        raise damaged(archive.name, "its list of files cannot be read") from error
    return [entry for entry in entries if not entry.filename.endswith("/") and not is_clutter(entry.filename)]


def _contents(archive: InputFile, entry: zipfile.ZipInfo) -> bytes:
    """Never more than the declared size, and only the head of a large entry that is no image.

    ISA-L inflates twice as fast as the zlib inside `zipfile`, and inflating is much of the reading time.
    """
    if entry.flag_bits & _ENCRYPTED:
        raise InputError(f"{archive.name} is protected by a password. Unpack it first.")
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError(f"{archive.name} is not compressed with Deflate, the usual method. Unpack it first.")
    try:
        if entry.file_size > _LARGE_ENTRY_BYTES:
            head = _inflate(archive, entry, HEAD_BYTES)
            if kind_of(entry.filename, head) in (Kind.OTHER, Kind.DAMAGED):
                return head
        data = _inflate(archive, entry, entry.file_size + 1)
    except (InflateError, struct.error, OverflowError) as error:
        raise damaged(f"{entry.filename} in {archive.name}") from error
    if len(data) != entry.file_size or isal_zlib.crc32(data) != entry.CRC:
        raise damaged(f"{entry.filename} in {archive.name}", "its size or checksum is wrong")
    return data


def _inflate(archive: InputFile, entry: zipfile.ZipInfo, most_bytes: int) -> bytes:
    _, name_length, extra_length = _LOCAL_HEADER.unpack_from(archive.data, entry.header_offset)
    start = entry.header_offset + _LOCAL_HEADER.size + name_length + extra_length
    packed = memoryview(archive.data)[start : start + entry.compress_size]
    if entry.compress_type == zipfile.ZIP_STORED:
        return bytes(packed[:most_bytes])
    return isal_zlib.decompressobj(-isal_zlib.MAX_WBITS).decompress(packed, most_bytes)
