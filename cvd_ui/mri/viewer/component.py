"""Mounts the viewer, and applies the edits that it reports to the open case."""

import secrets
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st

from cvd_core.imaging.edits import Exclusion, PhaseChoice, Stroke
from cvd_core.imaging.findings import Findings
from cvd_core.imaging.reading import Reading
from cvd_ui.mri.viewer import payload
from cvd_ui.session import case_key, current_case

_SCRIPTS = ("stack.js", "contours.js", "painter.js", "pointer.js", "controls.js", "viewer.js")


def _source(*names: str) -> str:
    return "\n".join(Path(__file__).with_name(name).read_text(encoding="utf-8") for name in names)


_mount = st.components.v2.component(
    "cine_viewer", html=_source("viewer.html"), css=_source("viewer.css"), js=_source(*_SCRIPTS)
)


@dataclass
class _Link:
    """What the browser holds of one study and its contours.

    The browser numbers its actions and repeats them until `done` reaches them, so none is lost when one
    run of the page cuts another short, and none is applied twice.
    """

    study: object
    mask: np.ndarray
    token: str = field(default_factory=lambda: secrets.token_hex(8))
    sent: bool = False
    done: int = 0


def draw(reading: Reading, found: Findings) -> None:
    link = st.session_state.get(case_key("viewer_link"))
    if link is None or link.study is not reading.study or link.mask is not reading.unpainted_mask:
        link = st.session_state[case_key("viewer_link")] = _Link(reading.study, reading.unpainted_mask)
    state = payload.state_of(reading, found) | {"token": link.token, "done": link.done}
    data = payload.message(state, None if link.sent else payload.images_of(reading))
    _mount(key=case_key("viewer"), data=data, on_actions_change=_receive)
    link.sent = True


def _receive() -> None:
    case, link = current_case(), st.session_state.get(case_key("viewer_link"))
    for action in st.session_state.get(case_key("viewer"), {}).get("actions") or ():
        if case.mri is None or link is None or action["token"] != link.token or action["number"] <= link.done:
            continue
        link.done = action["number"]
        if action["kind"] == "resend":
            link.sent = False
        else:
            case.mri = _after(action, case.mri)


def _after(action: dict[str, Any], reading: Reading) -> Reading:
    match action["kind"]:
        case "stroke":
            pixels = np.array(action["pixels"], dtype=np.int32)
            return reading.with_edit(Stroke(action["slice"], action["frame"], action["label"], pixels))
        case "exclude":
            return reading.with_edit(Exclusion(action["slice"], action["excluded"]))
        case "phase":
            return reading.with_edit(PhaseChoice(action["phase"], action["frame"]))
        case _:
            return reading.undone()
