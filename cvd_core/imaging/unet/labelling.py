"""From probabilities in a window to a clean mask on the image's own grid."""

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor

from cvd_core.imaging.unet.result import BACKGROUND
from cvd_core.imaging.unet.window import Pair, Window

_FAINTEST = 0.01


def largest_piece(occupied: np.ndarray) -> np.ndarray:
    pieces, count = ndimage.label(occupied)
    return occupied if count <= 1 else pieces == np.bincount(pieces[occupied]).argmax()


def heart_box(probabilities: Tensor, window: Window) -> tuple[Pair, float] | None:
    """The centre and side, in mm, of the heart in (frame, slice, label, x, y), or None if there is none."""
    frames = (probabilities[:, :, BACKGROUND] < 0.5).numpy()
    seen = np.any([largest_piece(frame).any(0) for frame in frames], axis=0)
    return window.box_mm(torch.from_numpy(largest_piece(seen))) if seen.any() else None


def write_labels(
    probabilities: Tensor, window: Window, image_mm: Pair, mask: np.ndarray, uncertainty: np.ndarray
) -> None:
    """Fill one frame's `mask` and `uncertainty`, (slice, x, y), from (slice, label, x, y)."""
    mask[:], uncertainty[:] = 0, 0
    occupied = probabilities[:, BACKGROUND].amin(0) < 1 - _FAINTEST
    if not occupied.any():
        return
    region = window.region(occupied, mask.shape[1:], image_mm)
    structures = window.paste(probabilities[:, 1:], region, image_mm).numpy()
    best = 1 - structures.sum(1)
    labels = np.zeros(best.shape, np.uint8)
    for label, probability in enumerate(structures.swapaxes(0, 1), 1):
        labels[probability > best] = label
        np.maximum(best, probability, out=best)
    mask[:, *region] = labels * largest_piece(labels > 0)
    uncertainty[:, *region] = np.clip((1 - best) * 510, 0, 255)
