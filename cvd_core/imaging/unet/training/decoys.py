"""Pictures without a heart, from which a network learns to outline nothing."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from cvd_core.imaging.unet.network import standardise
from cvd_core.imaging.unet.training.rolls import Rolls


def like(images: Tensor, rolls: Rolls, shapes: int) -> Tensor:
    """One decoy for each of `images`, (n, 1, x, y): a texture, with up to `shapes` things lying on it."""
    textures = _textures(rolls, len(images), images.shape[-1])
    if not shapes:
        return textures
    # The same black surround as the real images have, or it would give the decoys away.
    return _with_shapes(textures, rolls, shapes) * (functional.avg_pool2d(images, 5, 1, 2) > 0)


def _textures(rolls: Rolls, count: int, side: int) -> Tensor:
    """Clouds, blobs, bands and noise at many scales."""
    weights = rolls.between(0, 1, 4, count, 1, 1, 1) ** 3
    fields = [rolls.field(count, 1, knots, side) for knots in (5, 11, 28, side)]
    cloud = standardise((weights * torch.stack(fields)).sum(0))
    bands = (cloud * rolls.between(0.3, 3, count, 1, 1, 1) + rolls.between(0, 6, count, 1, 1, 1)).sin()
    return (bands * rolls.between(0, 3, count, 1, 1, 1).exp()).sigmoid()


def _with_shapes(textures: Tensor, rolls: Rolls, shapes: int) -> Tensor:
    """Bent ellipses that hide each other, as things in a photograph do. Many nest, and so make rings."""
    count, side = len(textures), textures.shape[-1]

    def each(low: float, high: float, channels: int = 1) -> Tensor:
        return rolls.between(low, high, count, channels, 1, 1)

    axis = torch.linspace(-1, 1, side, device=textures.device)
    points = torch.stack(torch.meshgrid(axis, axis, indexing="ij"))
    points = points + rolls.field(count, 2, 9, side) * each(0, 0.3).square()
    pictures, crowding = torch.lerp(each(0, 1), textures, each(0, 1).square()), each(0.15, 1)
    centre, radius = each(-0.4, 0.4, 2), each(0.15, 0.6)
    for shape in range(shapes):
        fresh = rolls.chance(0.6, count, 1, 1, 1) * (shape > 0)
        size = each(math.log(0.03), math.log(0.7 - 0.5 * shape / shapes)).exp()
        centre = torch.lerp(centre + radius * each(-0.1, 0.1, 2), each(-0.7, 0.7, 2), fresh)
        radius = torch.lerp(radius * each(0.5, 0.85), size, fresh)
        offset = (points - centre) / radius
        distance = (offset * each(-0.3, 0.3, 2).exp()).square().sum(1, keepdim=True).sqrt()
        cover = ((1 - distance) * radius * side * each(-2, 0.5).exp()).add(0.5).clamp(0, 1)
        shading = each(-0.2, 0.2) * offset[:, :1].clamp(-1, 1) + each(0, 0.7).square() * (textures - 0.5)
        pictures = torch.lerp(pictures, each(0, 1) + shading, cover * (each(0, 1) < crowding))
    return pictures.clamp(min=0)
