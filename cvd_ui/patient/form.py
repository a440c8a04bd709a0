"""The record's form, by stage of the work-up; or the form of a model that has its own fields."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from cvd_core.case import Case
from cvd_core.records.field import Field
from cvd_core.records.fields import FIELDS
from cvd_core.risk import angina, eligibility
from cvd_core.systems.trained import ModelCard
from cvd_ui.patient.inputs import choice_input, field_input
from cvd_ui.session import case_key

_LIPID_UNITS = ("mg/dL", "mmol/L")
_OWN_FORM_HEIGHT = 470


def draw(case: Case, model: ModelCard) -> list[str]:
    """Edit the case's record, and return what is wrong with the numbers that were typed."""
    if (fields := eligibility.own_fields(model)) is None:
        return _patient_record(case)
    with st.container(height=_OWN_FORM_HEIGHT):
        _identifier(case)
        return _in_pairs(
            fields, lambda field: field_input(field, case.record, eligibility.record_key(model, field))
        )


def lipid_unit(field: Field) -> str | None:
    return st.session_state.get("lipid-unit") if _LIPID_UNITS[1] in field.units else None


def _patient_record(case: Case) -> list[str]:
    def edit(field: Field) -> str:
        return field_input(field, case.record, field.name, lipid_unit(field))

    history, resting, exercise, factors = st.tabs(
        ["History", "Resting tests", "Exercise, imaging", "Risk factors"]
    )
    with history:
        faults = _in_pairs([FIELDS["age"], FIELDS["sex"]], edit)
        _chest_pain(case.record)
        faults += _in_pairs([FIELDS[name] for name in eligibility.EXCLUSIONS], edit)
        _identifier(case)
    with resting:
        faults += _in_pairs(_of_stage("resting"), edit)
        st.segmented_control(
            "Unit of cholesterol",
            _LIPID_UNITS,
            default=_LIPID_UNITS[0],
            required=True,
            key="lipid-unit",
            persist_state="session",
        )
    with exercise:
        faults += _in_pairs(_of_stage("exercise") + _of_stage("imaging"), edit)
    with factors:
        st.caption("For the guideline scores. The model does not use these.")
        faults += _in_pairs([*_of_stage("guideline"), FIELDS["known_cvd"]], edit)
    return faults


def _of_stage(stage: str) -> list[Field]:
    return [field for field in FIELDS.values() if field.stage == stage]


def _in_pairs(fields: Sequence[Field], edit: Callable[[Field], str]) -> list[str]:
    faults = []
    for start in range(0, len(fields), 2):
        for column, field in zip(st.columns(2), fields[start:], strict=False):
            with column:
                faults.append(edit(field))
    return list(filter(None, faults))


def _chest_pain(record: dict[str, float]) -> None:
    keys = {question: case_key(f"angina:{question.name}") for question in angina.QUESTIONS}
    for key, answer in zip(keys.values(), angina.known_answers(record.get("chest_pain")), strict=True):
        st.session_state.setdefault(key, answer)

    def answered() -> float | None:
        return angina.chest_pain([st.session_state.get(key) for key in keys.values()])

    def store() -> None:
        record.pop("chest_pain", None)
        if (pain := answered()) is not None:
            record["chest_pain"] = pain

    def ask(question: Field) -> str:
        choice_input(question, keys[question], store, lasting=True)
        return ""

    discomfort = st.session_state[keys[angina.QUESTIONS[0]]]
    _in_pairs(angina.QUESTIONS if discomfort else angina.QUESTIONS[:1], ask)
    if discomfort and "chest_pain" in record:
        pain = f"Chest pain: **{angina.PAIN.show(record['chest_pain'])}**"
        st.caption(pain if answered() is not None else f"{pain}, as recorded. Answering replaces it.")


def _identifier(case: Case) -> None:
    key = case_key("patient-id")
    st.session_state.setdefault(key, case.patient_id)
    st.text_input("Identifier", key=key, placeholder="Optional", on_change=partial(_rename, case, key))


def _rename(case: Case, key: str) -> None:
    case.patient_id = st.session_state[key].strip()
