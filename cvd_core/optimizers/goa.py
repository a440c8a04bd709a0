"""Grasshopper optimization: members sit round the best point, pushed and pulled by one another."""

import numpy as np

from cvd_core.optimizers.search import Search

_LAST_COMFORT = 4e-5


def social_force(distance: np.ndarray) -> np.ndarray:
    return 0.5 * np.exp(-distance / 1.5) - np.exp(-distance)


def swarm_move(x: np.ndarray, best: np.ndarray, comfort: float) -> np.ndarray:
    """Members that coincide exert no force on each other."""
    centred = x - x.mean(axis=0)
    distance = np.stack([np.linalg.norm(x - member, axis=1) for member in x])
    pull = np.divide(
        social_force(2 + distance % 2), distance, out=np.zeros_like(distance), where=distance > 0
    )
    return best + comfort**2 * (pull @ centred - pull.sum(axis=1, keepdims=True) * centred)


def run(search: Search) -> None:
    swarm = search.first_population()
    while True:
        comfort = 1 - (1 - _LAST_COMFORT) * search.progress
        swarm = search.evaluate(swarm_move(swarm.points, search.best_point, comfort))
