"""Images made ready for the eye: the grey scale and the field of view that viewer and report share."""

from dataclasses import dataclass

import numpy as np

from cvd_core.imaging.edits import PHASE_NAMES
from cvd_core.imaging.measurements.heart import bounding_box, heart_of
from cvd_core.imaging.reading import Reading

_SAMPLE = 200_000


@dataclass(frozen=True, eq=False)
class KeyImage:
    """`grey` and `labels` are bytes, (row, column); `aspect` is a pixel's height over its width."""

    title: str
    grey: np.ndarray
    labels: np.ndarray
    aspect: float


def pixel_aspect(reading: Reading) -> float:
    x_mm, y_mm = reading.study.geometry.pixel_mm or (1.0, 1.0)
    return y_mm / x_mm


def heart_view(reading: Reading, margin: float) -> tuple[slice, slice]:
    """The x and y of a view that is square in the patient, and `margin` times as wide as the heart."""
    size = np.array(reading.mask.shape[:2])
    box = bounding_box(reading.mask) or (slice(0, size[0]), slice(0, size[1]))
    start, stop = np.array([[side.start, side.stop] for side in box]).T
    scale = np.array([1, pixel_aspect(reading)])
    extent = np.minimum(np.ceil(margin * ((stop - start) * scale).max() / scale).astype(int), size)
    corner = np.clip((start + stop - extent) // 2, 0, size - extent).tolist()
    return slice(corner[0], corner[0] + int(extent[0])), slice(corner[1], corner[1] + int(extent[1]))


def grey_window(pixels: np.ndarray, percentiles: tuple[float, float] = (0.5, 99.5)) -> tuple[float, float]:
    """The values to show as black and as white, from a thinned sample of (x, y, ...) pixels."""
    step = max(int(np.sqrt(pixels.size / _SAMPLE)), 1)
    black, white = np.percentile(pixels[::step, ::step].astype(np.float32), percentiles)
    return float(black), float(white if white > black else black + 1)


def to_bytes(pixels: np.ndarray, window: tuple[float, float]) -> np.ndarray:
    grey = np.subtract(pixels, window[0], dtype=np.float32)
    grey *= 255 / (window[1] - window[0])
    return grey.clip(0, 255, out=grey).round(out=grey).astype(np.uint8)


def key_images(reading: Reading) -> tuple[KeyImage, ...]:
    """The mid-ventricular slice at ED and at ES, or in a lone frame; none if no heart was found."""
    heart = heart_of(reading)
    if heart is None:
        return ()
    slices = heart.ventricle_slices(heart.key_frames[0])
    middle = slices[(len(slices) - 1) // 2] if len(slices) else heart.counts[1:].sum(axis=(0, 2)).argmax()
    view = heart_view(reading, margin=1.25)
    pixels, mask = reading.study.pixels[view][:, :, middle], reading.mask[view][:, :, middle]
    titles = {heart.es: PHASE_NAMES["es"], heart.ed: PHASE_NAMES["ed"]}
    return tuple(
        KeyImage(
            f"{titles.get(frame, 'Only frame')}, slice {middle + 1}, frame {frame + 1}",
            to_bytes(pixels[..., frame], grey_window(pixels)).T,
            mask[..., frame].T,
            pixel_aspect(reading),
        )
        for frame in heart.key_frames
    )
