"""The part of a reading that is measured: the mask cut to the heart, its pixel counts, and ED and ES."""

import re
from dataclasses import dataclass

import numpy as np

from cvd_core.imaging.reading import Reading
from cvd_core.imaging.study import Geometry
from cvd_core.imaging.unet.result import LABELS, LV, MYOCARDIUM

Box = tuple[slice, slice]
_MARGIN_PIXELS = 2
_PHASE_IN_NAME = re.compile(r"_(e[ds])(?![a-z0-9])")


@dataclass(frozen=True, eq=False)
class Heart:
    """`mask` is (x, y, slice, frame) within `box`; `counts` is the pixels of each (label, slice, frame)."""

    mask: np.ndarray
    box: Box
    counts: np.ndarray
    geometry: Geometry
    ed: int | None
    es: int | None

    @property
    def key_frames(self) -> list[int]:
        """The frames that the results rest on: ED then ES, or a lone frame of unknown phase."""
        return list(dict.fromkeys(frame for frame in (self.ed, self.es) if frame is not None)) or [0]

    @property
    def is_stack(self) -> bool:
        return self.mask.shape[2] > 1

    @property
    def base_to_apex(self) -> np.ndarray:
        """The slices in that order. The base is the end where the heart's cross-section is larger."""
        areas = self.counts[1:, :, self.key_frames[0]].sum(axis=0)
        order, filled = np.arange(len(areas)), np.flatnonzero(areas)
        if len(filled) and np.average(order, weights=areas) > (filled[0] + filled[-1]) / 2:
            return order[::-1]
        return order

    def ventricle_slices(self, frame: int) -> np.ndarray:
        """The slices with both LV cavity and myocardium in this frame, from base to apex."""
        order = self.base_to_apex
        return order[(self.counts[LV, order, frame] > 0) & (self.counts[MYOCARDIUM, order, frame] > 0)]


def heart_of(reading: Reading) -> Heart | None:
    """None if there is no contour at all."""
    box = bounding_box(reading.mask)
    if box is None:
        return None
    mask = np.asfortranarray(reading.mask[box])
    counts = np.stack([np.count_nonzero(mask == label, axis=(0, 1)) for label in LABELS])
    phases = _automatic_phases(reading, counts) | reading.chosen_phases
    if mask.shape[3] == 1 and reading.chosen_phases:
        phases = {next(reversed(reading.chosen_phases)): 0}
    return Heart(mask, box, counts, reading.study.geometry, phases.get("ed"), phases.get("es"))


def bounding_box(mask: np.ndarray) -> Box | None:
    """The x and y that hold every label of an (x, y, slice, frame) mask, with a small margin."""
    filled = mask.max(axis=(2, 3))
    if not filled.any():
        return None
    x, y = np.flatnonzero(filled.any(axis=1)), np.flatnonzero(filled.any(axis=0))
    return _around(x), _around(y)


def _around(indices: np.ndarray) -> slice:
    return slice(max(int(indices[0]) - _MARGIN_PIXELS, 0), int(indices[-1]) + _MARGIN_PIXELS + 1)


def _automatic_phases(reading: Reading, counts: np.ndarray) -> dict[str, int]:
    """The largest and smallest LV cavity, before any brushwork.

    Were strokes counted, correcting the ED frame would often move ED to an uncorrected neighbour.
    """
    if counts.shape[2] == 1:
        named = set(_PHASE_IN_NAME.findall(reading.study.name.lower()))
        return dict.fromkeys(named, 0) if len(named) == 1 else {}
    cavity = counts[LV].copy()
    if reading.strokes and reading.unpainted_mask.any():
        for image in {(stroke.slice, stroke.frame) for stroke in reading.strokes}:
            cavity[image] = np.count_nonzero(reading.unpainted_mask[:, :, *image] == LV)
        cavity[reading.excluded_slices] = 0
    by_frame = cavity.sum(axis=0)
    contoured = np.flatnonzero(by_frame)
    if len(contoured) == 0:
        return {}
    ed, es = contoured[by_frame[contoured].argmax()], contoured[by_frame[contoured].argmin()]
    return {"ed": int(ed)} if ed == es else {"ed": int(ed), "es": int(es)}
