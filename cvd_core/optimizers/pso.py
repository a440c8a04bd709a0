"""Particle swarm, with inertia that falls from 0.9 to 0.4."""

import numpy as np

from cvd_core.optimizers.search import Search

_TOP_SPEED = 0.4


def accelerate(
    velocity: np.ndarray, x: np.ndarray, own_best: np.ndarray, best: np.ndarray, inertia: float, u: np.ndarray
) -> np.ndarray:
    """`u` is two draws, (2, member, dim)."""
    pull = u[0] * (own_best - x) + u[1] * (best - x)
    return (inertia * velocity + 2 * pull).clip(-_TOP_SPEED, _TOP_SPEED)


def run(search: Search) -> None:
    swarm = memory = search.first_population()
    velocity = np.zeros_like(swarm.points)
    while True:
        inertia, u = 0.9 - 0.5 * search.progress, search.rng.random((2, *velocity.shape))
        velocity = accelerate(velocity, swarm.points, memory.points, search.best_point, inertia, u)
        swarm = search.evaluate(swarm.points + velocity)
        memory = memory.keep_better(swarm)
