"""Training a network by a derivative-free optimizer."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cvd_core.optimizers import minimize
from cvd_core.systems.networks.dense import DenseNetwork
from cvd_core.systems.networks.pcnn import ParallelCnn, Patches
from cvd_core.systems.networks.training import History, loss_on
from cvd_core.systems.population import PopulationLoss, row_losses
from cvd_core.systems.rows import Rows

_CURVE_POINTS = 100
_CNN_BLOCK_ROWS = 64


@dataclass(frozen=True)
class Swarm:
    """An optimizer and what it may spend."""

    method: str
    budget: int
    seed: int
    population: int = 30
    options: dict[str, Any] = field(default_factory=dict)


def search_weights(
    network: DenseNetwork | ParallelCnn, rows: Rows, swarm: Swarm, warm: bool = False
) -> History:
    """Give the network the weights with the lowest training loss: anywhere, or if `warm` near its own."""
    objective = (
        _CnnLoss(network, rows.X, rows.y, warm)
        if isinstance(network, ParallelCnn)
        else PopulationLoss(network, rows.X, rows.y, warm)
    )
    dim = len(network.weights)
    start = np.zeros(dim) if warm else None
    result = minimize(
        objective, dim, swarm.method, swarm.budget, swarm.seed, swarm.population, start, **swarm.options
    )
    network.weights = objective.weights_at(result.best_point)
    used = np.unique(np.linspace(1, swarm.budget, _CURVE_POINTS).round().astype(int))
    return {"evaluations": used.tolist(), "train_loss": result.history[used - 1].tolist()}


def refine(network: DenseNetwork | ParallelCnn, rows: Rows, validation: Rows, swarm: Swarm) -> bool:
    """Search near the present weights, and keep what is found only if the validation loss does not rise."""
    before, loss_before = network.weights, loss_on(network, validation)
    search_weights(network, rows, swarm, warm=True)
    if not loss_on(network, validation) <= loss_before:
        network.weights = before
    return not np.array_equal(network.weights, before)


class _CnnLoss:
    """`PopulationLoss` for the parallel CNN, over the same box."""

    def __init__(self, network: ParallelCnn, X: np.ndarray, y: np.ndarray, warm: bool) -> None:
        self._network, self._n_rows = network, len(y)
        self._reach = network.he_range * (0.1 if warm else network.weight_range)
        self._centre = network.weights * warm
        parts = (slice(start, start + _CNN_BLOCK_ROWS) for start in range(0, len(y), _CNN_BLOCK_ROWS))
        self._blocks = [(Patches.of(X[part]), y[part]) for part in parts]

    def __call__(self, points: np.ndarray) -> np.ndarray:
        weights, total = self.weights_at(points), np.zeros(len(points))
        for patches, y in self._blocks:
            total += row_losses(self._network.population_logits(weights, patches), y, self._network.loss).sum(
                axis=1
            )
        return total / self._n_rows

    def weights_at(self, points: np.ndarray) -> np.ndarray:
        return (self._centre + self._reach * points).astype(np.float32)
