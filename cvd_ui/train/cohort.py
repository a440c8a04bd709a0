"""Choosing a cohort to train on: the table, its outcome and the columns to leave out."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cvd_core.errors import InputError
from cvd_core.records.reader import read_copy
from cvd_core.training.dataset import Dataset, bundled_dataset, prepare_dataset
from cvd_core.training.outcome import evident_positive, outcome_values
from cvd_ui.draw import plain, user_errors
from cvd_ui.memory import remembered
from cvd_ui.train.table_upload import Table, upload_table

OWN, BUNDLED = "Your own table", "Bundled cohort"
_MOST_OUTCOME_VALUES = 100


def choose_dataset(key: str, default: str = OWN, findings: DeltaGenerator | None = None) -> Dataset | None:
    """None while a choice is open; the same object until one changes.

    What was found in the table is drawn in `findings`, or else below the choices.
    """
    source = st.segmented_control(
        "Cohort", (OWN, BUNDLED), default=default, required=True, key=f"{key}:source", persist_state="session"
    )
    if source == BUNDLED:
        dataset = remembered(f"{key}:bundled", None, bundled_dataset)
        with findings or st.container():
            _describe(dataset, key)
        return dataset
    with user_errors():
        table = upload_table(key, "Table with one row per patient")
        return _choose_columns(table, key, findings) if table else None
    return None


def _choose_columns(table: Table, key: str, findings: DeltaGenerator | None) -> Dataset | None:
    columns, at = list(table.rows.columns), f"{key}:{table.token}"
    target = st.selectbox("Outcome column", columns, index=None, key=f"{at}:target", persist_state="session")
    if target is None:
        return None
    values = remembered(f"{key}:values", (at, target), lambda: outcome_values(table.rows[target]))
    if len(values) > _MOST_OUTCOME_VALUES:
        raise InputError(f'"{target}" has {len(values):,} different values. Choose a column of categories.')
    at = f"{at}:{columns.index(target)}"
    positive = st.multiselect(
        "Values that count as positive",
        values,
        evident_positive(values),
        key=f"{at}:positive",
        persist_state="session",
    )
    others = [column for column in columns if column != target]
    drop = st.multiselect("Columns to leave out", others, key=f"{at}:drop", persist_state="session")
    if not positive:
        return None
    copy = remembered(f"{key}:copy", table.token, lambda: read_copy(table.file))
    dataset = remembered(
        f"{key}:dataset",
        (at, positive, drop),
        lambda: prepare_dataset(table.rows, target, positive, drop, table.file.name, copy),
    )
    with findings or st.container():
        _describe(dataset, f"{at}:drop")
    return dataset


def _describe(dataset: Dataset, drop_key: str) -> None:
    st.markdown(
        f"**{len(dataset.y):,} rows, {len(dataset.fields):,} predictors.** "
        + plain(f"{dataset.y.sum():,} ({dataset.y.mean():.0%}) have the outcome: {dataset.outcome}.")
    )
    if dataset.notes:
        st.caption(" ".join(map(plain, dataset.notes)))
    if dataset.warnings:
        st.warning("  \n".join(map(plain, dataset.warnings)))
    if dataset.leaks:
        with st.container(horizontal=True, vertical_alignment="center"):
            label = (
                "Leave it out" if len(dataset.leaks) == 1 else f"Leave these {len(dataset.leaks)} columns out"
            )
            st.button(label, on_click=_leave_out, args=(drop_key, list(dataset.leaks)))
            st.caption("Keep a column only if it is known at the time of prediction.")


def _leave_out(drop_key: str, columns: list[str]) -> None:
    st.session_state[drop_key] = [*st.session_state[drop_key], *columns]
