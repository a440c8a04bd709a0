"""The estimate for a patient who is alike but for some findings. The case's record is not changed."""

import streamlit as st

from cvd_core.risk import eligibility
from cvd_core.risk.assessment import probability_of
from cvd_core.risk.options import RiskOptions
from cvd_core.risk.reasons import percent, points
from cvd_core.systems.trained import TrainedModel
from cvd_ui.draw import plain
from cvd_ui.patient.form import lipid_unit
from cvd_ui.patient.inputs import field_input
from cvd_ui.session import case_key

_INPUT_WIDTH = 192


@st.fragment
def draw(model: TrainedModel, record: dict[str, float], options: RiskOptions) -> None:
    fields = {eligibility.record_key(model, field): field for field in model.fields}
    varied = st.multiselect(
        "Findings to vary",
        fields,
        format_func=lambda entry: fields[entry].label,
        key=case_key(f"varied:{model.version}"),
        placeholder="Choose findings",
        persist_state="session",
    )
    changed = st.session_state.setdefault(case_key("what-if"), {})
    for entry in fields.keys() - varied:
        changed.pop(entry, None)
        if entry in record:
            changed[entry] = record[entry]
    faults = []
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for entry in varied:
            with st.container(width=_INPUT_WIDTH):
                faults.append(
                    field_input(fields[entry], changed, entry, lipid_unit(fields[entry]), "what-if")
                )
    if any(faults):
        st.error(plain(" ".join(faults)))
    elif varied:
        now, then = probability_of(model, record, options), probability_of(model, changed, options)
        st.markdown(
            f"For patients alike but for these findings, the probability is **{plain(percent(then))}**, "
            f"against {plain(percent(now))} for this patient: {points(then - now)} percentage points."
        )
    st.caption("This is an association among past patients. It does not say what a treatment would change.")
