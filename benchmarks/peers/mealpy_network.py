"""Trains a network with mealpy, in mealpy's own environment: `python mealpy_network.py PROBLEM.npz`.

The objective takes one network per call, as mealpy requires, and has the float32 arithmetic and memory layout
of ours. It prints, per method and seed, the evaluations, the seconds and the final loss.
"""

import json
import sys
import time

import numpy as np
from mealpy import GWO, HHO, MPA, PSO, FloatVar

POPULATION = 30
PEERS = {"gwo": GWO.OriginalGWO, "pso": PSO.OriginalPSO, "hho": HHO.OriginalHHO, "mpa": MPA.OriginalMPA}
EVALUATIONS_PER_MEMBER = {"hho": 1.85}
"""On average in an epoch, where it is not 1. The other side is then given the count that was really used."""


class Loss:
    def __init__(self, X: np.ndarray, y: np.ndarray, hidden: int) -> None:
        self.inputs = np.column_stack([X, np.ones(len(X))]).T.astype(np.float32, order="C")
        self.zeros = np.zeros((hidden, len(X)), np.float32)
        self.against, self.hidden = (1 - 2 * y).astype(np.float32), hidden
        self.first = len(self.inputs) * hidden
        reach = np.sqrt(6 / np.array([X.shape[1], hidden]))
        self.reach = np.repeat(reach, [self.first, hidden + 1]).astype(np.float32)
        self.calls = 0

    def __call__(self, point: np.ndarray) -> float:
        self.calls += 1
        weights = point.astype(np.float32) * self.reach
        units = weights[: self.first].reshape(-1, self.hidden).T @ self.inputs
        np.maximum(units, self.zeros, out=units)
        logits = (weights[self.first : -1] @ units + weights[-1]) * self.against
        return float((np.maximum(logits, 0) + np.log(1 + np.exp(-np.abs(logits)))).sum()) / len(logits)


def train(method: str, loss: Loss, budget: int, seed: int) -> dict:
    epochs = round((budget - POPULATION) / POPULATION / EVALUATIONS_PER_MEMBER.get(method, 1))
    ones = np.ones(len(loss.reach))
    problem = {"obj_func": loss, "bounds": FloatVar(-ones, ones), "minmax": "min", "log_to": None}
    optimizer, loss.calls, began = PEERS[method](epochs, POPULATION), 0, time.process_time()
    best = optimizer.solve(problem, seed=seed)
    seconds = time.process_time() - began
    return {
        "evaluations": loss.calls,
        "seconds": seconds,
        "loss": best.target.fitness,
        "point": list(best.solution),
    }


if __name__ == "__main__":
    given = np.load(sys.argv[1])
    objective = Loss(given["X"], given["y"], int(given["hidden"]))
    seeds = range(int(given["seeds"]))
    print(
        json.dumps({name: [train(name, objective, int(given["budget"]), n) for n in seeds] for name in PEERS})
    )
