"""Al-Biruni Earth radius: explorers that dwindle from 70% to 30%, exploiters, and mutation when stalled."""

import numpy as np

from cvd_core.optimizers.contract import check_choice
from cvd_core.optimizers.draws import other_members
from cvd_core.optimizers.search import Search

_STALL_ITERATIONS = 2
_MUTATION_SHARE = 0.1


def radius(height: np.ndarray, angle_rad: np.ndarray) -> np.ndarray:
    cosine = np.cos(angle_rad)
    return height * cosine / (1 - cosine)


def explorer_count(size: int, progress: float) -> int:
    return int(size * (0.7 - 0.4 * progress) + 0.5)


def explore(x: np.ndarray, reach: np.ndarray, u: np.ndarray) -> np.ndarray:
    return x + reach * (2 * u - 1)


def exploit(
    base: np.ndarray, trio: np.ndarray, best: np.ndarray, progress: float, u: np.ndarray
) -> np.ndarray:
    """`trio` is three distinct members for each exploiter, (3, member, dim), and `u` two draws."""
    z = 1 - progress**2
    return base + z * u[0] * (trio[1] - trio[2]) + (1 - z) * u[1] * (best - trio[0])


def gain(progress: float) -> float:
    return 1 + 2 * progress**2


class Printed:
    """The paper's equations. They scale absolute positions, and so do not converge away from zero."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng

    def reach(self, x: np.ndarray, other: np.ndarray) -> np.ndarray:
        return self.rng.random(x.shape) * (x - 1)

    def base(self, first: np.ndarray) -> np.ndarray:
        return self.rng.random(first.shape) * first

    def near_best(self, x: np.ndarray, best: np.ndarray, k: float) -> np.ndarray:
        return self.rng.random(x.shape) * (best + k)

    def mutate(self, x: np.ndarray, k: float) -> np.ndarray:
        return k * self.rng.random(x.shape) ** 2 - _draw_radius(self.rng, x.shape)


class Relative:
    """The same steps taken on differences between members, scaled by the clipped radius."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng

    def reach(self, x: np.ndarray, other: np.ndarray) -> np.ndarray:
        return _draw_radius(self.rng, x.shape).clip(-1, 1) * (x - other)

    def base(self, first: np.ndarray) -> np.ndarray:
        return first

    def near_best(self, x: np.ndarray, best: np.ndarray, k: float) -> np.ndarray:
        return best + _draw_radius(self.rng, x.shape).clip(-1, 1) * (best - x) / k

    def mutate(self, x: np.ndarray, k: float) -> np.ndarray:
        u = self.rng.random(x.shape)
        redrawn = (u < _MUTATION_SHARE) | (u == u.min(axis=1, keepdims=True))
        return np.where(redrawn, self.rng.uniform(-1, 1, x.shape), x)


READINGS: dict[str, type[Printed | Relative]] = {"relative": Relative, "printed": Printed}


def run(search: Search, reading: str = "relative") -> None:
    check_choice("reading", reading, READINGS)
    rng, size = search.rng, search.size
    moves, group, stalled = READINGS[reading](rng), search.first_population(), 0
    while True:
        x, best, best_value, progress = group.points, search.best_point, search.best_value, search.progress
        order = rng.permutation(size)
        explorers, exploiters = np.split(order, [explorer_count(size, progress)])
        reach = moves.reach(x[explorers], x[other_members(rng, size)[explorers]])
        trio = x[rng.random((size, len(exploiters))).argsort(axis=0)[:3]]
        moved = [
            explore(x[explorers], reach, rng.random(reach.shape)),
            exploit(moves.base(trio[0]), trio, best, progress, rng.random(trio[:2].shape)),
        ]
        group = search.greedy(group, np.concatenate(moved), order)
        group = search.greedy(group, moves.near_best(x[exploiters], best, gain(progress)), exploiters)
        stalled = 0 if search.best_value < best_value else stalled + 1
        if stalled == _STALL_ITERATIONS:
            group = search.greedy(group, moves.mutate(group.points[exploiters], gain(progress)), exploiters)
            stalled = 0


def _draw_radius(rng: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
    return radius(rng.uniform(0, 2, shape), rng.uniform(0.001, np.pi, shape))
