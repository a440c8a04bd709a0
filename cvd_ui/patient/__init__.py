"""The parts of the Patient page."""

from collections.abc import Mapping

import streamlit as st

from cvd_core.case import Case
from cvd_core.risk.options import RiskOptions
from cvd_ui.session import open_case


def open_patient(patient_id: str, record: Mapping[str, float], options: RiskOptions | None = None) -> None:
    """Open a new case for this patient, and go to the Patient page. Without `options`, the last ones hold."""
    open_case(Case(patient_id, dict(record), options))
    st.switch_page("pages/patient.py")
