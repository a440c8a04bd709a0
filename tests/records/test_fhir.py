import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cvd_core.errors import InputError
from cvd_core.records.frames import record_at
from tests.records.tables import read_text

LOINC, SNOMED = "http://loinc.org", "http://snomed.info/sct"


def concept(system, code, **more):
    return {"coding": [{"system": system, "code": code}], **more}


def quantity(value, unit):
    return {"valueQuantity": {"value": value, "code": unit}}


def about(kind, code, patient="a", when="2024-03-01", **more):
    subject = {"reference": f"Patient/{patient}"}
    return {"resourceType": kind, "code": code, "subject": subject, "effectiveDateTime": when, **more}


def observed(loinc, value, unit, **more):
    return about("Observation", concept(LOINC, loinc), **quantity(value, unit), **more)


def read_bundle(*resources):
    return read_text(
        json.dumps({"resourceType": "Bundle", "entry": [{"resource": each} for each in resources]})
    )


WOMAN = {"resourceType": "Patient", "id": "a", "gender": "female", "birthDate": "1963-03-02"}
MAN = {"resourceType": "Patient", "id": "b", "gender": "male", "birthDate": "1950-03-01"}
PRESSURES = [
    {"code": concept(LOINC, "8480-6"), **quantity(142, "mm[Hg]")},
    {"code": concept(LOINC, "8462-4"), **quantity(88, "mm[Hg]")},
]
RESOURCES = [
    WOMAN,
    MAN,
    about("Observation", concept(LOINC, "85354-9", text="Blood pressure"), component=PRESSURES),
    observed("2093-3", 300, "mg/dL", when="2019-05-01T10:00:00+02:00"),
    observed("14647-2", 5.172, "mmol/L"),
    observed("2093-3", 900, "mg/dL", when="2024-06-01", status="entered-in-error"),
    about(
        "Observation",
        concept(LOINC, "2089-1", text="Cholesterol"),
        when="2024-06-01",
        **quantity(99, "mg/dL"),
    ),
    observed("8867-4", 70, "/min"),
    observed("1558-6", 130, "mg/dL"),
    observed("98979-8", 81, "mL/min/{1.73_m2}"),
    observed("8302-2", 65, "[in_i]"),
    about("Observation", concept(LOINC, "72166-2"), valueCodeableConcept=concept(SNOMED, "8517006")),
    about("Observation", {"text": "Chest pain type"}, valueCodeableConcept={"text": "Atypical angina"}),
    about("Condition", concept(SNOMED, "44054006"), verificationStatus=concept("", "refuted")),
    observed("29463-7", 200, "[lb_av]", patient="b"),
    about("Condition", concept(SNOMED, "429559004"), "b"),
    about("Condition", concept("http://hl7.org/fhir/sid/icd-10", "I25.2"), "b"),
]


@given(st.permutations(RESOURCES))
def test_each_patient_gets_their_own_latest_valid_findings(resources):
    records = read_bundle(*resources)
    frame = records.frame.sort_values("id")
    assert record_at(frame, 0) == pytest.approx(
        {"age": 60, "sex": 0, "chest_pain": 2, "resting_bp_mmhg": 142, "cholesterol_mg_dl": 200}
        | {"fasting_glucose_high": 1, "egfr": 81, "height_cm": 165.1, "smoking": 1}
    )
    assert record_at(frame, 1) == pytest.approx(
        {"age": 74, "sex": 1, "chest_pain": 3, "known_coronary_disease": 1, "weight_kg": 90.718474}
    )
    assert not records.problem.any()


def test_a_bundle_without_chest_pain_is_read_but_gets_no_probability():
    records = read_bundle(WOMAN, observed("2093-3", 200, "mg/dL"))
    assert record_at(records.frame, 0) == {"age": 60, "sex": 0, "cholesterol_mg_dl": 200}
    assert "chest_pain" in records.problem[0]


@pytest.mark.parametrize("unit", ["umol/L", None])
def test_a_unit_that_is_strange_or_absent_is_a_problem(unit):
    records = read_bundle(WOMAN, observed("2093-3", 200, unit))
    assert "is not a number in mg/dL" in records.problem[0]


@pytest.mark.parametrize(
    ("resources", "message"),
    [
        ([observed("2093-3", 200, "mg/dL")], "holds no Patient"),
        ([MAN, observed("2093-3", 200, "mg/dL")], "about Patient/a, who is not"),
        ([{**WOMAN, "birthDate": "March"}], "not a valid FHIR"),
        ([WOMAN, about("Observation", "2093-3")], "not a valid FHIR"),
    ],
)
def test_a_faulty_bundle_is_refused(resources, message):
    with pytest.raises(InputError, match=message):
        read_bundle(*resources)
