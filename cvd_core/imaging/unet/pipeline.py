"""What the two choices of network share: a first stage finds the heart, and an ensemble outlines it."""

import hashlib
from abc import ABC, abstractmethod
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from cvd_core.errors import InputError
from cvd_core.imaging.unet.pose import Pose
from cvd_core.imaging.unet.runtime import Predictor
from cvd_core.imaging.unet.weights import SUFFIX
from cvd_core.imaging.unet.window import Pair


class Pipeline(ABC):
    """All arrays are (frame, slice, x, y)."""

    def __init__(self, folder: Path) -> None:
        paths = [folder / f"localiser{SUFFIX}", *sorted(folder.glob(f"outliner-*{SUFFIX}"))]
        if len(paths) < 2:
            raise InputError(f"{folder} holds no trained U-Net. Train one with `cvd train-unet`.")
        self.localiser, *self.outliners = map(Predictor, paths)
        digest = hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()
        self.version = f"{folder.name}-{digest[:10]}"

    def pose(self, stacks: np.ndarray) -> Pose:
        return Pose()

    @abstractmethod
    def outline(self, stacks: np.ndarray, image_mm: Pair, mask: np.ndarray, uncertainty: np.ndarray) -> None:
        """Fill `mask` and `uncertainty`, which start as zeros."""


def above_black(stacks: np.ndarray) -> Tensor:
    """A float copy in which each image's darkest pixel is zero, as the space outside it is."""
    images = torch.from_numpy(np.array(stacks, np.float32, order="C")).nan_to_num_(0, 0, 0)
    return images.sub_(images.amin((-2, -1), keepdim=True))
