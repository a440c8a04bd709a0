"""The model file: one safetensors file whose header holds a card and the estimator's structure as JSON."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file, save

from cvd_core import limits
from cvd_core.errors import CvdError, InputError
from cvd_core.records.field import Field
from cvd_core.systems.registry import SYSTEMS
from cvd_core.systems.storable import allow, pack, unpack

SUFFIX = ".safetensors"
FORMAT_VERSION = 1
_KEY = "cvd-model"

allow(Field)


def to_bytes(card: dict[str, Any], body: dict[str, Any]) -> bytes:
    """`card` is plain data that can be read without the system's code; `body` holds the estimator."""
    allow(SYSTEMS[card["system"]].load())
    arrays: dict[str, np.ndarray] = {}
    header = {"format": FORMAT_VERSION, "card": pack(card, arrays), "body": pack(body, arrays)}
    return save(arrays, {_KEY: json.dumps(header, separators=(",", ":"))})


def read_card(path: Path) -> dict[str, Any]:
    return unpack(_header(path)["card"], {})


def read_body(path: Path, system: str) -> dict[str, Any]:
    allow(SYSTEMS[system].load())
    return unpack(_header(path)["body"], load_file(path))


@contextmanager
def refusing_damage(path: Path) -> Iterator[None]:
    """A file can be wrong in any way, so every failure while reading or first using it means the same."""
    try:
        yield
    except (CvdError, ImportError):
        raise
    except Exception as error:
        raise InputError(f"{path.name} is damaged or is not a model file. Train the model again.") from error


def _header(path: Path) -> dict[str, Any]:
    limits.FILE_BYTES.check(path.stat().st_size, path.name)
    with safe_open(path, "numpy") as file:
        header = json.loads(file.metadata()[_KEY])
    if header["format"] > FORMAT_VERSION:
        raise InputError(
            f"{path.name} is in model format {header['format']}, and this version reads up to "
            f"{FORMAT_VERSION}. Upgrade cvd-dashboard to use it."
        )
    return header
