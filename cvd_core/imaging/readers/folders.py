"""The files under a path, and the order of their names."""

import os
import re
from pathlib import Path

from cvd_core import limits
from cvd_core.errors import InputError
from cvd_core.files import InputFile
from cvd_core.imaging.readers.wording import listed

_CLUTTER = {"__macosx", "thumbs.db", "desktop.ini", "dicomdir"}


def name_order(name: str) -> tuple[list[str], str]:
    """A sort key under which frame2 comes before frame10."""
    return [part.zfill(64) if part.isdigit() else part for part in re.split(r"(\d+)", name.casefold())], name


def study_name(file_name: str) -> str:
    """The top folder's name, or else the file's without its extension."""
    top, slash, _ = file_name.partition("/")
    return top if slash else re.sub(r"(?i)(?<=.)\.(nii(\.gz)?|zip|dcm|ima|png|jpe?g)$", "", top)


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


def files_under(*paths: Path) -> list[InputFile]:
    """`paths_under` each path, in memory. A folder's files are named from the folder down, as in a zip."""
    named = [(_name(file, path), file) for path in paths for file in paths_under(path)]
    source = listed(map(str, paths))
    if not named:
        raise InputError(f"There are no files in {source}.")
    limits.FILES.check(len(named), source)
    limits.UNPACKED_BYTES.check(sum(file.stat().st_size for _, file in named), source)
    return [InputFile(name, InputFile.read(file).data) for name, file in named]


def as_text(name: str) -> str:
    """A path's bytes that are not UTF-8 are replaced, since names go on into JSON and CSV."""
    return name.encode(errors="replace").decode()


def _name(file: Path, top: Path) -> str:
    folder = top.resolve().name.lstrip(".")
    return as_text(file.name if file == top else f"{folder}/{file.relative_to(top).as_posix()}")


def _refuse_folder(error: OSError) -> None:
    raise InputError(f"Cannot read {error.filename}: {error.strerror}.")
