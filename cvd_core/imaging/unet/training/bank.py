"""All training slices in one tensor, from which a batch is drawn without leaving the device."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from cvd_core.imaging.unet.paper_network import BOX_MARGIN, preprocess
from cvd_core.imaging.unet.result import LABELS
from cvd_core.imaging.unet.training.acdc import Patient
from cvd_core.imaging.unet.training.recipes import Recipe
from cvd_core.imaging.unet.training.rolls import Rolls
from cvd_core.imaging.unet.window import Window, extent_mm

SIDE = 288
_FINEST_SHARE = 0.72
"""A volume keeps its own grid unless its pixels are smaller than this share of the network's."""


class Bank:
    """`slices` is (slice, channel, x, y): the image, then one map for each structure.

    The other tensors have a row for each volume; `centre` and `reach` are in units of half the bank's side.
    """

    def __init__(self, patients: Sequence[Patient], recipe: Recipe, device: torch.device) -> None:
        volumes = [_volume(p, frame, recipe) for p in patients for frame in range(p.pixels.shape[3])]
        self.slices = torch.cat([slices for slices, _ in volumes]).to(device)
        self.length = torch.tensor([len(slices) for slices, _ in volumes], device=device)
        self.first = self.length.cumsum(0) - self.length
        geometry = torch.tensor([numbers for _, numbers in volumes], device=device)
        self.centre, self.reach, self.per_mm = geometry[:, :2], geometry[:, 2], geometry[:, 3]
        self.recipe = recipe

    def draw(self, rolls: Rolls) -> tuple[Tensor, Tensor, Tensor]:
        """Runs of neighbouring slices: the slices, the volume of each run, and which slices are linked.

        A run that passes the end of its stack goes on at the other end, unlinked. Links are also cut at
        random, so that the network copes with single slices and does not lean on where a stack ends.
        """
        runs, length = self.recipe.runs, self.recipe.run_length
        volume = rolls.between(0, len(self.length), runs).long().clamp(max=len(self.length) - 1)
        depth = self.length[volume, None]
        step = rolls.sign(runs, 1).long() * (1 + rolls.chance(0.08, runs, 1).long())
        offsets = torch.arange(length, device=volume.device)
        position = ((rolls.between(0, 1, runs, 1) * depth).long() + step * offsets) % depth
        linked = (position.roll(-1, 1) - position == step) & (offsets < length - 1)
        linked = linked * rolls.chance(0.97, runs, length) * rolls.chance(0.88, runs, 1)
        return self.slices[(self.first[volume, None] + position).flatten()].float(), volume, linked.flatten()


def _volume(patient: Patient, frame: int, recipe: Recipe) -> tuple[Tensor, list[float]]:
    image = torch.from_numpy(patient.pixels[..., frame].astype("float32")).permute(2, 0, 1)
    image = preprocess(image) if recipe.is_papers else (image - image.min()) / (image.max() - image.min())
    mask = torch.from_numpy(patient.mask[..., frame]).long().permute(2, 0, 1)
    channels = torch.cat(
        [image[:, None], functional.one_hot(mask, len(LABELS)).permute(0, 3, 1, 2)[:, 1:]], 1
    )

    image_mm = patient.spacing_mm[:2]
    width, height = extent_mm(image, image_mm)
    pixel_mm = max(*image_mm, max(width, height) / SIDE, (recipe.pixel_mm or 0) * _FINEST_SHARE)
    middle = (image.shape[1] // 2 * image_mm[0], image.shape[2] // 2 * image_mm[1])
    slices = Window(middle, pixel_mm, (SIDE, SIDE)).cut(channels, image_mm).half()

    half_mm = SIDE * pixel_mm / 2
    heart, box_mm = Window((0, 0), pixel_mm, (SIDE, SIDE)).box_mm((slices[:, 1:].sum(1) > 0.5).any(0))
    own_side_mm = box_mm * BOX_MARGIN if recipe.view == "box" else max(width, height)
    side_mm = recipe.side * recipe.pixel_mm if recipe.pixel_mm else own_side_mm
    x, y = (0.0, 0.0) if recipe.view == "slice" else heart
    return slices, [x / half_mm, y / half_mm, side_mm / 2 / half_mm, 1 / half_mm]
