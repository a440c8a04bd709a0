"""Every model that was cross-validated on the bundled cohort, side by side."""

import pandas as pd
import streamlit as st

from cvd_core.evaluation.metrics import LABELS
from cvd_core.evaluation.tables import shown
from cvd_core.figures.performance import intervals_plot
from cvd_core.systems.trained import ModelCard
from cvd_core.training.shipped import validation_of
from cvd_ui.draw import chart


def draw(cards: list[ModelCard]) -> None:
    validations = {card.title: validation_of(card) for card in cards}
    bundled = {title: each for title, each in validations.items() if each and each.target is None}
    ranked = sorted(bundled.items(), key=lambda item: -item[1].performance.estimates["auc"].value)
    rows = [
        {"Model": title, "Effort": each.protocol.effort}
        | {
            LABELS[name]: shown(name, each.performance.estimates[name])
            for name in ("auc", "brier", "accuracy")
        }
        for title, each in ranked
    ]
    plot, table = st.columns([2, 3])
    with plot:
        aucs = {title: each.performance.estimates["auc"] for title, each in ranked}
        chart(intervals_plot("Cross-validated AUC on the bundled cohort", aucs, ".3f"), "models:all")
    table.dataframe(pd.DataFrame(rows), hide_index=True, height="content", row_height=28)
