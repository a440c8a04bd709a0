"""SHAP plots for a whole cohort. A click on a point opens that patient."""

import hashlib

import pandas as pd
import streamlit as st
from plotly.graph_objects import Figure

from cvd_core.figures import explanations
from cvd_core.risk import eligibility
from cvd_core.risk.explain import Attributions, explain
from cvd_core.risk.options import RiskOptions
from cvd_core.risk.population import Population, population_for
from cvd_core.systems.trained import TrainedModel
from cvd_ui.draw import chart
from cvd_ui.memory import remembered
from cvd_ui.patient.source import open_patient

_MOST_PATIENTS = 1000
_MOST_AGAINST_A_BACKGROUND = 100


def draw(
    model: TrainedModel, frame: pd.DataFrame, options: RiskOptions | None = None, key: str = "shap"
) -> None:
    """`frame` holds the patients who get a probability, with the model's fields and perhaps `id`."""
    if frame.empty:
        st.info("No patient here has a probability to explain.")
        return
    most = _MOST_PATIENTS if model.system == "default" else _MOST_AGAINST_A_BACKGROUND
    shown = frame.sample(most, random_state=0) if len(frame) > most else frame
    options = options or RiskOptions(model.name)
    attributions = _attributions(model, shown, population_for(model, options), key)
    which = (
        f"{most:,} of the {len(frame):,} patients, drawn at random" if len(frame) > most else "each patient"
    )
    st.caption(f"How the findings move the probability, for {which}. Click a point to open that patient.")
    left, right = st.columns([2, 3])
    with left:
        chart(explanations.importance(attributions), key=f"{key}:importance")
    with right:
        _clickable(explanations.beeswarm(attributions), model, shown, options, f"{key}:beeswarm")
    fields = {model.fields[at].name: model.fields[at] for at in explanations.by_importance(attributions)}
    name = st.selectbox(
        "Effect of", fields, format_func=lambda name: fields[name].label, key=f"{key}:field", width=320
    )
    _clickable(explanations.dependence(attributions, name), model, shown, options, f"{key}:dependence")


def _attributions(model: TrainedModel, frame: pd.DataFrame, population: Population, key: str) -> Attributions:
    """The last result is kept in the visitor's session, so that choosing another field is quick."""
    values = frame[[field.name for field in model.fields]].to_numpy(float)
    asked = (model.version, population, hashlib.sha256(values.tobytes()).digest())
    return remembered(f"{key}:values", asked, lambda: explain(model, frame, population))


def _clickable(
    figure: Figure, model: TrainedModel, frame: pd.DataFrame, options: RiskOptions, key: str
) -> None:
    if clicked := chart(figure, key=key, on_select="rerun", selection_mode="points").selection.points:
        details = clicked[0]["customdata"]
        row = int(details["0"] if isinstance(details, dict) else details[0])
        patient_id = str(frame["id"].iloc[row]) if "id" in frame else ""
        open_patient(patient_id, eligibility.record_for(model, frame, row), options)
