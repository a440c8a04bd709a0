"""One patient's record, the probability that follows from it, and the reasons."""

import streamlit as st

from cvd_core.risk.assessment import Assessment, assess_with
from cvd_core.risk.options import RiskOptions
from cvd_core.systems.trained import TrainedModel, load_model
from cvd_ui.draw import plain
from cvd_ui.patient import form, result, setting, source, what_if
from cvd_ui.session import current_case, owner


def draw_answer(assessment: Assessment, model: TrainedModel, options: RiskOptions) -> None:
    if assessment.probability is None:
        if assessment.refused:
            st.warning(f"**No probability is given.** {plain(assessment.problem)}")
        else:
            st.info(plain(assessment.problem))
        return
    result.headline(assessment, assessment.probability)
    st.markdown(plain(assessment.sentence))
    notices = st.container()
    if warning := " ".join([*assessment.warnings, source.row_warning(model)]).strip():
        notices.warning(plain(warning))
    reasons, changes, *attention = st.tabs(
        ["Reasons", "What if", *["Attention"] * bool(assessment.attention)]
    )
    with reasons:
        result.reasons(assessment)
    with changes:
        what_if.draw(model, current_case().record, options)
    for tab in attention:
        with tab:
            result.attention(assessment)


record_side, answer_side = st.columns([1, 2], gap="medium")
setting_cell, model_cell = answer_side.columns([8, 3], gap="medium")
answer, scores = answer_side.columns([8, 3], gap="medium")
with model_cell:
    card = setting.choose_model()
with setting_cell:
    chosen = setting.choose_setting(card)
with record_side:
    source.draw(card)
    faults = form.draw(current_case(), card)
with answer, st.container(gap="xsmall"):
    with st.container():
        options = setting.complete(card, chosen)
    if source.ask_if_waiting() or options is None:
        pass
    elif faults:
        st.error(plain(" ".join(faults)))
    elif not current_case().record:
        st.info("Enter the patient's findings, upload a record or try an example to see the probability.")
    else:
        model = load_model(card.name, owner())
        assessment = assess_with(model, current_case().record, options)
        draw_answer(assessment, model, options)
        if assessment.guidelines:
            with scores:
                result.guidelines(assessment.guidelines)
