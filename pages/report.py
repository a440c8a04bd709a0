"""The case as a report to sign, and as a file to keep."""

from dataclasses import replace
from functools import partial

import streamlit as st

from cvd_core.case_file import EXTENSION, case_to_bytes, read_case
from cvd_core.files import InputFile
from cvd_core.report.pdf import report_pdf, report_pictures
from cvd_ui.draw import user_errors
from cvd_ui.session import case_key, current_case, open_case, owner

case = current_case()
snapshot = replace(case, record=dict(case.record))  # Downloads are made later, in another thread.
empty = not case.record and case.mri is None
actions, preview = st.columns([1, 4], gap="medium")

with actions:
    download = partial(st.download_button, on_click="ignore", disabled=empty, width="stretch")
    pdf, whole = partial(report_pdf, snapshot, owner()), partial(case_to_bytes, snapshot)
    download("Download the report (PDF)", pdf, f"report-{case.code}.pdf", "application/pdf", type="primary")
    download("Download the case", whole, f"case-{case.code}.{EXTENSION}")
    st.caption(
        "The case file holds the record, the images, the contours and your edits. The app keeps no copy."
    )
    upload = st.file_uploader(
        "Open a saved case", [EXTENSION], key=case_key("case-file"), help="It replaces the open case."
    )
    if upload is not None:
        with user_errors():
            open_case(read_case(InputFile(upload.name, upload.getvalue())))
            st.rerun()

with preview:
    if empty:
        st.info("There is nothing to report yet. Enter a record on the Patient page, or open an MRI.")
    else:
        for column, picture in zip(st.columns(2), report_pictures(snapshot, owner()), strict=False):
            column.container(border=True).image(picture, width="stretch", output_format="PNG")
