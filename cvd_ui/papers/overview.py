"""The five papers at a glance."""

import streamlit as st

from cvd_core.claims import report
from cvd_core.claims.ledger import Ledger
from cvd_core.claims.papers import BASELINES, DUPLICATES
from cvd_core.figures.performance import series_plot
from cvd_ui.draw import chart
from cvd_ui.papers.paper import analysis, table


def draw(ledger: Ledger) -> None:
    left, right = st.columns([2, 3])
    with left:
        chart(
            series_plot("Accuracy, with 95% intervals", report.accuracies(ledger), ".1%"), "papers:overview"
        )
    with right:
        table(report.overview(ledger))
        for definition in report.DEFINITIONS:
            st.caption(definition)
    titles = [DUPLICATES.title, "Every system under the honest protocol", BASELINES.title]
    duplicates, honest, baselines = st.tabs(titles, key="papers:overview:tab", on_change="rerun")
    for tab, shown in ((duplicates, DUPLICATES), (baselines, BASELINES)):
        if tab.open:
            with tab:
                analysis(ledger, shown)
    if honest.open:
        with honest:
            table(report.honest_table(ledger))
