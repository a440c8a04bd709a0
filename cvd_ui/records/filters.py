"""The worklist's filters."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import streamlit as st

from cvd_core.records.field import Field
from cvd_core.records.fields import OUTCOME
from cvd_core.records.reader import Records
from cvd_ui.draw import plain

_SHOWN = {
    "All patients": lambda scores: True,
    "With a probability": lambda scores: scores["problem"] == "",
    "Without a probability": lambda scores: scores["problem"] != "",
    "With a warning": lambda scores: scores["warning"] != "",
}


def choose_rows(records: Records, scores: pd.DataFrame, fields: Sequence[Field]) -> np.ndarray:
    """The positions of the rows that pass every filter. Each cohort starts with none."""
    key = f"cohort:{id(records)}"
    findings = {field.name: (field, records.frame[field.name]) for field in fields}
    if records.outcome is not None:
        findings[OUTCOME.name] = OUTCOME, records.outcome
    find, which, likely, by = st.columns([2, 2, 3, 3], gap="medium")
    text = find.text_input("Identifier contains", key=f"{key}:find", persist_state="session")
    shown = which.selectbox("Show", _SHOWN, key=f"{key}:shown", persist_state="session")
    low, high = likely.slider(
        "Probability", 0, 100, (0, 100), format="%d%%", key=f"{key}:range", persist_state="session"
    )
    chosen = by.multiselect(
        "Filter by finding",
        findings,
        format_func=lambda name: findings[name][0].label,
        key=f"{key}:by",
        persist_state="session",
        placeholder="None",
    )
    kept = np.ones(len(scores), bool) & _SHOWN[shown](scores)
    if text.strip():
        kept &= scores["id"].str.contains(text.strip(), case=False, regex=False)
    if (low, high) != (0, 100):
        kept &= scores["probability"].between(low / 100, high / 100)
    for name, cell in zip(
        chosen, st.columns(max(len(chosen), 4), gap="medium") if chosen else (), strict=False
    ):
        with cell:
            kept &= _passes(*findings[name], f"{key}:filter:{name}")
    return np.flatnonzero(kept)


def _passes(field: Field, values: pd.Series, key: str) -> pd.Series | bool:
    label = plain(field.title)
    if field.levels:
        levels = st.multiselect(label, field.levels, placeholder="Any", key=key, persist_state="session")
        return values.isin([field.levels.index(level) for level in levels]) if levels else True
    ends = float(np.floor(values.min())), float(np.floor(values.max()) + 1)
    step = 10.0 ** -min(field.decimals, 2)
    within = st.slider(label, *ends, ends, step, "%g", key=key, persist_state="session")
    return within == ends or values.between(*within)
