"""One `Performance`, drawn: the Models page and the Train page both show it this way."""

import streamlit as st

from cvd_core.evaluation import tables
from cvd_core.evaluation.intervals import Estimate
from cvd_core.evaluation.metrics import LABELS
from cvd_core.evaluation.performance import FEWEST_IN_A_SUBGROUP, Performance
from cvd_core.figures import performance as figures
from cvd_ui.draw import chart

_HEADLINE = {
    "auc": "The chance that a patient with the outcome is ranked above one without. 0.5 is a coin's.",
    "brier": "The mean squared error of the probability. Lower is better.",
    "calibration_slope": "1 is ideal. Below 1, the probabilities are too extreme.",
    "accuracy": "At the threshold.",
    "sensitivity": "At the threshold.",
    "specificity": "At the threshold.",
}
_WITHOUT_THRESHOLD = list(LABELS)[: list(LABELS).index("accuracy")]
_AT_THRESHOLD = [name for name in LABELS if name not in _WITHOUT_THRESHOLD]


def headline(estimates: dict[str, Estimate], count: int = len(_HEADLINE)) -> None:
    for column, (name, meaning) in zip(st.columns(count), _HEADLINE.items(), strict=False):
        value, _, interval = tables.shown(name, estimates[name]).partition(" (")
        column.metric(LABELS[name], value, help=meaning, delta_description=interval.rstrip(")") or None)


def curves(performance: Performance, threshold: float) -> None:
    drawn = {
        "roc": figures.roc(performance, threshold),
        "precision": figures.precision_recall(performance, threshold),
        "calibration": figures.calibration(performance),
        "decision": figures.decision(performance, threshold),
    }
    for column, (key, figure) in zip(st.columns(len(drawn)), drawn.items(), strict=True):
        with column:
            chart(figure, f"models:{key}")


def confusion_and_metrics(performance: Performance, threshold: float) -> None:
    estimates = performance.at(threshold)
    matrix, at_threshold, without = st.columns(3, gap="medium")
    with matrix:
        chart(figures.confusion_matrix(performance, threshold), "models:confusion")
    at_threshold.table(tables.metric_table(estimates, _AT_THRESHOLD), border="horizontal", hide_index=True)
    without.table(tables.metric_table(estimates, _WITHOUT_THRESHOLD), border="horizontal", hide_index=True)


def subgroups(performance: Performance, threshold: float) -> None:
    groups = tables.by_group(performance)
    if len(groups) == 1:
        st.info(f"No column of sex, age or hospital gives groups of {FEWEST_IN_A_SUBGROUP} or more patients.")
        return
    choice, plot, table = st.columns([2, 4, 6])
    name = choice.selectbox(
        "Metric", list(LABELS), format_func=lambda name: LABELS[name], key="models:metric"
    )
    estimates = {group: each.at(threshold)[name] for group, each in groups.items()}
    with plot:
        overall = estimates["All patients"].value
        chart(figures.intervals_plot(LABELS[name], estimates, tables.spec_of(name), overall), "models:groups")
    rows = tables.group_table(performance, dict.fromkeys([name, "observed_to_expected"]), threshold)
    table.dataframe(rows, hide_index=True, height="content", row_height=28)
