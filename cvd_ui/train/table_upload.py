"""An uploaded table in its own columns, kept in the session so that it outlasts a change of page."""

import secrets
from dataclasses import dataclass, field

import pandas as pd
import streamlit as st

from cvd_core.files import InputFile
from cvd_core.records.formats import EXTENSIONS
from cvd_core.records.tables import read_table
from cvd_ui.draw import plain


@dataclass(frozen=True, eq=False)
class Table:
    """`token` tells one upload from the next, for widgets and results that belong to it."""

    file: InputFile
    rows: pd.DataFrame
    token: str = field(default_factory=lambda: secrets.token_hex(4))


def upload_table(key: str, label: str) -> Table | None:
    kept = f"{key}:table"
    file = st.file_uploader(
        label, EXTENSIONS, key=f"{key}:file", on_change=st.session_state.pop, args=(kept, None)
    )
    if file is not None and kept not in st.session_state:
        source = InputFile(file.name, file.getvalue())
        st.session_state[kept] = Table(source, read_table(source))
    table = st.session_state.get(kept)
    if file is None and table is not None:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(plain(f"Using {table.file.name}"), width="content")
            st.button("Remove", key=f"{key}:remove", on_click=st.session_state.pop, args=(kept, None))
    return table
