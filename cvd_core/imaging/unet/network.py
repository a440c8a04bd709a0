"""The default U-Net: two-dimensional, with each slice consulting its neighbours at the coarse levels."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from cvd_core.imaging.unet.result import LABELS


def conv(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, padding=(kernel - 1) // 2),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


def standardise(images: Tensor) -> Tensor:
    """Z-score each (..., x, y) image by itself, so that a scanner's scale does not matter."""
    centred = images - images.mean((-2, -1), keepdim=True)
    spread = centred.square().mean((-2, -1), keepdim=True).sqrt()
    return (centred / spread.clamp(min=1e-12)).clamp(-6, 6)


class _Neighbours(nn.Module):
    """Lets a slice see the one on either side, which is how a reader tells the base from the atria."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.mix = conv(3 * width, width, kernel=1)

    def forward(self, x: Tensor, linked: Tensor) -> Tensor:
        link = linked.to(x.dtype)[:, None, None, None]
        return x + self.mix(torch.cat([(x * link).roll(1, 0), x, x.roll(-1, 0) * link], 1))


class StackUNet(nn.Module):
    """Maps (image, 1, x, y) to label scores. `linked[i]` says that image i + 1 is the slice after image i.

    With a `stride` of 2 the first level already works at half the resolution, and the head restores it.
    """

    def __init__(self, widths: Sequence[int], stride: int = 1) -> None:
        super().__init__()
        self.stride = stride
        steps = list(pairwise(widths))
        first = conv(1, widths[0], kernel=3 * stride, stride=stride)
        self.stem = nn.Sequential(first, conv(widths[0], widths[0]))
        self.down = nn.ModuleList(nn.Sequential(conv(a, b, stride=2), conv(b, b)) for a, b in steps)
        self.narrow = nn.ModuleList(nn.Conv2d(b, a, 1) for a, b in steps)
        self.up = nn.ModuleList(nn.Sequential(conv(a, a), conv(a, a)) for a, _ in steps)
        self.neighbours = nn.ModuleList(_Neighbours(width) for width in (widths[-2], widths[-1], widths[-2]))
        self.head = nn.Conv2d(widths[0], len(LABELS) * stride**2, 1)

    def forward(self, images: Tensor, linked: Tensor) -> Tensor:
        before_bottom, bottom, after_bottom = self.neighbours
        last = len(self.down) - 1
        x, skips = self.stem(images), []
        for level, down in enumerate(self.down):
            skips.append(before_bottom(x, linked) if level == last else x)
            x = down(skips[-1])
        x = bottom(x, linked)
        for level in reversed(range(len(self.up))):
            x = functional.interpolate(self.narrow[level](x), scale_factor=2).add_(skips[level])
            x = self.up[level](after_bottom(x, linked) if level == last else x)
        return functional.pixel_shuffle(self.head(x), self.stride)
