"""One slice sorted into tissues by the DA-ResBiGRU paper's autoencoder and Bayesian fuzzy clustering."""

import numpy as np
import streamlit as st
from PIL import Image, ImageColor

from cvd_core.figures.palette import BLUE, YELLOW
from cvd_core.imaging import display
from cvd_core.imaging.findings import Findings
from cvd_core.imaging.reading import Reading
from cvd_ui.memory import remembered
from cvd_ui.session import case_key

_COLOURS = np.array([ImageColor.getrgb(colour) for colour in ("black", BLUE, YELLOW)])
_SHOWN_PIXELS = 400


def draw(reading: Reading, found: Findings) -> None:
    *pictures, words = st.columns([3, 3, 3, 3], gap="small")
    slices, frame = reading.mask.shape[2], found.ed_frame or 0
    with words:
        key = case_key(f"mri:cluster-slice:{slices}")
        number = st.number_input("Slice", 1, slices, (slices + 1) // 2, key=key, persist_state="session")
        st.caption(
            "Three clusters, learned from this image alone by an autoencoder and Bayesian fuzzy clustering: "
            "dark (black), middling (blue) and bright (yellow). They follow texture and brightness, not "
            "anatomy, and no measurement rests on them."
        )
    inputs = reading.study, number, frame
    shown = remembered(case_key("mri:clusters"), inputs, lambda: _pictures(reading, number - 1, frame))
    for column, (caption, picture) in zip(pictures, shown.items(), strict=True):
        column.image(picture, caption, width="stretch", output_format="PNG")


def _pictures(reading: Reading, index: int, frame: int) -> dict[str, Image.Image]:
    from cvd_core.systems.image.tissue import cluster_slice

    tissues = cluster_slice(reading.study.pixels[display.heart_view(reading, margin=1.6)][:, :, index, frame])
    layers = {
        f"Cleaned image, frame {frame + 1}": 255 * tissues.image,
        "Fuzzy memberships": np.tensordot(tissues.memberships, _COLOURS, axes=(0, 0)),
        "Likeliest cluster": _COLOURS[tissues.labels],
    }
    width, height = tissues.image.shape
    size = _SHOWN_PIXELS, max(round(_SHOWN_PIXELS * display.pixel_aspect(reading) * height / width), 1)
    return {
        caption: Image.fromarray(layer.swapaxes(0, 1).clip(0, 255).astype(np.uint8)).resize(size)
        for caption, layer in layers.items()
    }
