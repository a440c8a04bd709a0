"""Downloads, each made only when asked for, and loading a mask again."""

from collections.abc import Callable

import streamlit as st

from cvd_core.case import Case
from cvd_core.files import InputFile
from cvd_core.imaging.edits import LoadedMask
from cvd_core.imaging.exports.dicom_seg import can_export_seg, mask_seg
from cvd_core.imaging.exports.measurements import measurements_csv, measurements_json
from cvd_core.imaging.exports.nifti import mask_nifti
from cvd_core.imaging.exports.results import CSV, JSON, MASK, SEG
from cvd_core.imaging.findings import Findings
from cvd_core.imaging.readers.mask import read_mask
from cvd_core.imaging.reading import Reading
from cvd_ui.mri import opening
from cvd_ui.session import case_key


def draw_menu(case: Case, reading: Reading, found: Findings) -> None:
    study, label = reading.study, case.patient_id or reading.study.name
    uploads = opening.desk().uploads
    with st.popover("Export or load", key=case_key(f"mri:export:{uploads}")), st.container(width=340):
        _download("Mask (NIfTI)", MASK, lambda: mask_nifti(study, reading.mask))
        if can_export_seg(study) and found.heart_found:
            edited = bool(reading.edits)
            _download(
                "Mask (DICOM SEG)", SEG, lambda: mask_seg(study, reading.mask, found.model_version, edited)
            )
        _download(
            "Measurements (CSV)", CSV, lambda: measurements_csv([{"patient": label, **found.as_json()}])
        )
        _download("Measurements (JSON)", JSON, lambda: measurements_json(found.as_json()))
        key = case_key(f"mri:mask:{uploads}")
        st.file_uploader(
            "Load a mask of this study (NIfTI or DICOM SEG)", key=key, on_change=_load, args=(case, key)
        )


def _download(label: str, file_name: str, make: Callable[[], bytes]) -> None:
    st.download_button(label, make, file_name, "application/octet-stream", on_click="ignore", width="stretch")


def _load(case: Case, key: str) -> None:
    if case.mri and (upload := st.session_state.get(key)):
        opening.desk().uploads += 1
        mask = read_mask(InputFile(upload.name, upload.getvalue()), case.mri.study)
        case.mri = case.mri.with_edit(LoadedMask(upload.name, mask))
