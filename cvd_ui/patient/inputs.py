"""One widget per field. The record is the truth: a widget starts from it, and writes to it on a change."""

import math
import re
from collections.abc import Callable

import streamlit as st

from cvd_core.records.field import Field
from cvd_core.risk.assessment import impossible
from cvd_ui.draw import plain
from cvd_ui.session import case_key

_MOST_BUTTONS = 4
_LONGEST_BUTTONS = 16
"""In letters, all levels together. Longer ones go in a list."""


def field_input(
    field: Field, record: dict[str, float], entry: str, unit: str | None = None, form: str = "form"
) -> str:
    """Edit `record[entry]`. An impossible number is kept out of the record, and what is wrong is returned."""
    unit = unit or field.unit
    key, factor = case_key(f"{form}:{entry}:{unit}"), field.units[unit]

    def typed() -> float | None:
        value = st.session_state[key]
        return None if value is None or (value == 0 and field.zero_is_blank) else value * factor

    def fault() -> str:
        return "" if (value := typed()) is None else impossible(field, value, unit)

    def store() -> None:
        record.pop(entry, None)
        if (value := typed()) is not None and not fault():
            record[entry] = value

    value = record.get(entry)
    if key not in st.session_state or not (fault() or _same(typed(), value)):
        st.session_state[key] = value if value is None else int(value) if field.levels else value / factor
    if field.levels:
        choice_input(field, key, store)
    else:
        _number_input(field, unit, key, store)
    return fault()


def choice_input(field: Field, key: str, on_change: Callable[[], None], lasting: bool = False) -> None:
    """Its state is the index of a level, or None. A `lasting` one keeps it through a change of page."""
    label, options, hint = _label(field), range(len(field.levels)), plain(field.help) or None
    words = [level[:1].upper() + level[1:] for level in field.levels]
    if len(words) <= _MOST_BUTTONS and len("".join(words)) <= _LONGEST_BUTTONS:
        st.segmented_control(
            label,
            options,
            format_func=lambda level: plain(words[level]),
            key=key,
            help=hint,
            on_change=on_change,
            persist_state="session" if lasting else None,
        )
    else:
        st.selectbox(
            label,
            options,
            index=None,
            format_func=words.__getitem__,
            key=key,
            help=hint,
            on_change=on_change,
            placeholder="Not recorded",
        )


def _label(field: Field, unit: str = "") -> str:
    """Screen readers speak the escapes, so a label with nothing to escape is left as it is."""
    label = f"{field.label} ({unit})" if unit else field.label
    return label if re.fullmatch(r"[A-Za-z][A-Za-z0-9 ,./()²-]*", label) else plain(label)


def _same(typed: float | None, recorded: float | None) -> bool:
    return typed == recorded if typed is None or recorded is None else math.isclose(typed, recorded)


def _number_input(field: Field, unit: str, key: str, on_change: Callable[[], None]) -> None:
    converted = unit != field.unit
    st.number_input(
        _label(field, unit),
        value=None,
        step=0.1 if converted else 10.0**-field.decimals,
        format="%.2f" if converted else "%g",
        key=key,
        help=plain(field.help) or None,
        on_change=on_change,
        placeholder="Required" if field.required else "Not recorded",
    )
