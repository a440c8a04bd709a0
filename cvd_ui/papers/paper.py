"""One paper: its figures beside ours, and its analyses."""

import pandas as pd
import streamlit as st

from cvd_core.claims import report
from cvd_core.claims.ledger import Ledger
from cvd_core.claims.paper import Analysis, Paper
from cvd_core.figures import claims as figures
from cvd_core.figures.performance import series_plot
from cvd_ui.draw import chart, plain


def draw(ledger: Ledger, paper: Paper) -> None:
    st.markdown(f"*{plain(paper.citation)}*")
    st.caption(plain(f"Its protocol: {paper.protocol} {paper.faults}"))
    table(report.steps_table(ledger, paper))
    titles = [*(each.title for each in paper.analyses), "Learning curves", "Time per stage"]
    *tabs, curves, times = st.tabs(titles, key=f"papers:{paper.system}", on_change="rerun")
    for tab, each in zip(tabs, paper.analyses, strict=True):
        if tab.open:
            with tab:
                analysis(ledger, each)
    if curves.open:
        with curves:
            _curves(ledger, paper)
    if times.open:
        for column, (label, run) in zip(times.columns(2), report.curve_runs(paper).items(), strict=True):
            with column:
                chart(figures.stage_times(label, ledger[run]["stage_seconds"]), f"papers:times:{label}")


def analysis(ledger: Ledger, shown: Analysis) -> None:
    st.markdown(plain(report.analysis_note(ledger, shown)))
    left, right = st.columns([2, 3])
    with left:
        chart(series_plot("Accuracy", report.trial_accuracies(ledger, shown), ".1%"), "papers:analysis")
    with right:
        table(report.analysis_table(ledger, shown))


def table(rows: pd.DataFrame) -> None:
    st.table(rows.map(plain), border="horizontal", hide_index=True)


def _curves(ledger: Ledger, paper: Paper) -> None:
    drawn = [
        figures.learning_curve(label, ledger[run]["history"], quantity)
        for label, run in report.curve_runs(paper).items()
        for quantity in ("loss", "accuracy")
        if f"train_{quantity}" in ledger[run]["history"]
    ]
    for at, column in enumerate(st.columns(len(drawn))):
        with column:
            chart(drawn[at], f"papers:curve:{at}")
