"""Outline the ventricles of a short-axis study."""

from functools import cache
from pathlib import Path

import numpy as np
import torch

from cvd_core.errors import InputError
from cvd_core.imaging.unet.default_pipeline import DefaultPipeline
from cvd_core.imaging.unet.evidence import ENOUGH, heart_evidence
from cvd_core.imaging.unet.paper_pipeline import PaperPipeline
from cvd_core.imaging.unet.pipeline import Pipeline
from cvd_core.imaging.unet.result import NETWORKS, Segmentation
from cvd_core.imaging.unet.weights import SUFFIX, read_tensors
from cvd_core.imaging.unet.window import Pair
from cvd_core.paths import asset

_TRIAL_FIELDS_MM = (350, 250, 175)
"""Without a spacing, the image is tried at these widths. They steer the network and never a measurement."""


@cache
def load_network(name: str = "default") -> Pipeline:
    """A shipped network by name, or the folder that `cvd train-unet` wrote."""
    folder = asset("unet", name) if name in NETWORKS else Path(name)
    localiser = folder / f"localiser{SUFFIX}"
    if not localiser.is_file():
        raise InputError(f"The network is {' or '.join(NETWORKS)}, or a trained folder; received {name!r}.")
    is_papers = not read_tensors(localiser)[1]["recipe"]["widths"]
    return (PaperPipeline if is_papers else DefaultPipeline)(folder)


def segment(pixels: np.ndarray, pixel_mm: Pair | None, network: str | Pipeline = "default") -> Segmentation:
    """Segment `pixels`, (x, y, slice, frame), whose slices are in spatial order, from either end."""
    pipeline = load_network(network) if isinstance(network, str) else network
    stacks = pixels.transpose(3, 2, 0, 1)
    if pixel_mm is None:
        trials = [(width / max(pixels.shape[:2]),) * 2 for width in _TRIAL_FIELDS_MM]
        pixel_mm = max(trials, key=lambda trial: _outline(pipeline, stacks[:1], trial)[2])
    mask, uncertainty, evidence = _outline(pipeline, stacks, pixel_mm)
    found = evidence >= ENOUGH
    if not found:
        mask[:], uncertainty[:] = 0, 0
    return Segmentation(
        mask.transpose(2, 3, 1, 0), uncertainty.transpose(2, 3, 1, 0), found, pipeline.version
    )


def _outline(pipeline: Pipeline, stacks: np.ndarray, pixel_mm: Pair) -> tuple[np.ndarray, np.ndarray, float]:
    mask, uncertainty = (np.zeros(stacks.shape, np.uint8) for _ in range(2))
    pose = pipeline.pose(stacks)
    with torch.inference_mode():
        pipeline.outline(pose.view(stacks), pose.spacing(pixel_mm), pose.view(mask), pose.view(uncertainty))
    fullest = int(np.argmax([np.count_nonzero(frame) for frame in mask]))
    return mask, uncertainty, heart_evidence(mask[fullest], uncertainty[fullest], pixel_mm)
