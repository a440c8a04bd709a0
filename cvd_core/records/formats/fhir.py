"""FHIR R4 bundles: one row for each Patient, from their Observations and Conditions."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from cvd_core.errors import InputError
from cvd_core.records.fields import FIELDS, GLUCOSE
from cvd_core.records.formats.fhir_codes import ANSWERS, CONDITIONS, LOINC
from cvd_core.records.headings import CLINICAL_VOCABULARY
from cvd_core.records.sheet import Sheet, sheet_of_rows

Resource = dict[str, Any]

_FIELD_OF_LOINC = {code: name for name, codes in LOINC.items() for code in codes}
_VOID = {"entered-in-error", "cancelled", "refuted", "unconfirmed", "provisional", "differential"}
_UNDATED = datetime.min.replace(tzinfo=UTC)
_NOTE = "From a FHIR bundle: the latest value of each observation, and the age on the date of the latest one."


def read_bundle(name: str, bundle: Resource) -> Sheet:
    if bundle["resourceType"] != "Bundle":
        raise InputError(
            f"{name} is a FHIR {bundle['resourceType']}. Export a Bundle that holds the Patient."
        )
    try:
        records = [_record(*each, bundle) for each in _by_patient(name, bundle.get("entry", []))]
    except (AttributeError, KeyError, IndexError, TypeError, ValueError) as error:
        raise InputError(f"{name} is not a valid FHIR R4 bundle ({error}).") from error
    names = [
        "id",
        *(key for key, field in FIELDS.items() if field.required or any(key in r for r in records)),
    ]
    rows = [[str(record.get(key, "")) for key in names] for record in records]
    return replace(sheet_of_rows(name, names, rows), notes=(_NOTE,))


def _by_patient(name: str, entries: list[Resource]) -> list[tuple[Resource, list[Resource]]]:
    resources = [(entry.get("fullUrl"), entry["resource"]) for entry in entries if "resource" in entry]
    patients = [(url, each) for url, each in resources if each["resourceType"] == "Patient"]
    if not patients:
        raise InputError(f"{name} holds no Patient. Export the bundle with the Patient included.")
    places: dict[str | None, int] = {None: 0} if len(patients) == 1 else {}
    for place, (url, patient) in enumerate(patients):
        places |= {key: place for key in (url, f"Patient/{patient.get('id')}") if key}
    owned = defaultdict(list)
    for _, resource in resources:
        if resource["resourceType"] in ("Observation", "Condition"):
            reference = resource.get("subject", {}).get("reference")
            relative = reference and "/".join(reference.split("/_history")[0].split("/")[-2:])
            place = places.get(reference, places.get(relative, -1))
            if place < 0:
                raise InputError(
                    f"{name} has a finding about {reference or 'no named subject'}, who is not a Patient in "
                    "the bundle. Export each patient together with their findings."
                )
            owned[place].append(resource)
    return [(patient, owned[place]) for place, (_, patient) in enumerate(patients)]


def _record(patient: Resource, owned: list[Resource], bundle: Resource) -> dict[str, str]:
    valid = [
        each for each in owned if not _VOID & {each.get("status"), *_codes(each.get("verificationStatus"))}
    ]
    record = {"id": patient.get("id") or _identifier(patient), "sex": patient.get("gender", "")}
    for condition in (each for each in valid if each["resourceType"] == "Condition"):
        record |= _diagnosed(condition)
    latest = _UNDATED
    for observation in sorted((each for each in valid if each["resourceType"] == "Observation"), key=_time):
        if found := dict(_observed(observation)):
            record |= found
            latest = _time(observation)
    if "birthDate" in patient:
        on = (
            latest if latest > _UNDATED else _moment(bundle.get("timestamp") or datetime.now(UTC).isoformat())
        )
        born = _moment(patient["birthDate"])
        record["age"] = str(on.year - born.year - ((on.month, on.day) < (born.month, born.day)))
    return record


def _identifier(patient: Resource) -> str:
    return next((each["value"] for each in patient.get("identifier", []) if "value" in each), "")


def _codes(concept: Resource | None, system: str = "") -> list[str]:
    codings = (concept or {}).get("coding", [])
    return [each["code"] for each in codings if "code" in each and system in each.get("system", "")]


def _words(concept: Resource) -> list[str]:
    words = [concept.get("text"), *(each.get("display") for each in concept.get("coding", []))]
    return [*filter(None, words), *_codes(concept)]


def _diagnosed(condition: Resource) -> dict[str, str]:
    snomed = set(_codes(condition.get("code"), "snomed"))
    icd = {code[:3] for code in _codes(condition.get("code"), "icd-10")}
    over = {"resolved", "inactive"} & set(_codes(condition.get("clinicalStatus")))
    return {
        name: value
        for (name, value), (concepts, categories) in CONDITIONS.items()
        if (snomed & set(concepts) or icd & set(categories))
        and (not over or FIELDS[name].stage == "exclusion")
    }


def _observed(observation: Resource) -> Iterator[tuple[str, str]]:
    for part in (observation, *observation.get("component", [])):
        name = _field_name(part.get("code", {}))
        if name and (value := _value(part, name)):
            yield name, value


def _field_name(concept: Resource) -> str | None:
    """By LOINC code; by name where a finding has no code that could say otherwise."""
    loinc = _codes(concept, "loinc.org")
    matches = filter(None, map(CLINICAL_VOCABULARY.match, _words(concept)))
    named = [match.field.name for match in matches if match.field.name in FIELDS]
    coded = [_FIELD_OF_LOINC[code] for code in loinc if code in _FIELD_OF_LOINC]
    return next(iter(coded + [name for name in named if not (loinc and name in LOINC)]), None)


def _value(part: Resource, name: str) -> str:
    field = FIELDS[name]
    if "value" in (quantity := part.get("valueQuantity", {})):
        unit = quantity.get("code") or quantity.get("unit")
        if name != GLUCOSE.name and field.levels:
            unit = ""
        elif not unit:
            unit = "(no unit)"
        return f"{quantity.get('comparator', '')}{quantity['value']} {unit}"
    if concept := part.get("valueCodeableConcept"):
        words = [ANSWERS[code] for code in _codes(concept) if code in ANSWERS] + _words(concept)
        return next((word for word in words if field.code(word) is not None), words[0] if words else "")
    return next(
        (str(part[key]) for key in ("valueBoolean", "valueString", "valueInteger") if key in part), ""
    )


def _time(observation: Resource) -> datetime:
    period = observation.get("effectivePeriod", {})
    times = [observation.get("effectiveDateTime"), observation.get("effectiveInstant"), period.get("end")]
    written = next(filter(None, [*times, period.get("start"), observation.get("issued")]), None)
    return _moment(written) if written else _UNDATED


def _moment(text: str) -> datetime:
    """FHIR allows a year or a month alone, which stands for its middle."""
    moment = datetime.fromisoformat(text + {4: "-07-01", 7: "-15"}.get(len(text), ""))
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
