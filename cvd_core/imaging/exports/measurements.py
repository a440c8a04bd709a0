"""Measurements as JSON and as CSV. Both take what `Findings.as_json` gives."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

_SPREAD = {
    "spacing_mm": ("spacing_x_mm", "spacing_y_mm", "spacing_slice_mm"),
    "shape": ("width_px", "height_px", "slices", "frames"),
}
_DIAGNOSES = ("NOR", "MINF", "DCM", "HCM", "RV")
_NOT_TABULAR = ("volume_curve", "segments", "fingerprint")


def measurements_json(measurements: Mapping[str, Any]) -> bytes:
    return json.dumps(measurements, indent=2, ensure_ascii=False, allow_nan=False).encode() + b"\n"


def measurements_csv(studies: Iterable[Mapping[str, Any]]) -> bytes:
    """One row a study. What the input cannot support is blank."""
    import pandas as pd

    from cvd_core.records.spreadsheet import to_csv

    rows = [_row(study) for study in studies]
    columns = dict.fromkeys(name for row in sorted(rows, key=len, reverse=True) for name in row)
    return to_csv(pd.DataFrame(rows, columns=list(columns)))


def _row(measurements: Mapping[str, Any]) -> dict[str, Any]:
    row: dict[str, Any] = {}
    for name, value in measurements.items():
        if name in _SPREAD:
            row |= zip(_SPREAD[name], value or [None] * len(_SPREAD[name]), strict=True)
        elif name == "diagnosis":
            row |= {f"diagnosis_{code}": value and value[code] for code in _DIAGNOSES}
        elif name not in _NOT_TABULAR:
            row[name] = " | ".join(value) if isinstance(value, list | tuple) else value
    return row
