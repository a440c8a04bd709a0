"""What the browser is sent: a length, a JSON header, then the images' bytes if it does not have them yet."""

import json
import math
import zlib
from typing import Any

import numpy as np

from cvd_core.figures.palette import PURPLE, STRUCTURES
from cvd_core.imaging import display
from cvd_core.imaging.findings import Findings
from cvd_core.imaging.measurements.heart import bounding_box
from cvd_core.imaging.reading import Reading

MOST_GREY_BYTES = 100_000_000
"""Past this the browser gets every second pixel, or third; contours stay on the study's own grid."""
_STORED_PERCENTILES = (0.0, 99.9)
_AXIS_LETTERS = ("RL", "AP", "SI")


def message(state: dict[str, Any], images: tuple[dict[str, Any], list[bytes]] | None) -> bytes:
    layout, parts = images or (None, [])
    header = json.dumps({"state": state, "layout": layout, "lengths": [len(part) for part in parts]}).encode()
    return b"".join([len(header).to_bytes(4, "little"), header, *parts])


def state_of(reading: Reading, found: Findings) -> dict[str, Any]:
    """The small part, which is sent on every run."""
    strokes = [
        {
            "slice": stroke.slice,
            "frame": stroke.frame,
            "label": stroke.label,
            "pixels": stroke.pixels.tolist(),
        }
        for stroke in reading.strokes
    ]
    return {
        "strokes": strokes,
        "excluded": reading.excluded_slices,
        "flagged": sorted({index for flag in found.flags for index in flag.slices}),
        "ed": found.ed_frame,
        "es": found.es_frame,
        "lastEdit": str(reading.edits[-1]) if reading.edits else None,
        "pixelMm": reading.study.geometry.pixel_mm,
    }


def images_of(reading: Reading) -> tuple[dict[str, Any], list[bytes]]:
    """Grey levels, then labels and uncertainty within their box and deflated; each (frame, slice, y, x)."""
    pixels, mask, uncertainty = reading.study.pixels, reading.unpainted_mask, reading.segmentation.uncertainty
    stride = math.ceil(math.sqrt(pixels.size / MOST_GREY_BYTES))
    stored = display.grey_window(pixels, _STORED_PERCENTILES)
    grey = [
        display.to_bytes(pixels[::stride, ::stride, :, n], stored).T.tobytes() for n in range(mask.shape[3])
    ]
    box = bounding_box(mask | uncertainty) or (slice(0, 1), slice(0, 1))
    view = display.heart_view(reading, margin=1.6)
    layout = {
        "shape": pixels.shape,
        "stride": stride,
        "aspect": display.pixel_aspect(reading),
        "box": [box[0].start, box[1].start, *mask[box].shape[:2]],
        "view": [view[0].start, view[1].start, *mask[view].shape[:2]],
        "stored": stored,
        "window": display.to_bytes(np.array(display.grey_window(pixels[view])), stored).tolist(),
        "edges": _edge_letters(reading),
        "colours": STRUCTURES | {"unsure": PURPLE},
    }
    return layout, [
        b"".join(grey),
        *(zlib.compress(part[box].T.tobytes(), 1) for part in (mask, uncertainty)),
    ]


def _edge_letters(reading: Reading) -> list[str] | None:
    """The patient's directions towards the right, bottom, left and top of the image."""
    geometry = reading.study.geometry
    if not geometry.orientation_known:
        return None
    x, y = np.array(geometry.directions)[:2]
    return [
        "".join(_AXIS_LETTERS[n][int(way[n] < 0)] for n in np.argsort(-abs(way))[:2] if abs(way[n]) > 0.3)
        for way in (x, y, -x, -y)
    ]
