"""The worklist: every patient with their probability, to filter, sort, download and open."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from cvd_core.figures.palette import BLUE
from cvd_core.records.field import Field
from cvd_core.records.fields import OUTCOME
from cvd_core.records.frames import in_words
from cvd_core.records.reader import Records
from cvd_core.records.spreadsheet import to_csv
from cvd_core.risk import eligibility
from cvd_core.risk.guidelines import SCORES
from cvd_core.risk.options import RiskOptions
from cvd_core.systems.trained import ModelCard
from cvd_ui.draw import plain
from cvd_ui.patient import open_patient
from cvd_ui.records.filters import choose_rows

_MOST_LISTED = 20_000
_INTERVAL = {"probability_low": "From", "probability_high": "To"}


def draw(
    records: Records, scores: pd.DataFrame, fields: Sequence[Field], model: ModelCard, options: RiskOptions
) -> None:
    """`scores` is what `cvd risk` writes; the download is its filtered rows, with the findings added."""
    rows = choose_rows(records, scores, fields)
    order = rows[np.argsort(-scores["probability"].to_numpy()[rows], kind="stable")]
    listed = order[:_MOST_LISTED]
    table = _table(records, scores, fields, listed)
    columns = _columns(table, fields)
    decimals = dict.fromkeys((*_INTERVAL, *SCORES), 3) | {
        field.name: field.decimals for field in fields if field.unit
    }
    actions = st.container(horizontal=True, vertical_alignment="center")
    picked = st.dataframe(
        table[list(columns)].round(decimals),
        column_config=columns,
        hide_index=True,
        row_height=28,
        height=38 + 28 * min(max(len(listed), 1), 11),
        placeholder="",
        on_select="rerun",
        selection_mode="single-row",
        key=f"cohort:list:{id(scores)}:{hash(listed.tobytes())}",
    ).selection.rows
    with actions:
        _offer_to_open(records, int(listed[picked[0]]) if picked else None, model, options)
        st.download_button(
            "Download CSV",
            lambda: to_csv(_table(records, scores, fields, rows)),
            "worklist.csv",
            "text/csv",
            on_click="ignore",
        )
        cut = f" The {len(listed):,} likeliest are listed; the download has all." * (len(rows) > len(listed))
        st.caption(
            f"{len(rows):,} of {len(scores):,} patients.{cut} Tick a row to open it; click a heading to sort."
        )


def _offer_to_open(records: Records, row: int | None, model: ModelCard, options: RiskOptions) -> None:
    """A row with an impossible value stays shut: opened without that value, it would get a probability."""
    if row is None or records.problem.iloc[row]:
        st.button(
            "Open patient", disabled=True, help=None if row is None else plain(records.problem.iloc[row])
        )
        return
    patient_id = records.frame["id"].iloc[row]
    if st.button(plain(f"Open patient {patient_id}"), type="primary"):
        open_patient(patient_id, eligibility.record_for(model, records.frame, row), options)


def _table(records: Records, scores: pd.DataFrame, fields: Sequence[Field], rows: np.ndarray) -> pd.DataFrame:
    findings = records.frame[[field.name for field in fields if field.name not in scores]]
    known = {OUTCOME.name: records.outcome, "hospital": records.hospital}
    findings = findings.assign(**{name: each for name, each in known.items() if each is not None}).iloc[rows]
    outcome = [OUTCOME] if records.outcome is not None else []
    return pd.concat([scores.iloc[rows], in_words(findings, [*fields, *outcome])], axis="columns")


def _columns(table: pd.DataFrame, fields: Sequence[Field]) -> dict[str, Any]:
    """The columns that hold anything, in the order shown."""
    config = st.column_config
    columns = {
        "id": config.TextColumn("Patient", pinned=True),
        "probability": config.ProgressColumn(
            "Probability", format="percent", min_value=0, max_value=1, step=0.001, color=BLUE, width=150
        ),
        **{name: _percent(label, "The probability's 95% interval") for name, label in _INTERVAL.items()},
        "problem": config.TextColumn("Why there is no probability", width="large"),
        **{name: _percent(score.title, score.predicts) for name, score in SCORES.items()},
        OUTCOME.name: config.Column("Disease", help=OUTCOME.help),
        **{field.name: config.Column(field.title) for field in fields if field.name != "id"},
        "hospital": config.TextColumn("Hospital"),
        "warning": config.TextColumn("Warning", width="large"),
    }
    return {
        name: column
        for name, column in columns.items()
        if name in ("id", "probability")
        or (name in table and (table[name].notna() & (table[name] != "")).any())
    }


def _percent(label: str, help: str) -> Any:
    return st.column_config.NumberColumn(label, help=help, format="percent", step=0.001)
