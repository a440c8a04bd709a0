"""The files under a path, and the order of their names."""

import os
import re
from pathlib import Path

from cvd_core import limits
from cvd_core.errors import InputError
from cvd_core.files import InputFile

_CLUTTER = {"__macosx", "thumbs.db", "desktop.ini", "dicomdir"}


def name_order(name: str) -> tuple[list[str], str]:
    """A sort key under which frame2 comes before frame10."""
    return [part.zfill(64) if part.isdigit() else part for part in re.split(r"(\d+)", name.casefold())], name


def is_clutter(name: str) -> bool:
    """Whether an operating system or an archive put this path there, rather than the scanner."""
    parts = [part for part in re.split(r"[/\\]", name.casefold()) if part not in (".", "..")]
    return any(part in _CLUTTER or part.startswith(".") for part in parts)


def paths_under(path: Path) -> list[Path]:
    """The file itself, or the folder's regular files at any depth, in name order."""
    if path.is_file():
        return [path]
    if not path.is_dir():
        raise InputError(f"There is no file or folder {path}.")
    found: list[Path] = []
    for folder, subfolders, names in os.walk(path, onerror=_refuse_folder):
        subfolders[:] = [name for name in subfolders if not is_clutter(name)]
        found += [Path(folder, name) for name in names if not is_clutter(name)]
        limits.FILES.check(len(found), str(path))
    return sorted((file for file in found if file.is_file()), key=lambda file: name_order(str(file)))


def files_under(path: Path) -> list[InputFile]:
    """`paths_under` in memory. A folder's files are named from the folder down, as in a zip of it."""
    paths = paths_under(path)
    if path.is_file():
        return [InputFile.read(path)]
    if not paths:
        raise InputError(f"The folder {path} has no files.")
    limits.UNPACKED_BYTES.check(sum(file.stat().st_size for file in paths), str(path))
    top = path.resolve().name.lstrip(".")
    return [
        InputFile(f"{top}/{file.relative_to(path).as_posix()}", InputFile.read(file).data) for file in paths
    ]


def _refuse_folder(error: OSError) -> None:
    raise InputError(f"Cannot read {error.filename}: {error.strerror}.")
