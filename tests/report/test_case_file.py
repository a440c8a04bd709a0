import io
import json
import zipfile

import numpy as np
import pytest

from cvd_core import limits
from cvd_core.case import Case
from cvd_core.case_file import case_to_bytes, read_case
from cvd_core.errors import InputError, LimitError
from cvd_core.files import InputFile
from cvd_core.imaging.findings import case_findings
from cvd_core.risk.options import Recalibration, RiskOptions
from tests.report.cases import RECORD, full_case

VERSION_1 = {
    "version": 1,
    "code": "A1B2C3",
    "patient_id": "007",
    "record": {"age": 61.0, "sex": "male", "chest_pain": "typical angina"},
    "risk_options": {"model": "default", "setting": "outpatient", "prevalence": None, "recalibration": None},
    "mri": None,
}


def packed(header):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("case.json", json.dumps(header))
    return InputFile("a.cvdcase", data.getvalue())


def reopened(case):
    return read_case(InputFile("a.cvdcase", case_to_bytes(case)))


def test_a_case_comes_back_whole_and_its_edits_can_still_be_undone():
    case = full_case()
    back = reopened(case)
    assert (back.label, back.code, back.record) == (case.label, case.code, case.record)
    np.testing.assert_array_equal(back.mri.study.pixels, case.mri.study.pixels, strict=True)
    np.testing.assert_array_equal(back.mri.segmentation.uncertainty, case.mri.segmentation.uncertainty)
    assert case_findings(back).as_json() == case_findings(case).as_json()
    np.testing.assert_array_equal(back.mri.undone().undone().mask, case.mri.segmentation.mask)


def test_a_recalibration_and_an_own_cohorts_values_come_back():
    options = RiskOptions(recalibration=Recalibration("abc", -1.2, 0.9, 400, 0.2))
    case = Case("Zoë", {**RECORD, "abc/platelets": 263358.03}, options)
    assert reopened(case) == case


def test_format_version_1_opens():
    record = {"age": 61, "sex": 1, "chest_pain": 3}
    assert read_case(packed(VERSION_1)) == Case(
        "007", record, RiskOptions(setting="outpatient"), code="A1B2C3"
    )


@pytest.mark.parametrize(
    ("file", "message"),
    [
        (packed({**VERSION_1, "version": 2}), "newer release"),
        (packed({**VERSION_1, "record": {"sex": "other word"}}), "damaged"),
        (packed({**VERSION_1, "mri": {}}), "damaged"),
        (packed([]), "damaged"),
        (InputFile("a.cvdcase", packed(VERSION_1).data[:-30]), "damaged"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(file, message):
    with pytest.raises(InputError, match=message):
        read_case(file)


def test_a_case_past_the_limit_is_neither_opened_nor_written(monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", limits.Limit("bytes when unpacked", 100))
    with pytest.raises(LimitError):
        read_case(packed(VERSION_1))
    with pytest.raises(LimitError):
        case_to_bytes(Case(record=dict(RECORD)))
