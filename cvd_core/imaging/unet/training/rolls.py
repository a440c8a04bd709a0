"""Random tensors from one explicit generator."""

import torch
from torch import Tensor
from torch.nn import functional


class Rolls:
    def __init__(self, seed: int, device: torch.device) -> None:
        self.generator = torch.Generator(device).manual_seed(seed)
        self.device = device

    def between(self, low: float, high: float, *shape: int) -> Tensor:
        return low + (high - low) * torch.rand(shape, generator=self.generator, device=self.device)

    def normal(self, *shape: int) -> Tensor:
        return torch.randn(shape, generator=self.generator, device=self.device)

    def chance(self, probability: float, *shape: int) -> Tensor:
        """Ones with the given probability, otherwise zeros."""
        return (self.between(0, 1, *shape) < probability).float()

    def sign(self, *shape: int) -> Tensor:
        return 2 * self.chance(0.5, *shape) - 1

    def field(self, count: int, channels: int, knots: int, side: int) -> Tensor:
        """Smooth (count, channels, side, side) noise of about unit spread."""
        identity = torch.eye(knots, device=self.device)[None, None]
        spread = functional.interpolate(identity, (side, knots), mode="bicubic")[0, 0]
        return spread @ self.normal(count, channels, knots, knots) @ spread.T
