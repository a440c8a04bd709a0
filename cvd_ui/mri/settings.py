"""What the reader may say of the open study: its stack, spacing and orientation, and the network to use."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import streamlit as st

from cvd_core.case import Case
from cvd_core.imaging.reading import Reading, reanalyse
from cvd_core.imaging.study import PIXEL_MM, SLICE_MM
from cvd_core.imaging.unet.result import NETWORKS
from cvd_ui.draw import plain, user_errors
from cvd_ui.mri import opening
from cvd_ui.session import case_key

_ORIENTATIONS = {
    None: "Not confirmed",
    True: "The anterior wall (the usual view, from the apex)",
    False: "The inferior wall (a mirrored view)",
}


def draw_menu(case: Case, reading: Reading) -> None:
    def use_network(network: str) -> None:
        case.mri = reanalyse(case.mri or reading, reading.study, network)

    study, source = reading.study, opening.desk().opened
    with st.popover("Settings"), st.container(width=400):
        if source and len(study.stacks) > 1:
            stacks = {stack.value: stack.label for stack in study.stacks}
            _choice("Stack", stacks, study.stack, lambda stack: opening.choose(source, "stack", stack))
        _choice("Network", NETWORKS, reading.network, use_network)
        st.caption(plain(f"Weights: {reading.segmentation.model_version}"))
        spacing_form(case, reading, "menu")


def spacing_form(case: Case, reading: Reading, place: str) -> None:
    """The boxes start empty, so that only what is typed replaces what the files say."""
    x_mm, y_mm, slice_mm = reading.study.geometry.spacing_mm
    with st.form(case_key(f"mri:spacing:{place}"), border=False, clear_on_submit=True):
        pixel_box, slice_box, button = st.columns([3, 3, 2], vertical_alignment="bottom", gap="xsmall")
        with pixel_box:
            given_pixel_mm = _millimetres("Pixel size", PIXEL_MM, x_mm and f"{x_mm:.3g} × {y_mm:.3g}")
        given_slice_mm = None
        if reading.mask.shape[2] > 1:
            with slice_box:
                given_slice_mm = _millimetres("Slice spacing", SLICE_MM, slice_mm and f"{slice_mm:.3g}")
        if button.form_submit_button("Apply", width="stretch"):
            with user_errors():
                study = reading.study.with_spacing(given_pixel_mm, given_slice_mm)
                case.mri = reanalyse(reading, study, reading.network)
                st.rerun()


def orientation_question(case: Case, reading: Reading) -> None:
    def confirm(answer: bool | None) -> None:
        case.mri = replace(case.mri or reading, anterior_clockwise=answer)

    question = "In the viewer, which wall comes next after the septum, going clockwise?"
    _choice(question, _ORIENTATIONS, reading.anterior_clockwise, confirm)


def _millimetres(label: str, bounds: tuple[float, float], now: object) -> float | None:
    return st.number_input(
        f"{label} (mm)", *bounds, value=None, step=0.1, format="%g", placeholder=str(now or "Unknown")
    )


def _choice(label: str, options: Mapping[Any, str], current: Any, apply: Callable[[Any], None]) -> None:
    """A list that always shows `current`, whatever was picked for an earlier study."""
    key, values = case_key(f"mri:choice:{label}"), list(options)
    st.session_state[key] = values.index(current)
    st.selectbox(
        label,
        range(len(values)),
        format_func=lambda index: options[values[index]],
        key=key,
        on_change=lambda: apply(values[st.session_state[key]]),
    )
