"""Whether an outline shows a heart at all."""

import numpy as np
from scipy import ndimage

from cvd_core.imaging.unet.result import BACKGROUND, LV, MYOCARDIUM, RV
from cvd_core.imaging.unet.window import Pair

ENOUGH = 0.5
_SMALLEST_CAVITY_MM2 = 40
_LEAST_WALLED = 0.5


def heart_evidence(mask: np.ndarray, uncertainty: np.ndarray, image_mm: Pair) -> float:
    """How sure the networks are, 0 to 1, of the clearest walled cavity in one frame, (slice, x, y)."""
    return max(_ring_certainty(*pair, image_mm) for pair in zip(mask, uncertainty, strict=True))


def _ring_certainty(labels: np.ndarray, uncertainty: np.ndarray, image_mm: Pair) -> float:
    cavity = labels == LV
    if np.count_nonzero(cavity) * image_mm[0] * image_mm[1] < _SMALLEST_CAVITY_MM2:
        return 0.0
    rim = labels[ndimage.binary_dilation(cavity) & ~cavity]
    if np.count_nonzero(np.isin(rim, (BACKGROUND, RV))) >= (1 - _LEAST_WALLED) * len(rim):
        return 0.0
    return 1 - float(uncertainty[cavity | (labels == MYOCARDIUM)].mean()) / 255
