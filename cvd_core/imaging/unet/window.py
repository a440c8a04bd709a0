"""A rectangle of the image plane, sampled at the resolution that a network expects."""

from dataclasses import dataclass

import torch
from torch import Tensor

Pair = tuple[float, float]


@dataclass(frozen=True)
class Window:
    """Positions are millimetres from the outer corner of the image's first pixel."""

    centre_mm: Pair
    pixel_mm: float
    shape: tuple[int, int]

    def cut(self, images: Tensor, image_mm: Pair) -> Tensor:
        """Resample (..., x, y) images into the window, with zero where it lies outside them."""
        x, y = (
            _weights(self._positions(axis), self.pixel_mm, _centres(n, mm), mm)
            for axis, (n, mm) in enumerate(zip(images.shape[-2:], image_mm, strict=True))
        )
        return x @ images @ y.T

    def paste(self, maps: Tensor, region: tuple[slice, slice], image_mm: Pair) -> Tensor:
        """Resample (..., x, y) maps of the window onto a region of the image's own grid."""
        x, y = (
            _weights(_centres(part.stop, mm)[part], mm, self._positions(axis), self.pixel_mm)
            for axis, (part, mm) in enumerate(zip(region, image_mm, strict=True))
        )
        return x @ maps @ y.T

    def region(self, occupied: Tensor, image_shape: tuple[int, ...], image_mm: Pair) -> tuple[slice, slice]:
        """The image's pixels round the true cells of `occupied`, an (x, y) map of the window."""

        def along(axis: int) -> slice:
            positions = self._positions(axis)[occupied.any(1 - axis)]
            low, high = (float(positions[end]) for end in (0, -1))
            start, stop = ((edge / image_mm[axis]) for edge in (low - self.pixel_mm, high + self.pixel_mm))
            return slice(max(0, int(start)), max(0, min(image_shape[axis], int(stop) + 1)))

        return along(0), along(1)

    def box_mm(self, occupied: Tensor) -> tuple[Pair, float]:
        """The centre and the longer side of the box round the true cells of `occupied`."""
        x, y = (self._positions(axis)[occupied.any(1 - axis)].tolist() for axis in (0, 1))
        return ((x[0] + x[-1]) / 2, (y[0] + y[-1]) / 2), max(x[-1] - x[0], y[-1] - y[0]) + self.pixel_mm

    def _positions(self, axis: int) -> Tensor:
        n = self.shape[axis]
        return _centres(n, self.pixel_mm) + (self.centre_mm[axis] - n * self.pixel_mm / 2)


def extent_mm(images: Tensor, image_mm: Pair) -> Pair:
    return images.shape[-2] * image_mm[0], images.shape[-1] * image_mm[1]


def _centres(n: int, pixel_mm: float) -> Tensor:
    return (torch.arange(n, dtype=torch.float64) + 0.5) * pixel_mm


def _weights(target: Tensor, target_mm: float, source: Tensor, source_mm: float) -> Tensor:
    """Linear interpolation as a (target, source) matrix, widened against aliasing when shrinking."""
    distance = (target[:, None] - source).abs()
    weights = (1 - distance / max(source_mm, target_mm)).clamp(min=0)
    inside = distance.amin(1, keepdim=True) <= source_mm / 2 + 1e-6
    return (weights / weights.sum(1, keepdim=True).clamp(min=1e-9) * inside).float()
