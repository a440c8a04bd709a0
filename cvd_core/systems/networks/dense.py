"""Multilayer perceptrons and their backpropagation."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from cvd_core.systems.networks.network import Network, Noise, dropout_factors, sigmoid

Layer = tuple[np.ndarray, np.ndarray]
_Backward = Callable[[np.ndarray], np.ndarray]
_NORM_EPSILON = 1e-5
_NORM_MOMENTUM = 0.1


@dataclass(eq=False)
class DenseNetwork(Network):
    """`sizes` runs from the inputs to the outputs; hidden units are "relu" or "sigmoid".

    The flat weights hold, per layer, the (fan_in, fan_out) matrix row by row and then the bias.
    """

    sizes: tuple[int, ...]
    activation: str = "relu"

    @property
    def n_dense_weights(self) -> int:
        return sum((fan_in + 1) * fan_out for fan_in, fan_out in pairwise(self.sizes))

    def layers(self, flat: np.ndarray) -> list[Layer]:
        """Views of each layer's matrix and bias in `flat`, which may be the weights or their gradient."""
        layers, start = [], 0
        for fan_in, fan_out in pairwise(self.sizes):
            block = flat[start : start + (fan_in + 1) * fan_out].reshape(fan_in + 1, fan_out)
            layers.append((block[:-1], block[-1]))
            start += block.size
        return layers

    def initialise(self, rng: np.random.Generator) -> None:
        self.weights = np.zeros(self.n_dense_weights, np.float32)
        *hidden, (last, _) = self.layers(self.weights)
        for matrix, _ in hidden:
            matrix[:] = rng.uniform(-1, 1, matrix.shape) * np.sqrt(6 / len(matrix))
        last[:] = rng.uniform(-1, 1, last.shape) / np.sqrt(len(last))

    def logits(self, X: np.ndarray) -> np.ndarray:
        *hidden, (matrix, bias) = self.layers(self.weights)
        for hidden_matrix, hidden_bias in hidden:
            X = self._activate(X @ hidden_matrix + hidden_bias)
        return X @ matrix + bias

    def gradient(self, X: np.ndarray, y: np.ndarray, rng: Noise = None) -> tuple[float, np.ndarray]:
        return self.backpropagate(X, y, rng)[:2]

    def backpropagate(
        self, X: np.ndarray, y: np.ndarray, rng: Noise = None
    ) -> tuple[float, np.ndarray, np.ndarray]:
        """The loss, its gradient, and its derivative by the first layer's sums (rows, units)."""
        layers, flat = self.layers(self.weights), np.empty_like(self.weights)
        inputs, backwards = [X], []
        for index, (matrix, bias) in enumerate(layers[:-1]):
            outputs, backward = self._train_hidden(index, inputs[-1] @ matrix + bias, flat, rng)
            inputs.append(outputs)
            backwards.append(backward)
        loss, delta = self._loss_and_delta(inputs[-1] @ layers[-1][0] + layers[-1][1], y)
        for index, (by_matrix, by_bias) in reversed(list(enumerate(self.layers(flat)))):
            by_matrix[:], by_bias[:] = inputs[index].T @ delta, delta.sum(axis=0)
            if index:
                delta = backwards[index - 1](np.dot(delta, layers[index][0].T))
        return loss, flat, delta

    def _activate(self, sums: np.ndarray) -> np.ndarray:
        return np.maximum(sums, 0) if self.activation == "relu" else sigmoid(sums)

    def _train_hidden(
        self, index: int, sums: np.ndarray, flat: np.ndarray, rng: Noise
    ) -> tuple[np.ndarray, _Backward]:
        """A hidden layer's outputs, and the function that carries a derivative back through them."""
        outputs = self._activate(sums)
        slope = outputs > 0 if self.activation == "relu" else outputs * (1 - outputs)
        return outputs, lambda delta: delta * slope


@dataclass(eq=False)
class NormalisedNetwork(DenseNetwork):
    """Each hidden layer is linear, batch normalisation, activation, dropout.

    The dense weights are followed by every unit's gain, then every unit's shift.
    """

    dropout: float = 0.1

    def initialise(self, rng: np.random.Generator) -> None:
        super().initialise(rng)
        units = sum(self.sizes[1:-1])
        self.weights = np.concatenate([self.weights, np.repeat(np.array([1, 0], np.float32), units)])
        self.statistics = np.repeat(np.array([0, 1], np.float32), units)

    def folded(self) -> DenseNetwork:
        """The plain network that equals this one in evaluation mode."""
        weights = self.weights[: self.n_dense_weights].copy()
        for index, (matrix, bias) in enumerate(self.layers(weights)[:-1]):
            gain, shift = self._units(self.weights[self.n_dense_weights :], index)
            mean, variance = self._units(self.statistics, index)
            factor = gain / np.sqrt(variance + _NORM_EPSILON)
            matrix *= factor
            bias[:] = (bias - mean) * factor + shift
        return DenseNetwork(
            self.sizes, self.activation, loss=self.loss, class_weights=self.class_weights, weights=weights
        )

    def logits(self, X: np.ndarray) -> np.ndarray:
        return self.folded().logits(X)

    def _units(self, pairs: np.ndarray, index: int) -> np.ndarray:
        """The (2, width) view of one hidden layer in a flat array of two values per unit."""
        start = sum(self.sizes[1 : index + 1])
        return pairs.reshape(2, -1)[:, start : start + self.sizes[index + 1]]

    def _train_hidden(
        self, index: int, sums: np.ndarray, flat: np.ndarray, rng: Noise
    ) -> tuple[np.ndarray, _Backward]:
        gain, shift = self._units(self.weights[self.n_dense_weights :], index)
        rows = len(sums)
        mean = sums.sum(axis=0) / rows
        centred = sums - mean
        variance = (centred * centred).sum(axis=0) / rows
        running = self._units(self.statistics, index)
        running += _NORM_MOMENTUM * (np.array([mean, variance]) - running)
        inverse_sd = 1 / np.sqrt(variance + _NORM_EPSILON)
        normal = centred * inverse_sd
        outputs, through_activation = super()._train_hidden(index, gain * normal + shift, flat, rng)
        kept = dropout_factors(sums.shape, self.dropout, rng)

        def backward(delta: np.ndarray) -> np.ndarray:
            delta = through_activation(delta * kept)
            by_gain, by_shift = (delta * normal).sum(axis=0), delta.sum(axis=0)
            self._units(flat[self.n_dense_weights :], index)[:] = by_gain, by_shift
            return gain * inverse_sd * (delta - (by_shift + normal * by_gain) / rows)

        return outputs * kept, backward
