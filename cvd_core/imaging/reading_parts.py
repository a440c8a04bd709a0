"""A reading as plain parts, a JSON-able header and named arrays, for storing without pickle."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import numpy as np

from cvd_core.errors import InputError
from cvd_core.imaging.edits import Edit, Exclusion, LoadedMask, PhaseChoice, Stroke
from cvd_core.imaging.exports.parts import study_from_parts, study_to_parts
from cvd_core.imaging.reading import Reading
from cvd_core.imaging.unet.result import NETWORKS, Segmentation

VERSION = 1
_EDITS: dict[str, type[Edit]] = {kind.__name__: kind for kind in (Stroke, Exclusion, PhaseChoice, LoadedMask)}


def to_parts(reading: Reading) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    study, pixels = study_to_parts(reading.study)
    arrays = {
        "pixels": pixels,
        "mask": reading.segmentation.mask,
        "uncertainty": reading.segmentation.uncertainty,
    }
    edits = []
    for number, edit in enumerate(reading.edits):
        values = {field.name: getattr(edit, field.name) for field in fields(edit)}
        plain = {name: value for name, value in values.items() if not isinstance(value, np.ndarray)}
        arrays |= {f"edit.{number}.{name}": value for name, value in values.items() if name not in plain}
        edits.append({"kind": type(edit).__name__, "description": str(edit), "values": plain})
    header = {
        "version": VERSION,
        "study": study,
        "heart_found": bool(reading.segmentation.heart_found),
        "model_version": reading.segmentation.model_version,
        "network": reading.network,
        "anterior_clockwise": reading.anterior_clockwise,
        "edits": edits,
    }
    return header, arrays


def from_parts(header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> Reading:
    try:
        if header["version"] > VERSION:
            raise InputError("The MRI was saved by a newer version of this software. Update it to open this.")
        reading = _unedited(header, arrays)
        for number, edit in enumerate(header["edits"]):
            values = edit["values"] | _under(f"edit.{number}.", arrays)
            reading = reading.with_edit(_EDITS[edit["kind"]](**values))
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"The saved MRI is damaged ({error}). Open the original images instead.") from error
    return reading


def _unedited(header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> Reading:
    study = study_from_parts(header["study"], arrays["pixels"])
    mask, uncertainty, network = arrays["mask"], arrays["uncertainty"], header["network"]
    LoadedMask("The saved mask", mask).check(study.pixels.shape)
    if uncertainty.shape != mask.shape or uncertainty.dtype != np.uint8:
        raise ValueError("its uncertainty does not fit its mask")
    if network not in NETWORKS:
        raise ValueError(f"it names an unknown network, {network!r}")
    segmentation = Segmentation(mask, uncertainty, bool(header["heart_found"]), str(header["model_version"]))
    return Reading(study, segmentation, network, anterior_clockwise=header["anterior_clockwise"])


def _under(prefix: str, arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {name.removeprefix(prefix): arrays[name] for name in arrays if name.startswith(prefix)}
