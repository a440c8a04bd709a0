"""Marine predators algorithm: Brownian and Lévy foraging in three phases, then a long jump."""

import numpy as np

from cvd_core.optimizers.draws import levy
from cvd_core.optimizers.search import Population, Search

STEP = 0.5
FADS = 0.2


def convergence_factor(progress: float) -> float:
    return (1 - progress) ** (2 * progress)


def prey_move(x: np.ndarray, elite: np.ndarray, r: np.ndarray, u: np.ndarray) -> np.ndarray:
    return x + STEP * u * r * (elite - r * x)


def predator_move(
    x: np.ndarray, elite: np.ndarray, r: np.ndarray, cf: float, anchor: np.ndarray
) -> np.ndarray:
    return anchor + STEP * cf * r * (r * elite - x)


def raid(x: np.ndarray, cf: float, u: np.ndarray, jumps: np.ndarray) -> np.ndarray:
    return x + cf * (2 * u - 1) * jumps


def drift(x: np.ndarray, first: np.ndarray, second: np.ndarray, r: float) -> np.ndarray:
    return x + (FADS * (1 - r) + r) * (first - second)


def prey_count(t: int, iterations: int, size: int) -> int:
    """How many members move as prey: all in the first third, half in the second, none in the last."""
    return (size, size // 2, 0)[3 * t // iterations]


def forage(search: Search, swarm: Population, t: int, iterations: int, from_elite: bool) -> Population:
    """Step 1 of iteration `t`. Predators step from the best point if `from_elite`, else from their own."""
    rng, elite = search.rng, search.best_point
    count = prey_count(t, iterations, search.size)
    prey, predators = swarm.points[:count], swarm.points[count:]
    r_prey = 0.05 * levy(rng, prey.shape) if len(predators) else rng.standard_normal(prey.shape)
    r_predators = rng.standard_normal(predators.shape) if count else 0.05 * levy(rng, predators.shape)
    cf, anchor = convergence_factor(t / iterations), elite if from_elite else predators
    moved = [
        prey_move(prey, elite, r_prey, rng.random(prey.shape)),
        predator_move(predators, elite, r_predators, cf, anchor),
    ]
    return search.greedy(swarm, np.concatenate(moved))


def draw_raid(rng: np.random.Generator, x: np.ndarray, progress: float) -> np.ndarray:
    return raid(x, convergence_factor(progress), rng.random(x.shape), rng.random(x.shape) < FADS)


def run(search: Search) -> None:
    rng, swarm = search.rng, search.first_population()
    iterations = search.iterations(2 * search.size)
    for t in range(iterations):
        swarm = forage(search, swarm, t, iterations, from_elite=True)
        x = swarm.points
        if rng.random() < FADS:
            jumped = draw_raid(rng, x, t / iterations)
        else:
            jumped = drift(x, x[rng.permutation(len(x))], x[rng.permutation(len(x))], rng.random())
        swarm = search.greedy(swarm, jumped)
