"""What every network offers: flat weights, a gradient, and class probabilities."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field

import numpy as np

from cvd_core.errors import InputError
from cvd_core.systems.storable import Storable

Noise = np.random.Generator | None
"""The source of dropout's draws; without one there is no dropout."""
_CHUNK_ROWS = 1024


def n_outputs(n_classes: int) -> int:
    """Two classes share one sigmoid unit; more get a softmax."""
    return 1 if n_classes == 2 else n_classes


def sigmoid(values: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * values)


def to_probabilities(logits: np.ndarray) -> np.ndarray:
    """(rows, outputs) to (rows, classes)."""
    if logits.shape[1] == 1:
        positive = sigmoid(logits)
        return np.hstack([1 - positive, positive])
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def dropout_factors(shape: tuple[int, ...], rate: float, rng: Noise) -> np.ndarray:
    """0 for a dropped unit, and for the others the factor that keeps the expected value."""
    if not 0 <= rate < 1:
        raise InputError(f"The dropout must be at least 0 and below 1, not {rate}.")
    if rng is None:
        return np.ones(shape, np.float32)
    return (rng.random(shape, np.float32) >= rate) / np.float32(1 - rate)


def _nothing() -> np.ndarray:
    return np.zeros(0, np.float32)


@dataclass(eq=False, kw_only=True)
class Network(Storable, ABC):
    """`weights` are what an optimizer sets; `statistics` are the running moments of batch normalisation.

    `loss` is "cross-entropy" or "squared", the mean of 0.5 (target - output)^2.
    """

    loss: str = "cross-entropy"
    class_weights: np.ndarray | None = None
    weights: np.ndarray = field(default_factory=_nothing, repr=False)
    statistics: np.ndarray = field(default_factory=_nothing, repr=False)

    @abstractmethod
    def initialise(self, rng: np.random.Generator) -> None:
        """Draw new weights."""

    @abstractmethod
    def logits(self, X: np.ndarray) -> np.ndarray:
        """(rows, outputs) in evaluation mode, in which no row depends on another."""

    @abstractmethod
    def gradient(self, X: np.ndarray, y: np.ndarray, rng: Noise = None) -> tuple[float, np.ndarray]:
        """The loss of one batch in training mode, and its gradient, laid out as `weights`."""

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        """(rows, classes), in float64."""
        chunks = [self.logits(X[start : start + _CHUNK_ROWS]) for start in range(0, len(X), _CHUNK_ROWS)]
        return to_probabilities(np.vstack(chunks).astype(np.float64))

    def loss_of(self, probabilities: np.ndarray, y: np.ndarray) -> float:
        rows = np.arange(len(y))
        if self.loss == "squared":
            error = probabilities.copy()
            error[rows, y] -= 1
            per_row = 0.25 * (error**2).sum(axis=1)
        else:
            per_row = -np.log(np.maximum(probabilities[rows, y], 1e-12))
        return float(np.mean(per_row if self.class_weights is None else per_row * self.class_weights[y]))

    def _loss_and_delta(self, logits: np.ndarray, y: np.ndarray) -> tuple[float, np.ndarray]:
        """The mean loss and its derivative by `logits`, from which backpropagation starts."""
        probabilities = to_probabilities(logits)
        delta = probabilities.copy()
        delta[np.arange(len(y)), y] -= 1
        if self.loss == "squared":
            delta = 0.5 * probabilities * (delta - (delta * probabilities).sum(axis=1, keepdims=True))
        if self.class_weights is not None:
            delta *= self.class_weights[y, None]
        return self.loss_of(probabilities, y), delta[:, -logits.shape[1] :] / len(y)
