"""The default: one network outlines every frame, and the whole ensemble those that decide the volumes."""

import math
from itertools import cycle

import numpy as np
from torch import Tensor

from cvd_core.imaging.unet.labelling import heart_box, write_labels
from cvd_core.imaging.unet.network import standardise
from cvd_core.imaging.unet.pipeline import Pipeline, above_black
from cvd_core.imaging.unet.pose import Pose
from cvd_core.imaging.unet.result import LV
from cvd_core.imaging.unet.runtime import Predictor
from cvd_core.imaging.unet.window import Pair, Window, extent_mm

_FLIPS: tuple[tuple[int, ...], ...] = ((), (-1, -2), (1, -1), (1, -2), (1, -1, -2))
"""The axes along which each member of the ensemble sees the stack mirrored: 1 is the slice axis."""
_MOST_REFINED = 6
_SURE_OF_A_CAVITY = 0.85
"""The localiser has learnt what is not a heart. The outliner would take many a bright disc for one."""
_MARGIN_MM = 12
_MOST_SIDE = 256


class DefaultPipeline(Pipeline):
    def pose(self, stacks: np.ndarray) -> Pose:
        return Pose.of(stacks)

    def outline(self, stacks: np.ndarray, image_mm: Pair, mask: np.ndarray, uncertainty: np.ndarray) -> None:
        window = self._find_heart(stacks, image_mm)
        if window is None:
            return
        crops = [standardise(window.cut(above_black(stack), image_mm))[None] for stack in stacks]
        cavity = np.zeros(len(stacks), int)

        def write(frame: int, probabilities: Tensor) -> None:
            write_labels(probabilities[0], window, image_mm, mask[frame], uncertainty[frame])
            cavity[frame] = np.count_nonzero(mask[frame] == LV)

        waiting = set(range(len(stacks)))
        if len(stacks) > 2:
            for frame, crop in enumerate(crops):
                write(frame, self.outliners[0](crop))
            waiting = {int(cavity.argmax()), int(cavity.argmin())}
        # A better outline can hand the largest or smallest volume to another frame, which is then redone too.
        refined: set[int] = set()
        while waiting and len(refined) < _MOST_REFINED:
            for frame in waiting:
                write(frame, self._ensemble(crops[frame]))
            refined |= waiting
            waiting = {int(cavity.argmax()), int(cavity.argmin())} - refined

    def _find_heart(self, stacks: np.ndarray, image_mm: Pair) -> Window | None:
        images = above_black(stacks[:: math.ceil(len(stacks) / 2)])
        width, height = extent_mm(images, image_mm)
        whole = _window(self.localiser, (width / 2, height / 2), max(width, height))
        seen = self.localiser(standardise(whole.cut(images, image_mm)))
        box = heart_box(seen, whole) if seen[:, :, LV].max() >= _SURE_OF_A_CAVITY else None
        return None if box is None else _window(self.outliners[0], box[0], box[1] + 2 * _MARGIN_MM)

    def _ensemble(self, crop: Tensor) -> Tensor:
        views = zip(cycle(self.outliners), _FLIPS)
        return sum(member(crop.flip(axes)).flip(axes) for member, axes in views) / len(_FLIPS)  # type: ignore[return-value]


def _window(network: Predictor, centre_mm: Pair, side_mm: float) -> Window:
    """The window that the network was trained on, or a larger one if that does not hold `side_mm`."""
    pixel_mm = network.recipe["pixel_mm"]
    side = min(_MOST_SIDE, max(network.recipe["side"], 16 * math.ceil(side_mm / pixel_mm / 16)))
    return Window(centre_mm, pixel_mm, (side, side))
