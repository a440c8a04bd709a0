"""Choosing a study and opening it. Widgets only put files in waiting; `open_waiting` does the slow work."""

from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from cvd_core.case import Case
from cvd_core.errors import CvdError
from cvd_core.files import InputFile
from cvd_core.imaging.phantom.examples import Example, examples
from cvd_core.imaging.readers import ChoiceError, ReadOptions, read_study
from cvd_core.imaging.reading import Reading, analyse
from cvd_ui.draw import plain
from cvd_ui.session import case_key


@dataclass(frozen=True)
class Source:
    files: list[InputFile] | Example
    options: ReadOptions = field(default_factory=ReadOptions)


@dataclass
class Desk:
    """`opened` is kept for its other stacks; `set_aside` is edited work, now replaced."""

    waiting: Source | None = None
    opened: Source | None = None
    refusal: tuple[Source, CvdError] | None = None
    set_aside: tuple[Reading, Source | None] | None = None
    uploads: int = 0


def desk() -> Desk:
    return st.session_state.setdefault(case_key("mri:desk"), Desk())


def choose(source: Source, option: str, value: Any) -> None:
    """Read `source` again with one of its `ReadOptions` set."""
    desk().waiting = replace(source, options=replace(source.options, **{option: value}))


def open_waiting(case: Case) -> None:
    state, place = desk(), st.container()
    if state.waiting:
        with place, st.spinner("Reading the study and contouring it"):
            _open(case, state, state.waiting)
    if state.refusal:
        with place:
            _show_refusal(*state.refusal, another_open=case.mri is not None)


def _open(case: Case, state: Desk, source: Source) -> None:
    """A run of the page may be overtaken by the next, so only the source still in waiting is taken up."""
    try:
        files = source.files.files() if isinstance(source.files, Example) else source.files
        reading = analyse(read_study(files, source.options), case.mri.network if case.mri else "default")
        if state.waiting is source:
            if case.mri and case.mri.edits:
                state.set_aside = case.mri, state.opened
            case.mri, state.opened, state.refusal = reading, source, None
    except CvdError as error:
        state.refusal = source, error
    finally:
        if state.waiting is source:
            state.waiting = None


def _show_refusal(source: Source, error: CvdError, another_open: bool) -> None:
    if isinstance(error, ChoiceError):
        st.warning(plain(error.question))
    else:
        st.error(plain(error))
    with st.container(horizontal=True, vertical_alignment="center"):
        if isinstance(error, ChoiceError):
            for choice in error.choices:
                st.button(
                    plain(f"Use {choice.label}"), on_click=choose, args=(source, error.option, choice.value)
                )
        if another_open:
            st.caption("The study below is the one that was open before.", width="content")
            st.button("Dismiss", type="tertiary", on_click=setattr, args=(desk(), "refusal", None))


def draw_start() -> None:
    own, ready = st.columns([3, 2], gap="large")
    with own, st.container(border=True):
        st.subheader("Open a short-axis cine", anchor=False)
        _uploaders()
    with ready, st.container(border=True):
        st.subheader("Or try an example", anchor=False)
        _examples()
        st.caption(
            "You get contours to review and correct, volumes, ejection fraction, mass and wall thickness."
        )


def draw_menu(case: Case) -> None:
    """A new key after each choice closes the menu."""
    state = desk()
    with st.popover("Open another", key=case_key(f"mri:open:{state.uploads}")), st.container(width=440):
        st.caption("It replaces this case's MRI. For another patient, start a new case first.")
        _uploaders()
        _examples()
        if state.set_aside:
            name = plain(state.set_aside[0].study.name)
            st.button(f"Return to {name} and its edits", on_click=_take_back, args=(case, state))


def _take_back(case: Case, state: Desk) -> None:
    if state.set_aside:
        current = (case.mri, state.opened) if case.mri and case.mri.edits else None
        (case.mri, state.opened), state.set_aside = state.set_aside, current
        state.uploads += 1


def _uploaders() -> None:
    files, folder = (case_key(f"mri:{kind}:{desk().uploads}") for kind in ("files", "folder"))
    label = "DICOM files or a zip; NIfTI, 4-D or one file for each frame; or one PNG or JPEG slice"
    st.file_uploader(label, accept_multiple_files=True, key=files, on_change=_take_upload, args=(files,))
    label = "A whole folder: a DICOM export, or an ACDC patient. A zip of it uploads faster"
    st.file_uploader(
        label, accept_multiple_files="directory", key=folder, on_change=_take_upload, args=(folder,)
    )


def _take_upload(key: str) -> None:
    if uploads := st.session_state.get(key):
        _put_in_waiting([InputFile(upload.name, upload.getvalue()) for upload in uploads])


def _put_in_waiting(files: list[InputFile] | Example) -> None:
    """Counting it gives the uploaders new keys and so empties them: each upload is a study of its own."""
    state = desk()
    state.waiting, state.uploads = Source(files), state.uploads + 1


def _examples() -> None:
    demonstration, *real = examples()
    st.button("Demonstration study (synthetic)", on_click=_put_in_waiting, args=(demonstration,))
    if real:
        key, by_label = (
            case_key(f"mri:example:{desk().uploads}"),
            {example.label: example for example in real},
        )
        st.selectbox(
            "Real studies from public data",
            by_label,
            index=None,
            placeholder="Choose a study",
            key=key,
            on_change=lambda: _put_in_waiting(by_label[st.session_state[key]]),
        )
