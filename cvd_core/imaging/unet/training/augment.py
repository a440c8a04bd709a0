"""Turns a draw from the bank into a training batch. Every step works on the whole batch at once."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from cvd_core.imaging.unet.network import standardise
from cvd_core.imaging.unet.training import decoys
from cvd_core.imaging.unet.training.bank import Bank
from cvd_core.imaging.unet.training.rolls import Rolls


def batch(bank: Bank, rolls: Rolls) -> tuple[Tensor, Tensor, Tensor]:
    """Images (n, 1, x, y), soft labels (n, 4, x, y) and links (n,)."""
    recipe = bank.recipe
    slices, volume, linked = bank.draw(rolls)
    sampled = functional.grid_sample(slices, _grid(bank, volume, rolls), align_corners=False)
    images, structures = sampled[:, :1], sampled[:, 1:]
    if recipe.is_papers:
        images = images * rolls.between(0.8, 1.2, len(images), 1, 1, 1)
    else:
        decoy = rolls.chance(recipe.decoy_share, recipe.runs, 1, 1, 1).repeat_interleave(recipe.run_length, 0)
        images = torch.lerp(images, decoys.like(images, rolls, recipe.decoy_shapes), decoy)
        images = standardise(_other_scanner(images, rolls, recipe.runs))
        structures = structures * (1 - decoy)
    background = (1 - structures.sum(1, keepdim=True)).clamp(min=0)
    return images, torch.cat([background, structures], 1), linked


def _grid(bank: Bank, volume: Tensor, rolls: Rolls) -> Tensor:
    """Where each sample reads the bank. A run moves as one, but for the drift between breath-holds."""
    recipe, runs = bank.recipe, bank.recipe.runs
    axis = (torch.arange(recipe.side, device=volume.device) + 0.5) * 2 / recipe.side - 1
    points = torch.stack(torch.meshgrid(axis, axis, indexing="ij"))[None] * rolls.sign(runs, 2, 1, 1)
    if not recipe.is_papers:
        warp = rolls.field(runs, 2, 6, recipe.side) * rolls.between(0, 0.04, runs, 1, 1, 1)
        points = points * rolls.between(0.92, 1.08, runs, 2, 1, 1) + warp
    turn = math.radians(15 if recipe.is_papers else 180)
    angle = rolls.between(-turn, turn, runs, 1, 1)
    x, y = points.unbind(1)
    points = torch.stack([x * angle.cos() - y * angle.sin(), x * angle.sin() + y * angle.cos()], -1)
    reach = bank.reach[volume] * (rolls.between(-1, 1, runs) * math.log(recipe.zoom)).exp()
    shift_mm = rolls.between(-recipe.shift_mm, recipe.shift_mm, runs, 1, 2)
    drift_mm = rolls.normal(runs, recipe.run_length, 2) * rolls.between(-2, 3, runs, 1, 1).clamp(min=0)
    centre = bank.centre[volume, None] + (shift_mm + drift_mm) * bank.per_mm[volume, None, None]
    grid = (points * reach[:, None, None, None])[:, None] + centre[:, :, None, None]
    return grid.flatten(0, 1).flip(-1)  # grid_sample wants the last axis's coordinate first


def _other_scanner(images: Tensor, rolls: Rolls, runs: int) -> Tensor:
    """Vary saturation, gamma, coil shading, sharpness and noise."""
    count, side = len(images), images.shape[-1]

    def per_run(low: float, high: float, chance: float) -> Tensor:
        values = rolls.between(low, high, runs, 1, 1, 1) * rolls.chance(chance, runs, 1, 1, 1)
        return values.repeat_interleave(count // runs, 0)

    brightest = images.amax((2, 3), keepdim=True).clamp(min=1e-6)
    images = (images / brightest / (1 - per_run(0, 0.5, 0.3))).clamp(0, 1) ** per_run(-0.55, 0.5, 0.7).exp()
    images = images * (rolls.field(count, 1, 4, side) * per_run(0, 0.35, 0.6)).exp()
    soft = functional.avg_pool2d(images, 3, 1, 1, count_include_pad=False)
    softer = functional.avg_pool2d(soft, 3, 1, 1, count_include_pad=False)
    images = torch.lerp(torch.lerp(images, soft, per_run(-1, 1, 0.5)), softer, per_run(0, 1, 0.1))
    noise = rolls.normal(*images.shape) * images.std((2, 3), keepdim=True) * per_run(0, 0.55, 0.5).square()
    return (images + noise).abs()
