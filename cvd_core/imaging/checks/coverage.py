"""Does the stack hold the whole ventricle? Each share is of the same structure's largest cross-section."""

import math

import numpy as np

from cvd_core.imaging.checks.flag import Flag, on_slices
from cvd_core.imaging.measurements.heart import Heart
from cvd_core.imaging.unet.result import LV, MYOCARDIUM, RV

GAP_FAILURE_SHARE = 0.06
APEX_CAUTION_SHARE, APEX_FAILURE_SHARE = 0.45, 0.6
BASE_FULL_SHARE = 0.7
BASE_CAUTION_ELONGATION, BASE_FAILURE_ELONGATION = 1.45, 1.05


def gaps(heart: Heart) -> Flag | None:
    """Only a caution if all that lies beyond the gap is a scrap, as happens at the apex."""
    missing: list[int] = []
    cut_off = 0.0
    for frame in heart.key_frames:
        areas = heart.counts[MYOCARDIUM:, :, frame].sum(axis=0)
        before = areas.cumsum()
        lesser_part = np.minimum(before, areas.sum() - before) * (areas == 0)
        missing += np.flatnonzero(lesser_part).tolist()
        cut_off = max(cut_off, lesser_part.max() / max(areas.sum(), 1))
    message = (
        "The left ventricle has no contour on {}, between slices that do. "
        "A contour is missing there, or the one beyond it is stray."
    )
    return on_slices("gap", message, bool(cut_off > GAP_FAILURE_SHARE), missing)


def apex(heart: Heart) -> Flag | None:
    """A ventricle that is covered to its apex has tapered by the last slice."""
    share = _shares(heart, heart.key_frames[0], MYOCARDIUM, LV)[-1]
    if not heart.is_stack or share <= APEX_CAUTION_SHARE:
        return None
    message = (
        f"The stack seems to miss the apex: on {{}} the left ventricle still has {share:.0%} of its largest "
        "cross-section. Volumes and mass may be too small."
    )
    return on_slices("apex", message, share > APEX_FAILURE_SHARE, heart.base_to_apex[-1:])


def base(heart: Heart) -> Flag | None:
    """The base descends in systole, so a first slice that is still full at ES lay below it.

    Good stacks often begin right at the base, so the ventricle must also be short for its width. With no
    ES, or no RV, only a very short one is flagged.
    """
    if not heart.is_stack:
        return None
    frame, elongation = heart.key_frames[-1], _elongation(heart)
    informative = heart.es is not None and heart.counts[RV, :, frame].any()
    full = all(_shares(heart, frame, label)[0] > BASE_FULL_SHARE for label in (LV, RV)[: 1 + informative])
    short = elongation is not None and elongation < BASE_FAILURE_ELONGATION
    long = elongation is not None and elongation > BASE_CAUTION_ELONGATION
    if not full or long or not (informative or short):
        return None
    message = (
        "The stack seems to miss the base: its most basal image, {}, lies well inside the ventricles. "
        "Volumes and mass may be too small."
    )
    return on_slices("base", message, short, heart.base_to_apex[:1])


def _shares(heart: Heart, frame: int, *labels: int) -> np.ndarray:
    areas = heart.counts[list(labels), :, frame].sum(axis=0)[heart.base_to_apex]
    return areas / max(areas.max(), 1)


def _elongation(heart: Heart) -> float | None:
    """The cavity's length over its greatest diameter."""
    geometry, areas = heart.geometry, heart.counts[LV, :, heart.key_frames[0]]
    if geometry.pixel_mm is None or geometry.slice_mm is None or not areas.any():
        return None
    diameter_mm = 2 * math.sqrt(areas.max() * math.prod(geometry.pixel_mm) / math.pi)
    return float(np.count_nonzero(areas) * geometry.slice_mm / diameter_mm)
