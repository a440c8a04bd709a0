"""A whole population of dense networks evaluated in one batch, as the objective of an optimizer."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np

from cvd_core.systems.networks.dense import DenseNetwork

_BLOCK_VALUES = 2**17
"""Hidden values computed at a time: few enough to stay in the processor's cache."""

_BLOCK_ROWS = 1024
_SIGMOID_RANGE = 5.0
_WARM_SHARE = 0.1


class PopulationLoss:
    """The `f` for `minimize`: each point in the box is a network's weights, and its value is their loss.

    `network` gives the shape, the loss and the class weights. The box spans +/- sqrt(6 / fan_in) for ReLU
    networks and +/- 5 for sigmoid ones; if `warm`, a tenth of the former round the network's own weights.
    Calls share working memory, so an instance belongs to one thread.
    """

    def __init__(self, network: DenseNetwork, X: np.ndarray, y: np.ndarray, warm: bool = False) -> None:
        self.network, self.dim = network, network.n_dense_weights
        shapes = [(fan_in + 1, fan_out) for fan_in, fan_out in pairwise(network.sizes)]
        counts = np.prod(shapes, axis=1)
        self._layout = list(zip(counts.cumsum() - counts, counts.cumsum(), shapes, strict=True))
        reach = np.repeat(np.sqrt(6 / np.array(network.sizes[:-1])), counts)
        if warm:
            reach *= _WARM_SHARE
        elif network.activation == "sigmoid":
            reach[:] = _SIGMOID_RANGE
        self._reach, self._centre = reach.astype(np.float32), network.weights.copy() if warm else None
        widest = max(network.sizes[1:]) * min(len(y), _BLOCK_ROWS)
        self._step = max(1, _BLOCK_VALUES // widest)
        self._memory = np.zeros((3, self._step * widest), np.float32)
        shares = (np.ones(len(y)) if network.class_weights is None else network.class_weights[y]) / len(y)
        inputs = np.column_stack([X, np.ones(len(X))])
        self._blocks = [
            (np.ascontiguousarray(inputs[rows].T, np.float32), y[rows], shares[rows].astype(np.float32))
            for rows in (slice(first, first + _BLOCK_ROWS) for first in range(0, len(y), _BLOCK_ROWS))
        ]

    def __call__(self, points: np.ndarray) -> np.ndarray:
        weights = self.weights_at(points)
        layers = [
            weights[:, start:stop].reshape(-1, *shape).swapaxes(1, 2) for start, stop, shape in self._layout
        ]
        layers[0] = np.ascontiguousarray(layers[0])
        total = np.zeros(len(points))
        for inputs, y, shares in self._blocks:
            total += row_losses(self._logits(layers, inputs), y, self.network.loss) @ shares
        return total

    def weights_at(self, points: np.ndarray) -> np.ndarray:
        weights = points.astype(np.float32)
        weights *= self._reach
        return weights if self._centre is None else weights + self._centre

    def network_at(self, point: np.ndarray) -> DenseNetwork:
        return replace(self.network, weights=self.weights_at(point))

    def _logits(self, layers: list[np.ndarray], inputs: np.ndarray) -> np.ndarray:
        """Layers (member, out, in + 1) and inputs (in + 1, row), biases last, give (member, output, row)."""
        if len(layers) == 1:
            return layers[0] @ inputs
        (first, *middle, last), rows = layers, inputs.shape[1]
        logits = np.empty((*last.shape[:2], rows), np.float32)
        for start in range(0, len(first), self._step):
            some = slice(start, start + self._step)
            sums, zeros = self._scratch(0, len(first[some]), rows)
            np.matmul(first[some].reshape(-1, len(inputs)), inputs, out=sums.reshape(-1, rows))
            for depth, layer in enumerate(middle, start=1):
                units = self._activate(sums, zeros)
                sums, zeros = self._scratch(depth, len(units), rows)
                np.matmul(layer[some, :, :-1], units, out=sums)
                sums += layer[some, :, -1:]
            np.matmul(last[some, :, :-1], self._activate(sums, zeros), out=logits[some])
        logits += last[:, :, -1:]
        return logits

    def _scratch(self, depth: int, members: int, rows: int) -> tuple[np.ndarray, np.ndarray]:
        """Room for a hidden layer's values, and one member's zeros, in memory that every call reuses."""
        shape = (members, self.network.sizes[depth + 1], rows)
        memory = self._memory[:, : math.prod(shape)].reshape(3, *shape)
        return memory[1 + depth % 2], memory[0, 0]

    def _activate(self, sums: np.ndarray, zeros: np.ndarray) -> np.ndarray:
        """numpy vectorises the maximum of two arrays, but not that of an array and a number."""
        relu = self.network.activation == "relu"
        return np.maximum(sums, zeros, out=sums) if relu else _sigmoid_in_place(sums)


def row_losses(logits: np.ndarray, y: np.ndarray, loss: str) -> np.ndarray:
    """A network's `loss` for each (member, row), from `logits` (member, output, row), which it overwrites."""
    if logits.shape[1] == 1:
        against = logits[:, 0]
        against *= (1 - 2 * y).astype(np.float32)
        if loss == "squared":
            return 0.5 * np.square(_sigmoid_in_place(against))
        return _softplus(against)
    logits -= logits.max(axis=1, keepdims=True)
    odds, rows = np.exp(logits), np.arange(len(y))
    if loss == "squared":
        error = odds / odds.sum(axis=1, keepdims=True)
        error[:, y, rows] -= 1
        return 0.25 * np.square(error).sum(axis=1)
    return np.log(odds.sum(axis=1)) - logits[:, y, rows]


def _softplus(values: np.ndarray) -> np.ndarray:
    """log(1 + exp(x)), which in float32 is x itself above 30."""
    odds = values.clip(-30, 30)
    np.exp(odds, out=odds)
    odds += 1
    return np.maximum(np.log(odds, out=odds), values, out=odds)


def _sigmoid_in_place(values: np.ndarray) -> np.ndarray:
    values *= 0.5
    np.tanh(values, out=values)
    values += 1
    values *= 0.5
    return values
