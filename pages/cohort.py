"""Cohort: a worklist with probabilities, the cohort's make-up, and what drives the model in it."""

import streamlit as st

from cvd_core.records.cohort import CREDIT, load_cohort
from cvd_core.records.fields import FIELDS
from cvd_core.records.reader import Records
from cvd_core.records.summaries import recorded_fields
from cvd_core.risk import eligibility
from cvd_core.risk.scoring import score_records
from cvd_core.systems.trained import ModelCard, load_model
from cvd_ui.draw import plain
from cvd_ui.memory import remembered
from cvd_ui.patient import cohort_explanations, setting
from cvd_ui.records import charts, worklist
from cvd_ui.records.upload import upload_records
from cvd_ui.session import owner

CHARTS = {
    "Distributions": charts.distributions,
    "Class balance": charts.class_balance,
    "Correlations": charts.correlations,
    "Missing values": charts.missing_values,
}


def read_cohort(source: str, model: ModelCard) -> Records | None:
    own_fields = eligibility.own_fields(model)
    if source == "Uploaded":
        return upload_records("cohort:table", fields=own_fields)
    if own_fields:
        st.info(plain(f"{model.title} was trained on other columns. Upload a table that has them."))
        return None
    return remembered("cohort:bundled", None, lambda: Records.of(load_cohort()))


def draw() -> None:
    left, middle, right = st.columns([3, 8, 3])
    source = left.segmented_control(
        "Cohort",
        ["Bundled", "Uploaded"],
        default="Bundled",
        required=True,
        key="cohort:source",
        persist_state="session",
    )
    with right:
        model = setting.choose_model()
    with middle:
        options = setting.complete(model, setting.choose_setting(model))
    records = read_cohort(source, model)
    if records is None or options is None:
        return
    scores = remembered(
        "cohort:scores",
        (records, options, model.version),
        lambda: score_records(records, options, owner=owner()),
    )
    scored = (scores["problem"] == "").to_numpy()
    headline = f"**{len(scores):,} patient{'s' * (len(scores) > 1)}**" + (
        "" if scored.all() else f", {(~scored).sum():,} without a probability"
    )
    headline += plain(f". The probabilities hold for {scores['population'].iloc[0]}.")
    if source == "Bundled":
        st.markdown(f"{headline} The shipped models were trained on these patients.", help=plain(CREDIT))
    else:
        st.markdown(headline)

    fields = recorded_fields(records, eligibility.own_fields(model) or tuple(FIELDS.values()))
    listed, *charted, explained = st.tabs(
        ["Worklist", *CHARTS, "Explanations"], key="cohort:tab", on_change="rerun"
    )
    if listed.open:
        with listed:
            worklist.draw(records, scores, fields, model, options)
    for tab, chart in zip(charted, CHARTS.values(), strict=True):
        if tab.open and fields:
            with tab:
                chart(records, fields)
    if explained.open:
        with explained:
            cohort_explanations.draw(
                load_model(model.name, owner()), records.frame[scored], options, "cohort:shap"
            )


draw()
