"""Shows how a table's columns are read, and asks what the file does not say."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import streamlit as st

from cvd_core.records.field import Field
from cvd_core.records.headings import measured
from cvd_core.records.options import BLANK, CODING_TITLES, CODINGS
from cvd_core.records.plan import TEXT_FIELDS, ColumnPlan
from cvd_core.records.questions import fitting_codings, how_read, question
from cvd_core.records.settling import holds_measurements
from cvd_ui.draw import plain
from cvd_ui.records.state import Upload

_NOT_USED = "Not used"
_MOST_CODES = 20


def ask_for_columns(upload: Upload, missing: Sequence[Field], key: str) -> None:
    st.warning(plain(f"No column was recognised for: {', '.join(field.inline_label for field in missing)}."))
    headings = [plan.heading for plan in upload.plans]
    with st.container(horizontal=True):
        for field in missing:
            label = plain(f"Column for {field.inline_label}")
            if heading := st.selectbox(label, headings, index=None, key=f"{key}:for:{field.name}"):
                upload.map_column(heading, field.name)
                st.rerun()


def ask_for_meanings(upload: Upload, plans: Sequence[ColumnPlan], key: str) -> None:
    """Nothing is chosen beforehand: the user picks a named coding, or says what each number means."""
    coding = None
    if fitting := fitting_codings(plans):
        coding = st.radio(
            "Fill in from", fitting, index=None, format_func=CODING_TITLES.get, key=f"{key}:coding"
        )
    confirm = st.container()
    units, codes = {}, {}
    for plan in plans:
        assert plan.field
        with st.container(horizontal=True, vertical_alignment="bottom", border=True):
            st.markdown(f"**{plain(plan.field.label)}**  \n{plain(question(plan))}", width=320)
            if plan.open_units:
                units[plan.heading] = _unit(plan.open_units, None, f"{key}:{plan.heading}")
            else:
                named = CODINGS[coding].get(plan.field.name, {}) if coding else {}
                place = f"{key}:{coding}:{plan.heading}"
                codes[plan.heading] = _meanings(plan.field, plan.open_codes, named, place)
    units = {heading: unit for heading, unit in units.items() if unit}
    codes = {heading: meanings for heading, meanings in codes.items() if meanings}
    confirm.button(
        "Confirm",
        type="primary",
        key=f"{key}:confirm",
        disabled=not (units or codes),
        on_click=upload.confirm,
        args=(units, codes),
    )


def show_mapping(upload: Upload, targets: Sequence[Field], key: str) -> None:
    plans = {plan.heading: plan for plan in upload.plans}
    table = pd.DataFrame(
        {
            "Column": heading,
            "Read as": plan.field.label if plan.field else _NOT_USED,
            "Unit or codes": how_read(plan),
            "First values": ", ".join(plan.column.texts[:4].to_pylist()),
        }
        for heading, plan in plans.items()
    )
    wide = {"Unit or codes": st.column_config.Column(width="large")}
    st.dataframe(
        table, column_config=wide, hide_index=True, row_height=28, height=min(38 + 28 * len(table), 320)
    )
    with st.container(horizontal=True):
        plan = plans[st.selectbox("Change column", list(plans), key=f"{key}:column")]
        key = f"{key}:{upload.version}:{plan.heading}"
        labels = {"": _NOT_USED} | {field.name: field.label for field in targets}
        current = plan.field.name if plan.field else ""
        name = st.selectbox(
            "Read as", list(labels), list(labels).index(current), labels.__getitem__, key=f"{key}:field"
        )
    if name != current:
        upload.map_column(plan.heading, name or None)
        st.rerun()
    if plan.field and plan.field not in TEXT_FIELDS:
        with st.container(horizontal=True):
            _change_meaning(upload, plan, plan.field, key)


def _change_meaning(upload: Upload, plan: ColumnPlan, field: Field, key: str) -> None:
    column = plan.column
    if holds_measurements(plan):
        units = tuple(measured(field).units)
        if len(units) > 1 and (unit := _unit(units, plan.unit or None, key)) and unit != plan.unit:
            upload.confirm({plan.heading: unit}, {})
            st.rerun()
    elif len(column.texts) <= _MOST_CODES:
        tokens = {column.texts[at].as_py(): column.tokens[at] for at in np.flatnonzero(~column.blank)}
        values = {text: plan.codes.get(token, field.code(token)) for text, token in sorted(tokens.items())}
        current = {
            text: BLANK if np.isnan(value) else field.show(value)
            for text, value in values.items()
            if value is not None
        }
        if (meanings := _meanings(field, list(values), current, key)) != current:
            upload.confirm({}, {plan.heading: meanings})
            st.rerun()


def _unit(units: Sequence[str], current: str | None, key: str) -> str | None:
    return st.selectbox(
        "Unit", units, units.index(current) if current else None, key=f"{key}:unit", width=170
    )


def _meanings(field: Field, codes: Sequence[str], current: Mapping[str, str], key: str) -> dict[str, str]:
    choices = (*field.levels, BLANK)
    meanings = {
        code: st.selectbox(
            plain(f"{code} means"),
            choices,
            choices.index(current[code]) if code in current else None,
            placeholder="Choose",
            key=f"{key}:code:{code}",
            width=170,
        )
        for code in codes[:_MOST_CODES]
    }
    return {code: meaning for code, meaning in meanings.items() if meaning}
