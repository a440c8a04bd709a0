"""What a segmentation returns. Importing this does not import torch."""

from dataclasses import dataclass

import numpy as np

NETWORKS = {"default": "Default U-Net", "paper": "U-Net of the PCSO paper"}
BACKGROUND, RV, MYOCARDIUM, LV = LABELS = range(4)


@dataclass(frozen=True)
class Segmentation:
    """`mask` and `uncertainty` are bytes on the input's grid, (x, y, slice, frame).

    Uncertainty runs from 0, where the networks are sure, to 255, where the best label has even odds or less.
    Where no heart was found both are zero throughout.
    """

    mask: np.ndarray
    uncertainty: np.ndarray
    heart_found: bool
    model_version: str
