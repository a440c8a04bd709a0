"""The tabs below the viewer. Only the open one is worked out."""

from html import escape

import streamlit as st

from cvd_core.case import Case
from cvd_core.figures import mri as figures
from cvd_core.imaging.findings import Findings
from cvd_core.imaging.measurements import normal
from cvd_core.imaging.measurements.table import Cell, Row
from cvd_core.imaging.pattern.model import GROUPS
from cvd_core.imaging.reading import Reading
from cvd_ui.draw import chart, plain
from cvd_ui.mri import clusters, settings
from cvd_ui.session import case_key

_TABLE_STYLE = """<style>
.mri-table {width: 100%; border-collapse: collapse; font-size: 0.93rem; font-variant-numeric: tabular-nums}
.mri-table :is(td, th) {padding: 0.25rem 0.5rem; text-align: right; border-bottom: 1px solid #8793a044}
.mri-table :is(td, th):first-child {text-align: left; padding-left: 0}
.mri-table th {padding-top: 0.7rem; font-weight: 600}
.mri-table .range {opacity: 0.7}
</style>"""


def draw(case: Case, reading: Reading, found: Findings) -> None:
    if not found.heart_found:
        return
    views = {
        "Measurements": lambda: _measurements(found),
        "Wall thickness": lambda: _walls(case, reading, found),
        "Pattern": lambda: _pattern(found),
        "Tissue clusters": lambda: clusters.draw(reading, found),
    }
    tabs = st.tabs(list(views), key=case_key("mri:tab"), on_change="rerun")
    for tab, view in zip(tabs, views.values(), strict=True):
        if tab.open:
            with tab:
                view()


def _measurements(found: Findings) -> None:
    numbers, about = st.columns([62, 38], gap="medium")
    with numbers:
        if found.rows:
            st.html(_TABLE_STYLE + _table(found.rows))
        if any(row.measured.normal for row in found.rows):
            people = "men" if found.sex == "male" else "women"
            st.caption(plain(f"Normal for {people}. {normal.SOURCE} Ranges that are unchecked stay blank."))
        else:
            st.caption("Normal ranges are shown for the volumes of an adult whose sex is known.")
    with about:
        st.markdown("**About these figures**")
        facts = {
            "Body surface area {:.2f} m² (Mosteller).": "bsa_m2",
            "Heart rate {:.0f} a minute.": "heart_rate_bpm",
        }
        st.caption(
            " ".join(words.format(found.values[name]) for words, name in facts.items() if found.values[name])
        )
        st.caption(plain(f"Contours: {found.model_version}."))
        if found.edits:
            st.markdown("**Edits**\n" + "".join(f"\n1. {plain(edit)}" for edit in found.edits))


def _table(rows: tuple[Row, ...]) -> str:
    lines, part = [], ""
    for row in rows:
        if row.part != part:
            part = row.part
            headings = (part, "Measured", "Normal", "Indexed", "Normal")
            lines.append("".join(f"<th>{heading}</th>" for heading in headings))
        lines.append(f"<td>{row.label}</td>{_cells(row.measured)}{_cells(row.indexed)}")
    return f'<table class="mri-table"><tr>{"</tr><tr>".join(lines)}</tr></table>'


def _cells(cell: Cell | None) -> str:
    if cell is None:
        return "<td></td><td></td>"
    text = f"<b>{cell.verdict.capitalize()}: {escape(cell.text)}</b>" if cell.verdict else escape(cell.text)
    return f'<td>{text}</td><td class="range">{cell.normal or ""}</td>'


def _walls(case: Case, reading: Reading, found: Findings) -> None:
    if found.bullseye is None:
        st.info("The bull's-eye needs a pixel size, the right ventricle, and a closed ring on three slices.")
        return
    *plots, words = st.columns([3, 3, 2.4], gap="medium")
    for column, (attribute, scale) in zip(plots, figures.SCALES.items(), strict=True):
        with column:
            st.markdown(f"**{scale.title}**")
            if any(getattr(segment, attribute) is not None for segment in found.bullseye.segments):
                chart(figures.bullseye(found.bullseye, attribute), f"mri-{attribute}")
            else:
                st.caption("This needs the wall at both end-diastole and end-systole.")
    with words:
        phase = "in the only frame" if found.ed_frame is None else "at end-diastole"
        st.caption(f"AHA 16 segments: base outside, apex inside. Thickness is each segment's mean {phase}.")
        if not found.bullseye.named:
            st.info(
                "The files do not give the orientation, and a mirrored image swaps anterior and inferior. "
                "The walls are named once you confirm it."
            )
        if not reading.study.geometry.orientation_known:
            settings.orientation_question(case, reading)


def _pattern(found: Findings) -> None:
    from cvd_core.figures.explanations import waterfall

    pattern = found.pattern
    if pattern.probabilities is None or pattern.likeliest is None:
        st.info(plain(pattern.sentence))
        return
    bars, reasons = st.columns([2, 3], gap="large")
    with bars:
        st.markdown("**Resemblance to five groups**")
        chart(figures.pattern_bars(pattern.probabilities), "mri-pattern")
        st.caption(
            "The probabilities assume one of these five, each equally common. Any other disease is "
            "forced into one of them, so this is a resemblance and not a diagnosis."
        )
    with reasons:
        st.markdown(f"**What speaks for and against: {GROUPS[pattern.likeliest].lower()}**")
        chart(
            waterfall(pattern.base, pattern.reasons, "Average of the five groups", "This study"),
            "mri-reasons",
        )
