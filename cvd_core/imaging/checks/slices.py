"""Which slices need a look? Only the key frames are judged, as the results rest on them."""

import numpy as np

from cvd_core.imaging.checks.flag import Flag, on_slices
from cvd_core.imaging.measurements.heart import Heart
from cvd_core.imaging.measurements.walls import Walls
from cvd_core.imaging.reading import Reading
from cvd_core.imaging.unet.result import LV, MYOCARDIUM

RING_CAUTION_SHARE, RING_FAILURE_SHARE = 0.06, 0.2
NOISY_ROUGHNESS, NOISY_TIMES_MEDIAN, PURE_NOISE_ROUGHNESS = 0.3, 3.0, 0.7
UNSURE_LEVEL = 128
DOUBTFUL_SHARE = 0.2
DOUBTFUL_FAILURE_SHARE = 0.4
SHRUNKEN_SHARE, SWOLLEN_SHARE = 0.65, 1.4


def broken_rings(heart: Heart, walls: dict[int, Walls]) -> Flag | None:
    """The end slices of a stack are let off: the ring is rightly open at the outflow tract."""
    shares = np.zeros(heart.mask.shape[2])
    for frame, traced in walls.items():
        open_share = np.ones_like(shares)
        open_share[traced.slices] = traced.open_share
        with_cavity = np.flatnonzero(heart.counts[LV, :, frame])
        judged = with_cavity[1:-1] if heart.is_stack else with_cavity
        shares[judged] = np.maximum(shares[judged], open_share[judged])
    failed = bool(shares.max() > RING_FAILURE_SHARE)
    message = "The myocardial ring is broken on {}. Correct it with the brush."
    return on_slices("ring", message, failed, np.flatnonzero(shares > RING_CAUTION_SHARE))


def unreadable(reading: Reading, heart: Heart) -> Flag | None:
    """Slices in or next to the heart that are blank, or far grainier than the rest.

    Roughness is one less the correlation of neighbouring pixels: near 0.1 in an MR image, 1 in noise.
    """
    pixels = reading.study.pixels[heart.box][..., heart.key_frames].astype(np.float32)
    spread = pixels.var(axis=(0, 1))
    steps = sum(np.square(np.diff(pixels, axis=axis)).mean(axis=(0, 1)) for axis in (0, 1)) / 4
    roughness = np.divide(steps, spread, out=np.ones_like(spread), where=spread > 0).max(axis=1)
    limit = np.clip(NOISY_TIMES_MEDIAN * np.median(roughness), NOISY_ROUGHNESS, PURE_NOISE_ROUGHNESS)
    filled = np.flatnonzero(heart.counts[1:].any(axis=(0, 2)))
    near = set(range(filled[0] - 1, filled[-1] + 2)) - set(reading.excluded_slices)
    bad = near.intersection(np.flatnonzero(roughness > limit).tolist())
    message = "The image is blank or drowned in noise on {}, so the contours there cannot be trusted."
    return on_slices("noise", message, True, bad)


def doubtful(reading: Reading, heart: Heart) -> Flag | None:
    doubts = np.zeros(heart.mask.shape[2], dtype=bool)
    for frame in heart.key_frames:
        doubts |= _out_of_line(heart, frame) | (unsure_shares(reading, heart, frame) > DOUBTFUL_SHARE)
    failed = doubts.sum() > max(DOUBTFUL_FAILURE_SHARE * heart.counts[1:].any(axis=(0, 2)).sum(), 2)
    message = "The contours are doubtful on {}. Review them with the uncertainty overlay."
    return on_slices("doubt", message, bool(failed), np.flatnonzero(doubts))


def unsure_shares(reading: Reading, heart: Heart, frame: int) -> np.ndarray:
    """For each slice, the area that the network is unsure of, over the heart's largest cross-section.

    It is zero where the reader has had the last word: on an image that is painted, excluded or loaded.
    """
    if reading.loaded:
        return np.zeros(heart.mask.shape[2])
    unsure = np.count_nonzero(reading.segmentation.uncertainty[..., frame] >= UNSURE_LEVEL, axis=(0, 1))
    unsure[[stroke.slice for stroke in reading.strokes if stroke.frame == frame]] = 0
    unsure[reading.excluded_slices] = 0
    return unsure / heart.counts[1:].sum(axis=0).max()


def _out_of_line(heart: Heart, frame: int) -> np.ndarray:
    """Slices where the left ventricle is much smaller, or much larger, than on both neighbours."""
    areas = heart.counts[MYOCARDIUM:, :, frame].sum(axis=0)
    smaller, larger = np.minimum(areas[:-2], areas[2:]), np.maximum(areas[:-2], areas[2:])
    own, odd = areas[1:-1], np.zeros(len(areas), dtype=bool)
    odd[1:-1] = (
        (own > 0) & (smaller > 0) & ((own < SHRUNKEN_SHARE * smaller) | (own > SWOLLEN_SHARE * larger))
    )
    return odd
