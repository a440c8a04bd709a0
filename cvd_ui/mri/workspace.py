"""The page with a study open: its menus, the viewer beside the key figures, and the details below."""

import streamlit as st

from cvd_core.case import Case
from cvd_core.imaging.findings import case_findings
from cvd_core.imaging.readers.wording import counted
from cvd_core.imaging.reading import Reading
from cvd_ui.draw import plain
from cvd_ui.memory import remembered
from cvd_ui.mri import details, exports, opening, settings, summary
from cvd_ui.mri.viewer import component
from cvd_ui.session import case_key


def draw(case: Case, reading: Reading) -> None:
    inputs = reading, dict(case.record), case.patient_id
    found = remembered(case_key("mri:findings"), inputs, lambda: case_findings(case))
    assert found is not None
    images, figures = st.columns([62, 38], gap="medium")
    with images:
        st.caption(plain(_description(reading)), wrap=False)
        component.draw(reading, found)
    with figures:
        with st.container(horizontal=True, gap="xsmall"):
            opening.draw_menu(case)
            settings.draw_menu(case, reading)
            exports.draw_menu(case, reading, found)
        summary.draw(case, reading, found)
    details.draw(case, reading, found)


def _description(reading: Reading) -> str:
    study = reading.study
    _, _, slices, frames = study.pixels.shape
    parts = [
        study.name,
        f"patient {study.patient.id}" if study.patient.id not in ("", study.name) else "",
        f"{counted(slices, 'slice')}, {counted(frames, 'frame')}",
        " × ".join(f"{mm:.3g}" for mm in study.geometry.spacing_mm if mm) + " mm"
        if study.geometry.pixel_mm
        else "",
    ]
    return " · ".join(filter(None, parts))
