"""From the optimizers' box [-1, 1] to hyperparameters and feature masks."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Linear:
    low: float
    high: float

    def decode(self, z: float) -> float:
        return self.low + _share(z) * (self.high - self.low)


@dataclass(frozen=True)
class Log:
    """Even in the logarithm; `whole` rounds to an integer, as for a layer's width."""

    low: float
    high: float
    whole: bool = False

    def decode(self, z: float) -> float:
        value = self.low * math.exp(_share(z) * math.log(self.high / self.low))
        return round(value) if self.whole else value


class Choice:
    """One of several values, each with an equal part of the axis."""

    def __init__(self, *values: Any) -> None:
        self.values = values

    def decode(self, z: float) -> Any:
        return self.values[min(len(self.values) - 1, int(_share(z) * len(self.values)))]


Space = Mapping[str, Linear | Log | Choice]


def decode(space: Space, point: np.ndarray) -> dict[str, Any]:
    """The settings that `point` stands for, one coordinate per name, in order."""
    return {name: axis.decode(z) for (name, axis), z in zip(space.items(), point, strict=True)}


def feature_mask(points: np.ndarray) -> np.ndarray:
    """True where a coordinate of `points` (..., feature) is positive; if none is, at the largest."""
    return (points > 0) | (np.arange(points.shape[-1]) == points.argmax(axis=-1, keepdims=True))


def _share(z: float) -> float:
    return (float(z) + 1) / 2
