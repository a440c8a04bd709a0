"""A comparison's results: live curves while it runs, then the verdict and the tables."""

import time

import streamlit as st

from cvd_core.figures import optimizers as figures
from cvd_core.lab import tables
from cvd_core.lab.ranking import LEVEL
from cvd_core.lab.results import CANCELLED, RUNNING, Comparison
from cvd_core.lab.verdict import Verdict, verdicts
from cvd_core.store import RunStore
from cvd_ui.draw import chart, plain
from cvd_ui.memory import remembered

_REFRESH_SECONDS = 0.5
_FIRST_CURVE_SECONDS = 0.6


def draw_empty() -> None:
    st.info(
        "Choose a task and press Run comparison. Every optimizer gets the same number of evaluations on the "
        "same seeds. The comparison goes on in the background if you leave or reload the page, and its "
        "curves and scores are stored, without any patient's row."
    )
    chart(figures.awaiting_curves("Best value so far"), "lab:curves")


def await_first_curve(store: RunStore, number: int) -> None:
    """A short wait, so that the first drawing has a curve in it rather than the next refresh."""
    deadline = time.monotonic() + _FIRST_CURVE_SECONDS
    while time.monotonic() < deadline and not store.load(number).runs:
        time.sleep(0.03)


def draw(store: RunStore, number: int, overlays: list[int]) -> None:
    comparison, others = store.load(number), [store.load(other) for other in overlays]
    if comparison.status == RUNNING:
        _follow(store, number, others)
        return
    words = st.container()
    if comparison.runs or others:
        _curves(comparison, others)
    judged = remembered(
        "lab:verdicts", (store.path, number, comparison.started), lambda: verdicts(comparison)
    )
    if comparison.setbacks:
        words.warning("  \n".join(map(plain, comparison.setbacks)))
    words.markdown("  \n".join(f"**{verdict.measure}.** {plain(verdict.sentence)}" for verdict in judged))
    if any(run.findings for run in comparison.runs):
        _details(comparison, judged)


@st.fragment(run_every=_REFRESH_SECONDS)
def _follow(store: RunStore, number: int, others: list[Comparison]) -> None:
    comparison = store.find(number)
    if comparison is None or comparison.status != RUNNING:
        st.rerun()
    done, total = comparison.n_ended, len(comparison.plan.trials)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(done / total, f"{done} of {total} runs done")
        st.button("Cancel", on_click=store.end, args=(number, CANCELLED))
    _curves(comparison, others)


def _curves(comparison: Comparison, others: list[Comparison]) -> None:
    chart(figures.convergence([comparison, *others]), "lab:curves")
    st.caption(f"Best value so far: median and quartiles. {plain(comparison.description)}")
    if comparison.warnings:
        st.warning("  \n".join(map(plain, comparison.warnings)))


def _details(comparison: Comparison, judged: list[Verdict]) -> None:
    task = comparison.plan.task
    shown = {
        "Ranks": True,
        "Held-out scores": comparison.cohort,
        "Features chosen": task == "features",
        "Settings chosen": task == "hyperparameters",
        "Tests": judged,
    }
    names = [name for name, present in shown.items() if present]
    tabs = dict(zip(names, st.tabs(names), strict=True))
    tabs["Ranks"].dataframe(tables.summary_table(comparison, judged), hide_index=True, height="content")
    if "Held-out scores" in tabs:
        for (score, label), column in zip(
            tables.SCORES.items(), tabs["Held-out scores"].columns(3), strict=True
        ):
            with column:
                chart(figures.held_out(comparison, score, label), f"lab:{score}")
    if "Features chosen" in tabs:
        with tabs["Features chosen"]:
            st.caption("The share of each optimizer's runs whose best subset holds the feature.")
            chart(figures.features_chosen(tables.feature_shares(comparison)), "lab:features")
    if "Settings chosen" in tabs:
        tabs["Settings chosen"].caption("From each optimizer's run with the lowest validation loss.")
        tabs["Settings chosen"].dataframe(tables.settings_table(comparison), hide_index=True)
    if "Tests" in tabs:
        with tabs["Tests"]:
            _tests(comparison, judged)


def _tests(comparison: Comparison, judged: list[Verdict]) -> None:
    for verdict in judged:
        friedman_p = verdict.ranking.friedman_p
        overall = "" if friedman_p is None else f" Friedman's test: p = {friedman_p:.2g}."
        st.markdown(f"**{verdict.measure}**, over {verdict.ranking.seeds} paired seeds.{overall}")
        st.dataframe(tables.pairs_table(verdict, comparison.plan.titles), hide_index=True)
    st.caption(
        f"Two optimizers differ if both Friedman's p and their corrected Wilcoxon p are under {LEVEL}. "
        "The tests speak of this task and these data, not of others."
    )
