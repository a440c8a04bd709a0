"""The one widget for uploading patient records, with the mapping and the confirmations that a table needs."""

from __future__ import annotations

import secrets
from collections.abc import Sequence
from typing import TYPE_CHECKING

import streamlit as st

from cvd_core.errors import CvdError
from cvd_core.files import InputFile
from cvd_core.records.field import Field
from cvd_core.records.formats import EXTENSIONS
from cvd_core.records.template import template_csv
from cvd_ui.draw import plain

if TYPE_CHECKING:
    from cvd_core.records.reader import Records
    from cvd_ui.records.state import Upload


def upload_records(
    key: str, label: str = "Table of patients", fields: Sequence[Field] | None = None
) -> Records | None:
    """The records of the uploaded table, or None while there is none or a question is open.

    It is the same object until the file or its reading changes. Everything is kept in session state under
    keys that start with `key`, so it outlasts a change of page.
    """
    file = st.file_uploader(
        label,
        type=EXTENSIONS,
        key=f"{key}:file",
        on_change=_receive,
        args=(key,),
        help="CSV, TSV, XLSX, JSON, a FHIR R4 bundle, or one of UCI's headerless files.",
    )
    token, upload = st.session_state.get(f"{key}:upload", ("", None))
    if upload is None or isinstance(upload, CvdError):
        if upload is not None and file is not None:
            st.error(plain(upload))
        _offer_template(fields, key)
        return None
    if file is None:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(plain(f"Using {upload.sheet.name}"), width="content")
            st.button(
                "Remove", key=f"{key}:remove", on_click=st.session_state.pop, args=(f"{key}:upload", None)
            )
    upload.read(fields)
    _review(upload, fields, f"{key}:{token}")
    return upload.records


def _receive(key: str) -> None:
    from cvd_core.records.tables import read_sheet
    from cvd_ui.records.state import Upload

    st.session_state.pop(f"{key}:upload", None)
    if file := st.session_state.get(f"{key}:file"):
        try:
            upload: Upload | CvdError = Upload(read_sheet(InputFile(file.name, file.getvalue())))
        except CvdError as error:
            upload = error
        st.session_state[f"{key}:upload"] = secrets.token_hex(4), upload


def _offer_template(fields: Sequence[Field] | None, key: str) -> None:
    st.download_button(
        "Download a template",
        lambda: template_csv(fields),
        "records_template.csv",
        "text/csv",
        key=f"{key}:template",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )


def _review(upload: Upload, fields: Sequence[Field] | None, key: str) -> None:
    from cvd_core.records.questions import UnclearTable, note_on_unread
    from cvd_core.records.reader import target_fields
    from cvd_ui.records import mapping

    error, step = upload.error, f"{key}:{upload.version}"
    open_plans = [plan for plan in upload.plans if plan.is_open]
    if isinstance(error, UnclearTable) and error.missing:
        mapping.ask_for_columns(upload, error.missing, step)
    elif isinstance(error, UnclearTable):
        st.warning("The file does not say what some of its numbers mean. Please confirm them.")
        mapping.ask_for_meanings(upload, open_plans, step)
    elif error:
        st.error(plain(error))
    elif upload.records:
        asked_below = set(map(note_on_unread, open_plans))
        _show_notes(upload.records, [note for note in upload.records.notes if note not in asked_below])
        if open_plans:
            with st.expander(plain(f"Not read until confirmed: {', '.join(p.heading for p in open_plans)}")):
                mapping.ask_for_meanings(upload, open_plans, step)
    if upload.plans:
        details = st.expander("How the columns are read", key=f"{key}:mapping", on_change="rerun")
        if details.open:
            with details:
                mapping.show_mapping(upload, target_fields(fields), key)


def _show_notes(records: Records, notes: list[str]) -> None:
    if notes and records.is_training_copy:
        st.warning(" ".join(map(plain, notes)))
    elif notes:
        st.caption(" ".join(map(plain, notes)))
