"""Which slices need a look? Only the key frames are judged, as the results rest on them."""

import numpy as np
from scipy.ndimage import label

from cvd_core.imaging.checks.flag import Flag, on_slices
from cvd_core.imaging.measurements.heart import Heart
from cvd_core.imaging.measurements.walls import Walls
from cvd_core.imaging.reading import Reading
from cvd_core.imaging.unet.result import LV, MYOCARDIUM

RING_CAUTION_SHARE, RING_FAILURE_SHARE = 0.03, 0.2
RING_CAUTION_SIZE, RING_FAILURE_SIZE = 0.25, 0.5
RING_END_MM = 10
NOISY_ROUGHNESS, NOISY_TIMES_MEDIAN, PURE_NOISE_ROUGHNESS = 0.3, 3.0, 0.7
UNSURE_LEVEL = 128
DOUBTFUL_SHARE, DOUBTFUL_EXCESS = 0.4, 0.2
DOUBTFUL_FAILURE_SHARE = 0.5
ISLAND_SHARE = 0.06
SHRUNKEN_SHARE, SWOLLEN_SHARE = 0.65, 1.4


def broken_rings(heart: Heart, walls: dict[int, Walls]) -> Flag | None:
    """The ends are let off, as the ring is rightly open at the outflow tract; so are small cavities."""
    ends = max(round(RING_END_MM / (heart.geometry.slice_mm or RING_END_MM)), 1)
    broken, failed = [], False
    for frame, traced in walls.items():
        open_share = np.ones(heart.mask.shape[2])
        open_share[traced.slices] = traced.open_share
        cavities = heart.counts[LV, :, frame]
        judged = np.flatnonzero(cavities)[ends:-ends] if heart.is_stack else np.flatnonzero(cavities)
        for index, size in zip(judged, cavities[judged] / max(cavities.max(), 1), strict=True):
            if open_share[index] > RING_CAUTION_SHARE and size >= RING_CAUTION_SIZE:
                broken.append(index)
                failed |= bool(open_share[index] > RING_FAILURE_SHARE and size >= RING_FAILURE_SIZE)
    return on_slices(
        "ring", "The myocardial ring is broken on {}. Correct it with the brush.", failed, broken
    )


def islands(heart: Heart) -> Flag | None:
    """A contour that stands apart from the heart, as when the stomach is taken for a ventricle.

    The two most basal slices are let off: there the RV's inflow and outflow can lie apart from the LV.
    """
    least = ISLAND_SHARE * heart.counts[1:].sum(axis=0).max()
    found = []
    for frame in heart.key_frames:
        filled = [index for index in heart.base_to_apex if heart.counts[1:, index, frame].any()]
        for index in filled[2:] if heart.is_stack else filled:
            pieces = np.bincount(label(heart.mask[:, :, index, frame])[0].ravel())[1:]
            found += [index] * int(pieces.sum() - pieces.max() > least)
    return on_slices(
        "island", "A contour stands apart from the heart on {}. Erase it if it is stray.", False, found
    )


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
    """Every border is a little unsure, so a slice is judged against the study's median one."""
    doubts = np.zeros(heart.mask.shape[2], dtype=bool)
    for frame in heart.key_frames:
        unsure = _unsure_shares(reading, heart, frame)
        limit = min(np.median(unsure) + DOUBTFUL_EXCESS, DOUBTFUL_SHARE)
        doubts |= (_out_of_line(heart, frame) | (unsure > limit)) & ~_reviewed(reading, frame)
    failed = doubts.sum() > max(DOUBTFUL_FAILURE_SHARE * heart.counts[1:].any(axis=(0, 2)).sum(), 2)
    message = "The contours are doubtful on {}. Review them with the uncertainty overlay."
    return on_slices("doubt", message, bool(failed), np.flatnonzero(doubts))


def _unsure_shares(reading: Reading, heart: Heart, frame: int) -> np.ndarray:
    """For each slice, the area that the network is unsure of, over the heart's largest cross-section."""
    if reading.loaded:
        return np.zeros(heart.mask.shape[2])
    unsure = np.count_nonzero(reading.segmentation.uncertainty[..., frame] >= UNSURE_LEVEL, axis=(0, 1))
    return unsure / heart.counts[1:].sum(axis=0).max()


def _reviewed(reading: Reading, frame: int) -> np.ndarray:
    """The slices on which the reader has had the last word, by painting or excluding them."""
    painted = [stroke.slice for stroke in reading.strokes if stroke.frame == frame]
    return np.isin(np.arange(reading.mask.shape[2]), painted + reading.excluded_slices)


def _out_of_line(heart: Heart, frame: int) -> np.ndarray:
    """Slices where the left ventricle is much smaller, or much larger, than on both neighbours."""
    areas = heart.counts[MYOCARDIUM:, :, frame].sum(axis=0)
    smaller, larger = np.minimum(areas[:-2], areas[2:]), np.maximum(areas[:-2], areas[2:])
    own, odd = areas[1:-1], np.zeros(len(areas), dtype=bool)
    odd[1:-1] = (
        (own > 0) & (smaller > 0) & ((own < SHRUNKEN_SHARE * smaller) | (own > SWOLLEN_SHARE * larger))
    )
    return odd
