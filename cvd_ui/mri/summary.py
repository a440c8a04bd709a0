"""What stands beside the viewer: the key figures, what is doubtful, the patient's details, the curve."""

import streamlit as st

from cvd_core.case import Case
from cvd_core.figures.mri import volume_curve
from cvd_core.imaging.findings import Findings
from cvd_core.imaging.measurements.table import Row
from cvd_core.imaging.reading import Reading
from cvd_core.records.fields import FIELDS
from cvd_ui.draw import chart, plain
from cvd_ui.mri import settings
from cvd_ui.patient.inputs import field_input

_KEY_FIGURES = {
    "lv_ef_percent": "LV ejection fraction",
    "lv_edv_ml": "LV EDV",
    "lv_esv_ml": "LV ESV",
    "lv_volume_ml": "LV volume",
    "lv_area_cm2": "LV area",
    "myocardium_area_cm2": "Myocardial area",
    "rv_ef_percent": "RV ejection fraction",
    "rv_edv_ml": "RV EDV",
    "rv_volume_ml": "RV volume",
    "rv_area_cm2": "RV area",
    "lv_mass_g": "LV mass",
}
_PER_ROW = 3
_STYLE = """<style>
.st-key-key-figures [data-testid="stMetricValue"] {font-size: 1.65rem; line-height: 1.15; padding: 0}
.st-key-mri-alerts [data-testid="stAlertContainer"] {padding: 0.45rem 0.7rem}
.st-key-mri-alerts p {font-size: 0.88rem; line-height: 1.35}
.st-key-mri-patient [data-testid^="stNumberInputStep"] {display: none}
</style>"""


def draw(case: Case, reading: Reading, found: Findings) -> None:
    st.html(_STYLE)
    with st.container(key="key-figures", gap="xsmall"):
        _key_figures(found)
    with st.container(key="mri-alerts", gap="xsmall"):
        _alerts(found)
    geometry = reading.study.geometry
    if geometry.pixel_mm is None or (geometry.slice_mm is None and found.shape[2] > 1):
        settings.spacing_form(case, reading, "summary")
    if found.heart_found and found.shape[2] > 1:
        with st.container(key="mri-patient", gap="xsmall"):
            _patient_details(case, reading)
    _curve(found)


def _key_figures(found: Findings) -> None:
    rows = {row.name: row for row in found.rows}
    shown = [(label, rows[name]) for name, label in _KEY_FIGURES.items() if name in rows]
    for start in range(0, len(shown), _PER_ROW):
        for column, (label, row) in zip(st.columns(_PER_ROW, gap="xsmall"), shown[start:], strict=False):
            with column:
                _figure(label, row)
    if found.edits:
        st.markdown(f":violet-badge[Edited] :small[{plain(found.edits[-1])}]")
    if found.heart_found:
        sentence = plain(found.pattern.sentence)
        st.markdown(f"**{sentence}**" if found.pattern.probabilities else f":small[{sentence}]")


def _figure(label: str, row: Row) -> None:
    """A figure with no range of its own is judged by its indexed value."""
    judged, note = row.measured, f"normal {row.measured.normal}"
    if judged.normal is None and row.indexed:
        judged, note = row.indexed, f"{row.indexed.text} ({row.indexed.normal})"
    st.metric(
        label,
        row.measured.text,
        delta=judged.verdict.capitalize() or None,
        delta_color="orange",
        delta_arrow="off",
        delta_description=note if judged.normal else None,
    )


def _alerts(found: Findings) -> None:
    for mismatch in found.mismatches:
        st.error(plain(mismatch))
    for failed, show in ((True, st.error), (False, st.warning)):
        if messages := [plain(flag.message) for flag in found.flags if flag.failed == failed]:
            show("\n\n".join(messages))
    for note in found.notes:
        st.caption(plain(note))


def _curve(found: Findings) -> None:
    if found.curve is None:
        return
    chart(volume_curve(found.curve, found.ed_frame, found.es_frame), "mri-curve")
    ejection, filling = (found.values[f"lv_peak_{name}_rate_ml_s"] for name in ("ejection", "filling"))
    if ejection and filling:
        rates = f"LV peak ejection rate {ejection:.0f} mL/s, filling rate {filling:.0f} mL/s"
        st.markdown(f":small[{rates}] :gray-badge[Not validated]")


def _patient_details(case: Case, reading: Reading) -> None:
    """These are the record's own fields, so the Patient page shows them too."""
    header, faults = reading.study.patient, []
    from_header = {"sex": "{}", "height_cm": "{:g} cm", "weight_kg": "{:g} kg"}
    for column, name in zip(st.columns([6, 5, 5], gap="xsmall"), from_header, strict=True):
        with column:
            faults.append(field_input(FIELDS[name], case.record, name, form="mri"))
    for fault in filter(None, faults):
        st.error(plain(fault))
    missing = [name for name in from_header if name not in case.record]
    used = [from_header[name].format(getattr(header, name)) for name in missing if getattr(header, name)]
    if used:
        st.caption(f"Taken from the images while blank: {', '.join(used)}.")
    if len(used) < len(missing):
        st.caption("Sex gives the normal ranges; height and weight give the indexed values.")
