"""Files in and out: one in-memory form for uploads and paths, and writes that are whole or absent."""

import uuid
from dataclasses import dataclass, field
from pathlib import Path

from cvd_core import limits
from cvd_core.errors import InputError


@dataclass(frozen=True)
class InputFile:
    """A named file held in memory, so that an upload never has to touch the disk."""

    name: str
    data: bytes = field(repr=False)

    @classmethod
    def read(cls, path: Path) -> "InputFile":
        try:
            limits.FILE_BYTES.check(path.stat().st_size, path.name)
            return cls(path.name, path.read_bytes())
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def write_whole(path: Path, data: bytes) -> None:
    """Write `data` so that an interruption leaves either the old file or the whole new one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex}.partial")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def require_apart(output: Path, *inputs: Path) -> None:
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise InputError(f"Writing to {output} would overwrite an input. Choose another output file.")
