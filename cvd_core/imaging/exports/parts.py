"""A study as plain parts, a JSON-able header and its pixels, and back again without loss."""

import math
from dataclasses import asdict, fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np

from cvd_core.errors import InputError
from cvd_core.imaging.readers.bounds import check_shape
from cvd_core.imaging.sources import DicomSource, NiftiSource
from cvd_core.imaging.study import Study

VERSION = 1


def study_to_parts(study: Study) -> tuple[dict[str, Any], np.ndarray]:
    header = {
        field.name: _plain(getattr(study, field.name)) for field in fields(study) if field.name != "pixels"
    }
    return {"version": VERSION, **header}, study.pixels


def study_from_parts(header: dict[str, Any], pixels: np.ndarray) -> Study:
    """The parts come from a file that anyone may have altered, so each is checked against its type."""
    version = header.get("version") if isinstance(header, dict) else None
    if isinstance(version, int) and version > VERSION:
        raise InputError(
            f"The study was saved in format {version}; this release reads up to {VERSION}. Update it."
        )
    try:
        if version != VERSION or pixels.ndim != 4 or pixels.dtype.kind not in "iuf" or pixels.size == 0:
            raise ValueError("it has no version, or no four axes of numbers")
        check_shape(pixels.shape, "The saved study")
        hints = {name: hint for name, hint in _hints(Study).items() if name != "pixels"}
        study = Study(pixels, **{name: _typed(header[name], hint) for name, hint in hints.items()})
        _check_consistent(study)
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"The saved study is damaged ({error}). Open the original images.") from error
    return study


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    return asdict(value) if is_dataclass(value) and not isinstance(value, type) else value


@cache
def _hints(kind: type) -> dict[str, Any]:
    return get_type_hints(kind)


def _typed(value: Any, hint: Any) -> Any:
    """JSON's `value` as the annotation `hint` describes it."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is UnionType:
        return _one_of(value, arguments)
    if origin is tuple and isinstance(value, list | tuple):
        hints = [arguments[0]] * len(value) if arguments[-1] is ... else arguments
        return tuple(_typed(item, hint) for item, hint in zip(value, hints, strict=True))
    if origin is dict and isinstance(value, dict):
        return {key: _typed(item, arguments[1]) for key, item in value.items()}
    if isinstance(hint, type) and is_dataclass(hint) and isinstance(value, dict):
        return hint(**{name: _typed(value[name], part) for name, part in _hints(hint).items()})
    if (isinstance(value, int | float) and math.isfinite(value)) if hint is float else type(value) is hint:
        return value
    raise TypeError(f"a value is not of the type {getattr(hint, '__name__', hint)}")


def _one_of(value: Any, hints: tuple[Any, ...]) -> Any:
    if value is None and NoneType in hints:
        return None
    first, *others = (hint for hint in hints if hint is not NoneType)
    try:
        return _typed(value, first)
    except KeyError:
        if not others:
            raise
        return _one_of(value, tuple(others))


def _check_consistent(study: Study) -> None:
    geometry, source, (n_slices, n_frames) = study.geometry, study.source, study.pixels.shape[2:]
    if (
        any(mm is not None and mm <= 0 for mm in geometry.spacing_mm)
        or len(geometry.frame_times_ms or range(n_frames)) != n_frames
        or not np.isfinite(geometry.affine).all()
        or not np.isfinite(study.pixels).all()
    ):
        raise ValueError("its geometry or pixels are impossible")
    if isinstance(source, NiftiSource) and (
        sorted(source.order) != [0, 1, 2]
        or len(source.flips) != 3
        or len(bytes.fromhex(source.header_hex)) not in (348, 540)
    ):
        raise ValueError("its NIfTI header does not fit its pixels")
    if isinstance(source, DicomSource) and (
        [len(frames) for frames in source.images] != [n_frames] * n_slices
        or np.shape(source.positions_mm) not in ((0,), (n_slices, 3))
    ):
        raise ValueError("its DICOM references do not fit its pixels")
