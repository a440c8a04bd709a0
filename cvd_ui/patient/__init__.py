"""The parts of the Patient page."""

from cvd_ui.patient.source import open_patient

__all__ = ["open_patient"]
