"""Training any network by gradient: epochs, batches, learning curves and early stopping."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cvd_core.errors import InputError
from cvd_core.systems.networks.gradient import descend
from cvd_core.systems.networks.network import Network
from cvd_core.systems.rows import Rows

History = dict[str, list[float]]
_CURVE_ROWS = 1_000


@dataclass(frozen=True)
class Schedule:
    """The network is checked every `check_every` epochs; `patience` counts checks without improvement.

    What is checked and kept is a moving average of the weights, in which the past has the share `averaging`.
    """

    epochs: int
    batch_size: int
    learning_rate: float = 0.001
    method: str = "adam"
    momentum: float = 0.0
    weight_decay: float = 0.0
    averaging: float = 0.0
    check_every: int = 1
    patience: float = math.inf

    def __post_init__(self) -> None:
        if self.epochs < 1 or self.batch_size < 2 or not self.learning_rate > 0:
            raise InputError(
                "Training needs at least 1 epoch, 2 rows a batch and a learning rate above 0, "
                f"not {self.epochs}, {self.batch_size} and {self.learning_rate}."
            )


def run_epochs(network: Network, rows: Rows, schedule: Schedule, rng: np.random.Generator) -> Iterator[int]:
    """Train in place, and yield the epoch's number at every check."""
    per_epoch = math.ceil(len(rows.y) / max(schedule.batch_size, 3))
    batches = (
        rows if per_epoch == 1 else rows.take(positions)
        for _ in range(schedule.epochs)
        for positions in np.array_split(rng.permutation(len(rows.y)), per_epoch)
    )
    steps = descend(
        network.weights,
        lambda batch: network.gradient(batch.X, batch.y, rng),
        batches,
        schedule.method,
        schedule.learning_rate,
        schedule.momentum,
        schedule.weight_decay,
    )
    average = network.weights.copy()
    for step, _ in enumerate(steps, 1):
        average += (1 - min(schedule.averaging, step / (step + 4))) * (network.weights - average)
        epoch, unfinished = divmod(step, per_epoch)
        if not unfinished and (epoch % schedule.check_every == 0 or epoch == schedule.epochs):
            latest, network.weights[:] = network.weights.copy(), average
            yield epoch
            network.weights[:] = latest
    network.weights[:] = average


@np.errstate(all="ignore")
def train_blind(network: Network, rows: Rows, schedule: Schedule, rng: np.random.Generator) -> None:
    """Train for every epoch without checking. A rate that is too high may leave weights that are NaN."""
    list(run_epochs(network, rows, schedule, rng))


@np.errstate(all="ignore")
def train(
    network: Network, rows: Rows, validation: Rows, schedule: Schedule, rng: np.random.Generator
) -> History:
    """Train in place, end on the check with the lowest validation loss, and return the learning curves."""
    watched = {"train": rows.take(rng.permutation(len(rows.y))[:_CURVE_ROWS]), "validation": validation}
    history: History = {"epoch": []}
    lowest, waited, best = math.inf, 0, (network.weights.copy(), network.statistics.copy())
    for epoch in run_epochs(network, rows, schedule, rng):
        history["epoch"].append(epoch)
        for name, part in watched.items():
            probabilities = network.probabilities(part.X)
            right = probabilities.argmax(axis=1) == part.y
            history.setdefault(f"{name}_loss", []).append(network.loss_of(probabilities, part.y))
            history.setdefault(f"{name}_accuracy", []).append(float(right.mean()))
        waited += 1
        if history["validation_loss"][-1] < lowest:
            lowest, waited = history["validation_loss"][-1], 0
            best = network.weights.copy(), network.statistics.copy()
        if waited >= schedule.patience:
            break
    network.weights[:], network.statistics[:] = best
    return history


@np.errstate(all="ignore")
def loss_on(network: Network, rows: Rows) -> float:
    return network.loss_of(network.probabilities(rows.X), rows.y)
