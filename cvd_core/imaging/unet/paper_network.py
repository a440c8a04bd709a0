"""The U-Net of the predator crow search paper, and its preprocessing."""

from itertools import pairwise

import torch
from scipy import ndimage
from torch import Tensor, nn
from torch.nn import functional

from cvd_core.imaging.unet.network import conv
from cvd_core.imaging.unet.result import LABELS

WIDTHS = (8, 16, 32, 64, 128)
BOX_MARGIN = 1.2


def preprocess(stack: Tensor) -> Tensor:
    """Gaussian filter, clip at three standard deviations and z-score one (slice, x, y) volume."""
    smooth = torch.from_numpy(ndimage.gaussian_filter(stack.numpy(), (0, 0.5, 0.5)))
    mean, spread = smooth.mean(), smooth.std()
    clipped = smooth.clamp(mean - 3 * spread, mean + 3 * spread)
    return (clipped - clipped.mean()) / clipped.std().clamp(min=1e-12)


class PaperUNet(nn.Module):
    """Five contracting and five expanding blocks. It sees each slice alone, so `linked` is not used."""

    def __init__(self, dropout: float = 0.1) -> None:
        super().__init__()

        def block(inputs: int, outputs: int) -> nn.Sequential:
            return nn.Sequential(conv(inputs, outputs), conv(outputs, outputs), nn.Dropout(dropout))

        rising = list(pairwise((WIDTHS[-1], *reversed(WIDTHS))))
        self.down = nn.ModuleList(block(a, b) for a, b in pairwise((1, *WIDTHS)))
        self.enlarge = nn.ModuleList(nn.ConvTranspose2d(a, b, 2, stride=2) for a, b in rising)
        self.up = nn.ModuleList(block(2 * b, b) for _, b in rising)
        self.head = nn.Conv2d(WIDTHS[0], len(LABELS), 1)
        for layer in self.modules():
            if isinstance(layer, nn.Conv2d | nn.ConvTranspose2d):
                nn.init.kaiming_normal_(layer.weight)

    def forward(self, images: Tensor, linked: Tensor) -> Tensor:
        x, skips = images, []
        for down in self.down:
            skips.append(down(x))
            x = functional.max_pool2d(skips[-1], 2)
        for enlarge, up in zip(self.enlarge, self.up, strict=True):
            x = up(torch.cat([enlarge(x), skips.pop()], 1))
        return self.head(x)
