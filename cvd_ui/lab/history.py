"""The bar above the results: which stored comparison is shown, what overlays it, export and delete."""

from typing import NamedTuple

import streamlit as st

from cvd_core.lab.results import RUNNING, Comparison
from cvd_core.lab.tables import curves_table, export
from cvd_core.records.spreadsheet import to_csv
from cvd_core.store import RunStore

_SHOWN = "lab:shown"


class Shown(NamedTuple):
    number: int
    overlays: list[int]


def show(number: int) -> None:
    st.session_state[_SHOWN] = number


def choose(store: RunStore) -> Shown | None:
    """A new session opens on the comparison that is running or else the newest, so a reload loses nothing."""
    stored = {each.number: each for each in store.comparisons()}
    if not stored:
        return None
    if st.session_state.get(_SHOWN) not in stored:
        show(max(stored, key=lambda number: (stored[number].status == RUNNING, number)))
    labels = {number: f"{each.label}, {each.started_here}" for number, each in stored.items()}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        number = st.selectbox(
            "Comparison",
            labels,
            format_func=labels.__getitem__,
            key=_SHOWN,
            persist_state="session",
            label_visibility="collapsed",
        )
        overlays = st.multiselect(
            "Overlay",
            [other for other, each in stored.items() if other != number and _alike(each, stored[number])],
            format_func="Comparison {}".format,
            placeholder="Overlay others on this task",
            key=f"lab:overlays:{number}",
            persist_state="session",
            label_visibility="collapsed",
            width=260,
        )
        _export(store, number)
        with st.popover("Delete", key=f"lab:delete:{number}"):
            st.button(f"Delete comparison {number} for good", on_click=store.delete, args=(number,))
    return Shown(number, overlays)


def _alike(first: Comparison, second: Comparison) -> bool:
    """Curves share an axis only if their values mean the same."""
    return (first.plan.task, first.subject, first.outcome) == (
        second.plan.task,
        second.subject,
        second.outcome,
    )


def _export(store: RunStore, number: int) -> None:
    with st.popover("Export"):
        for label, ending, content in (
            ("One row per run (CSV)", "-runs.csv", lambda: export(store.load(number), ".csv")),
            ("Curves (CSV)", "-curves.csv", lambda: to_csv(curves_table(store.load(number)))),
            ("Everything (JSON)", ".json", lambda: export(store.load(number), ".json")),
        ):
            st.download_button(
                label, content, f"comparison-{number}{ending}", on_click="ignore", width="stretch"
            )
