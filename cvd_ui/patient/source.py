"""Bringing in a patient from a file, an example or another page. Each opens a new case."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import streamlit as st

from cvd_core.case import Case
from cvd_core.risk import eligibility
from cvd_core.risk.examples import EXAMPLES
from cvd_core.risk.options import RiskOptions
from cvd_core.systems.trained import ModelCard
from cvd_ui.draw import plain, user_errors
from cvd_ui.records.upload import upload_records
from cvd_ui.session import case_key, current_case, open_case

if TYPE_CHECKING:
    from cvd_core.records.reader import Records

_MOST_LISTED = 2000


@dataclass(frozen=True)
class _Arrival:
    patient_id: str
    record: dict[str, float]
    problem: str = ""
    warning: str = ""
    options: RiskOptions | None = None


@dataclass
class _Source:
    """The upload outlives the cases that it opens, so that its other rows stay at hand, but no other case."""

    upload_key: str
    last_read: dict[str, tuple[Records, int]] = field(default_factory=dict)
    waiting: _Arrival | None = None
    opened: _Arrival | None = None


def open_patient(patient_id: str, record: Mapping[str, float], options: RiskOptions | None = None) -> None:
    """Go to the Patient page with a new case. An MRI in the open case is not dropped without asking."""
    _arrive(_forget_upload(), _Arrival(patient_id, dict(record), options=options))
    st.switch_page("pages/patient.py")


def draw(model: ModelCard) -> None:
    source, fields = _source(), eligibility.own_fields(model)
    if fields is None:
        key = case_key("example")
        st.selectbox(
            "Example",
            EXAMPLES,
            index=None,
            key=key,
            on_change=_pick_example,
            args=(key,),
            placeholder="Try an example patient",
            label_visibility="collapsed",
        )
    with st.expander("Upload a record"), user_errors():
        key = f"{source.upload_key}:{model.version if fields else ''}"
        records = upload_records(key, label="Patient record", fields=fields)
        if records is not None:
            chosen = records, _choose_row(records, f"{key}:row")
            if chosen != source.last_read.get(key):
                source.last_read[key] = chosen
                _arrive(source, _arrival(model, *chosen))
                if not source.waiting:
                    st.rerun()  # The widgets drawn so far belong to the case that was closed.
        elif source.last_read.pop(key, None):
            source.waiting = None


def row_warning(model: ModelCard) -> str:
    """What the reader said of the row that the case was opened from, if the model uses that row."""
    opened = _source().opened
    used = opened and any(eligibility.record_key(model, field) in opened.record for field in model.fields)
    return opened.warning if opened and used else ""


def ask_if_waiting() -> bool:
    """Ask about a patient who has not been opened yet. No probability should stand beside the question."""
    source = _source()
    if (arrival := source.waiting) is None:
        return False
    if arrival.problem:
        st.error(plain(f"This record gets no probability. {arrival.problem}"))
    has_mri = current_case().mri is not None
    if has_mri:
        st.warning("The open case holds an MRI study. Does the new record belong to the same patient?")
    with st.container(horizontal=True):
        new_case = "Another patient: open a new case" if has_mri else "Open it with those values blank"
        st.button(new_case, type="primary", on_click=_open, args=(source, arrival))
        if has_mri:
            st.button("The same patient: keep the MRI", on_click=_open, args=(source, arrival, True))
        if st.button("Cancel"):
            _forget_upload()
            st.rerun()
    return True


def _source() -> _Source:
    return st.session_state.get(case_key("source")) or _forget_upload()


def _forget_upload() -> _Source:
    for key in [key for key in st.session_state if "patient-upload" in str(key)]:
        del st.session_state[key]
    st.session_state["uploads"] = st.session_state.get("uploads", 0) + 1
    st.session_state[case_key("source")] = source = _Source(f"patient-upload-{st.session_state['uploads']}")
    return source


def _pick_example(key: str) -> None:
    if title := st.session_state[key]:
        st.session_state[key] = None
        _arrive(_forget_upload(), _Arrival(f"Example {list(EXAMPLES).index(title) + 1}", EXAMPLES[title]))


def _choose_row(records: Records, key: str) -> int:
    rows, key = len(records.frame), f"{key}:{id(records)}"
    if rows == 1:
        return 0
    if rows > _MOST_LISTED:
        return st.number_input(f"Row (1 to {rows:,})", 1, rows, key=key, persist_state="session") - 1
    labels = [
        f"Row {number}" + f": {name}" * (name != str(number))
        for number, name in enumerate(records.frame["id"], 1)
    ]
    title = f"Patient ({rows:,} in the file)"
    return st.selectbox(title, range(rows), format_func=labels.__getitem__, key=key, persist_state="session")


def _arrival(model: ModelCard, records: Records, row: int) -> _Arrival:
    frame = records.frame
    record = eligibility.record_for(model, frame, row)
    patient_id = str(frame["id"].iloc[row]) if "id" in records.mapping.values() else ""
    return _Arrival(patient_id, record, records.problem.iloc[row], records.warning.iloc[row])


def _arrive(source: _Source, arrival: _Arrival) -> None:
    if arrival.problem or current_case().mri is not None:
        source.waiting = arrival
    else:
        _open(source, arrival)


def _open(source: _Source, arrival: _Arrival, same_patient: bool = False) -> None:
    old, new = current_case(), Case(arrival.patient_id, dict(arrival.record))
    if same_patient:
        new.record, new.patient_id = old.record | new.record, new.patient_id or old.patient_id
        new.mri, new.code = old.mri, old.code
    new.risk_options = arrival.options or old.risk_options
    open_case(new)
    source.waiting, source.opened = None, arrival
    st.session_state[case_key("source")] = source
