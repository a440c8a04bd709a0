"""The one gradient loop, with SGD, RMSprop and Adam. Their steps equal those of `torch.optim`."""

from collections.abc import Callable, Iterable, Iterator
from itertools import count
from typing import TypeVar

import numpy as np

from cvd_core.optimizers.contract import check_choice

Batch = TypeVar("Batch")
_Direction = Callable[[np.ndarray], np.ndarray]
_EPSILON = 1e-8


def _sgd(like: np.ndarray, momentum: float) -> _Direction:
    velocity = np.zeros_like(like)
    return lambda gradient: np.add(momentum * velocity, gradient, out=velocity)


def _rmsprop(like: np.ndarray, momentum: float) -> _Direction:
    square, with_momentum = np.zeros_like(like), _sgd(like, momentum)

    def direction(gradient: np.ndarray) -> np.ndarray:
        np.add(0.99 * square, 0.01 * gradient**2, out=square)
        return with_momentum(gradient / (np.sqrt(square) + _EPSILON))

    return direction


def _adam(like: np.ndarray, momentum: float) -> _Direction:
    """Adam keeps its own running mean of the gradient, and so has no use for `momentum`."""
    mean, square, steps = np.zeros_like(like), np.zeros_like(like), count(1)

    def direction(gradient: np.ndarray) -> np.ndarray:
        step = next(steps)
        np.add(0.9 * mean, 0.1 * gradient, out=mean)
        np.add(0.999 * square, 0.001 * gradient**2, out=square)
        return mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.999**step)) + _EPSILON)

    return direction


GRADIENT_METHODS = {"sgd": _sgd, "rmsprop": _rmsprop, "adam": _adam}


def descend(
    weights: np.ndarray,
    gradient: Callable[[Batch], tuple[float, np.ndarray]],
    batches: Iterable[Batch],
    method: str = "adam",
    rate: float = 0.001,
    momentum: float = 0.0,
    weight_decay: float = 0.0,
) -> Iterator[float]:
    """Take one step per batch, changing the flat `weights` in place, and yield the loss before each step."""
    check_choice("gradient method", method, GRADIENT_METHODS)
    direction = GRADIENT_METHODS[method](weights, momentum)
    for batch in batches:
        loss, slope = gradient(batch)
        weights -= rate * direction(slope + weight_decay * weights if weight_decay else slope)
        yield loss
