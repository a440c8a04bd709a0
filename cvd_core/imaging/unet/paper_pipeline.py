"""The paper's two stages: a coarse U-Net on the whole slice, then an ensemble on the box that it finds."""

import numpy as np
import torch

from cvd_core.imaging.unet.labelling import heart_box, write_labels
from cvd_core.imaging.unet.paper_network import BOX_MARGIN, preprocess
from cvd_core.imaging.unet.pipeline import Pipeline, above_black
from cvd_core.imaging.unet.runtime import Predictor
from cvd_core.imaging.unet.window import Pair, Window, extent_mm


class PaperPipeline(Pipeline):
    def outline(self, stacks: np.ndarray, image_mm: Pair, mask: np.ndarray, uncertainty: np.ndarray) -> None:
        for frame, stack in enumerate(stacks):
            images = preprocess(above_black(stack))[None]
            width, height = extent_mm(images, image_mm)
            window = _square((width / 2, height / 2), max(width, height), self.localiser)
            box = heart_box(self.localiser(window.cut(images, image_mm)), window)
            centre_mm, side_mm = (
                (box[0], box[1] * BOX_MARGIN) if box else (window.centre_mm, max(width, height))
            )
            window = _square(centre_mm, side_mm, self.outliners[0])
            crop = window.cut(images, image_mm)
            probabilities = torch.cat([member(crop) for member in self.outliners]).mean(0)
            write_labels(probabilities, window, image_mm, mask[frame], uncertainty[frame])


def _square(centre_mm: Pair, side_mm: float, network: Predictor) -> Window:
    side = network.recipe["side"]
    return Window(centre_mm, side_mm / side, (side, side))
