"""Models: how well any model does, on held-out patients or on an uploaded cohort."""

import streamlit as st

from cvd_core.evaluation.metrics import THRESHOLD
from cvd_core.systems.trained import list_models
from cvd_ui.draw import user_errors
from cvd_ui.models import card, comparison, patients, results
from cvd_ui.session import owner

SOURCES = {"Cross-validation": patients.cross_validated, "Uploaded cohort": patients.uploaded}
VIEWS = {
    "Curves": results.curves,
    "Confusion matrix and metrics": results.confusion_and_metrics,
    "By sex, age and hospital": results.subgroups,
}

cards = {each.name: each for each in list_models(owner())}
left, middle, right = st.columns(3, gap="large")
name = left.selectbox(
    "Model", cards, format_func=lambda name: cards[name].title, key="models:name", persist_state="session"
)
source = middle.segmented_control(
    "Patients",
    SOURCES,
    default="Cross-validation",
    required=True,
    key="models:source",
    persist_state="session",
)
percent = right.slider(
    "Threshold", 1, 99, round(100 * THRESHOLD), format="%d%%", key="models:threshold", persist_state="session"
)

performance = None
with st.container(), user_errors():
    performance = SOURCES[source](cards[name])
    if performance:
        results.headline(performance.at(percent / 100))

*views, all_models, model_card = st.tabs(
    [*VIEWS, "All models", "Model card"], key="models:tab", on_change="rerun"
)
for tab, draw in zip(views, VIEWS.values(), strict=True):
    if tab.open and performance:
        with tab:
            draw(performance, percent / 100)
if all_models.open:
    with all_models:
        comparison.draw(list(cards.values()))
if model_card.open:
    with model_card:
        card.draw(cards[name])
