"""The parallel convolutional network, evaluated for a whole population at once."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cvd_core.systems.networks.dense import DenseNetwork
from cvd_core.systems.networks.network import Network, Noise

_KERNELS = np.repeat([3, 5, 7], 4)
"""The kernel size of each channel: three branches of four."""
_TAPS = np.column_stack([abs(np.arange(-3, 4)) <= _KERNELS[:, None] // 2, np.ones(len(_KERNELS), bool)])
"""(channel, tap): the taps of the widest kernel, and then the bias, that each channel has."""
_N_CONVOLUTION_WEIGHTS = int(_TAPS.sum())
_DENSE_WIDTH = 8


class Patches(NamedTuple):
    """What the kernels see at the first and second position of each pooling pair: (tap, pair, row)."""

    first: np.ndarray
    second: np.ndarray

    @classmethod
    def of(cls, X: np.ndarray) -> "Patches":
        padded = np.pad(X, ((0, 0), (3, 3 + X.shape[1] % 2)))
        windows = np.pad(sliding_window_view(padded, 7, axis=1), ((0, 0), (0, 0), (0, 1)), constant_values=1)
        return cls(np.ascontiguousarray(windows[:, 0::2].T), np.ascontiguousarray(windows[:, 1::2].T))


@dataclass(eq=False)
class ParallelCnn(Network):
    """Three branches of convolution, ReLU and max-pooling, then dense layers of 8 units and 1.

    The flat weights hold each channel's kernel and bias, then the dense layers. An odd number of features
    is padded with a zero. An optimizer searches `weight_range` times the He range.
    """

    n_features: int
    weight_range: float = 1.0

    @property
    def _dense(self) -> DenseNetwork:
        pooled = len(_KERNELS) * ((self.n_features + 1) // 2)
        weights = self.weights[_N_CONVOLUTION_WEIGHTS:]
        return DenseNetwork((pooled, _DENSE_WIDTH, 1), loss=self.loss, weights=weights)

    @property
    def he_range(self) -> np.ndarray:
        """sqrt(6 / fan_in) for each weight."""
        pooled = self._dense.sizes[0]
        fan_in = [*_KERNELS, pooled, _DENSE_WIDTH]
        counts = [*(_KERNELS + 1), (pooled + 1) * _DENSE_WIDTH, _DENSE_WIDTH + 1]
        return np.repeat(np.sqrt(6 / np.array(fan_in)), counts)

    def initialise(self, rng: np.random.Generator) -> None:
        self.weights = (0.5 * self.he_range * rng.uniform(-1, 1, len(self.he_range))).astype(np.float32)

    def logits(self, X: np.ndarray) -> np.ndarray:
        return self.population_logits(self.weights[None], Patches.of(X))[0].T

    def population_logits(self, weights: np.ndarray, patches: Patches) -> np.ndarray:
        """`weights` (member, weight) give (member, 1, row)."""
        first, second = _convolve(weights, patches)
        pooled = np.maximum(first, second, out=first)
        dense = weights[:, _N_CONVOLUTION_WEIGHTS : -_DENSE_WIDTH - 1].reshape(len(weights), -1, _DENSE_WIDTH)
        last = weights[:, None, -_DENSE_WIDTH - 1 :]
        hidden = dense[:, :-1].mT @ np.maximum(pooled, 0, out=pooled) + dense[:, -1:].mT
        return last[..., :-1] @ np.maximum(hidden, 0) + last[..., -1:]

    def gradient(self, X: np.ndarray, y: np.ndarray, rng: Noise = None) -> tuple[float, np.ndarray]:
        patches = Patches.of(X)
        first, second = (sums[0] for sums in _convolve(self.weights[None], patches))
        pooled = np.maximum(np.maximum(first, second), 0)
        loss, by_dense, by_first_sums = self._dense.backpropagate(pooled.T, y)
        by_pooled = self._dense.layers(self._dense.weights)[0][0] @ by_first_sums.T * (pooled > 0)
        by_kernels = sum(
            (by_pooled * won).reshape(len(_TAPS), -1) @ seen.reshape(len(seen), -1).T
            for won, seen in ((first >= second, patches.first), (first < second, patches.second))
        )
        return loss, np.concatenate([np.asarray(by_kernels)[_TAPS], by_dense])


def _convolve(weights: np.ndarray, patches: Patches) -> list[np.ndarray]:
    """The sums at the first and at the second positions, each (member, channel x pair, row)."""
    kernels = np.zeros((len(weights), *_TAPS.shape), weights.dtype)
    kernels[:, _TAPS] = weights[:, :_N_CONVOLUTION_WEIGHTS]
    taps, _, rows = patches.first.shape
    return [
        (kernels.reshape(-1, taps) @ seen.reshape(taps, -1)).reshape(len(weights), -1, rows)
        for seen in patches
    ]
