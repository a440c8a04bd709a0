"""A whole case as one file: a zip of `case.json` and, if there is an MRI, `mri.safetensors`."""

import io
import json
import math
import zipfile
import zlib
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from cvd_core import limits
from cvd_core.case import Case
from cvd_core.errors import InputError
from cvd_core.files import InputFile
from cvd_core.records.fields import FIELDS
from cvd_core.risk.options import RiskOptions

EXTENSION = "cvdcase"
VERSION = 1
_HEADER, _ARRAYS = "case.json", "mri.safetensors"
_DAMAGE = (zipfile.BadZipFile, zlib.error, SafetensorError, EOFError, RuntimeError, OverflowError)
_WRONG_SHAPE = (AttributeError, LookupError, TypeError, ValueError)


def case_to_bytes(case: Case) -> bytes:
    header: dict[str, Any] = {
        "version": VERSION,
        "code": case.code,
        "patient_id": case.patient_id,
        "record": {name: _stored(name, v) for name, v in case.record.items() if not math.isnan(v)},
        "risk_options": case.risk_options and case.risk_options.as_json(),
        "mri": None,
    }
    members = {}
    if case.mri is not None:
        from cvd_core.imaging.reading_parts import to_parts

        header["mri"], arrays = to_parts(case.mri)
        # Reversed axes match how the pixels lie in memory, and compress better.
        members[_ARRAYS] = save({name: np.ascontiguousarray(array.T) for name, array in arrays.items()})
    members[_HEADER] = json.dumps(header, indent=1).encode()
    limits.UNPACKED_BYTES.check(sum(map(len, members.values())), "The case")
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    limits.FILE_BYTES.check(packed.tell(), "The case")
    return packed.getvalue()


def read_case(file: InputFile) -> Case:
    try:
        with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
            limits.UNPACKED_BYTES.check(sum(member.file_size for member in archive.infolist()), file.name)
            limits.DOCUMENT_BYTES.check(archive.getinfo(_HEADER).file_size, file.name)
            header = json.loads(_member(archive, _HEADER))
            if header["version"] > VERSION:
                raise InputError(f"{file.name} was saved by a newer release. Upgrade to open it.")
            return _case(header, archive)
    except (*_DAMAGE, *_WRONG_SHAPE) as error:
        raise InputError(f"{file.name} is not a case file, or is damaged. Download it again.") from error


def _case(header: dict[str, Any], archive: zipfile.ZipFile) -> Case:
    options = header["risk_options"]
    case = Case(
        patient_id=str(header["patient_id"]),
        record={name: _canonical(name, value) for name, value in header["record"].items()},
        risk_options=options and RiskOptions.from_json(options),
        code=str(header["code"]),
    )
    if header["mri"] is not None:
        from cvd_core.imaging.reading_parts import from_parts

        arrays = {name: array.T for name, array in load(_member(archive, _ARRAYS)).items()}
        case.mri = from_parts(header["mri"], arrays)
    return case


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    """Asking for the declared size keeps a member that lies about it from being inflated any further."""
    with archive.open(name) as member:
        return member.read(archive.getinfo(name).file_size + 1)


def _levels(name: str) -> tuple[str, ...]:
    return FIELDS[name].levels if name in FIELDS else ()


def _stored(name: str, value: float) -> str | float:
    """A category is stored in words, so that it keeps its meaning if the codes ever change."""
    return _levels(name)[int(value)] if _levels(name) else float(value)


def _canonical(name: str, stored: str | float) -> float:
    value = float(_levels(name).index(str(stored)) if _levels(name) else stored)
    if not math.isfinite(value):
        raise ValueError(name)
    return value
