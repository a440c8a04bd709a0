"""The patient's details in DICOM files."""

import re
from collections.abc import Sequence
from datetime import datetime

from cvd_core.imaging.readers.dicom.attributes import Attributes
from cvd_core.imaging.readers.dicom.file import DicomFile
from cvd_core.imaging.readers.wording import two_patients
from cvd_core.imaging.study import HEIGHT_CM, WEIGHT_KG, Patient, within

_AGE_YEARS = (0.001, 120.0)
_DAYS_A_YEAR = 365.25
_YEARS_PER_UNIT = {"Y": 1.0, "M": 1 / 12, "W": 7 / _DAYS_A_YEAR, "D": 1 / _DAYS_A_YEAR}


def refuse_two_patients(files: Sequence[DicomFile]) -> None:
    for keyword in ("PatientID", "PatientName"):
        values = {file.attributes.text(keyword).strip("^ ") for file in files} - {""}
        if len({value.casefold() for value in values}) > 1:
            raise two_patients(values)


def patient_of(attributes: Attributes) -> Patient:
    return Patient(
        id=attributes.text("PatientID"),
        sex={"F": "female", "M": "male"}.get(attributes.text("PatientSex").upper()),
        age_years=within(_stated_age(attributes) or _age_from_dates(attributes), _AGE_YEARS),
        height_cm=within(round(100 * (attributes.number("PatientSize") or 0), 1), HEIGHT_CM),
        weight_kg=within(attributes.number("PatientWeight"), WEIGHT_KG),
    )


def valid_date(text: str) -> datetime | None:
    try:
        return datetime.strptime(text, "%Y%m%d") if len(text) == 8 else None
    except ValueError:
        return None


def _stated_age(attributes: Attributes) -> float | None:
    age = re.fullmatch(r"([0-9]{1,3})([YMWD])", attributes.text("PatientAge"))
    return int(age[1]) * _YEARS_PER_UNIT[age[2]] if age else None


def _age_from_dates(attributes: Attributes) -> float | None:
    born, scanned = valid_date(attributes.text("PatientBirthDate")), valid_date(attributes.text("StudyDate"))
    if born is None or scanned is None:
        return None
    return scanned.year - born.year - ((scanned.month, scanned.day) < (born.month, born.day))
