"""Ant lion optimizer: ants walk at random in shrinking traps round the best point and round an ant lion."""

import numpy as np

from cvd_core.optimizers.search import Search

_LONGEST_WALK = 256
_POOL = 512


def shrink_ratio(progress: float) -> float:
    stages = sum(progress > edge for edge in (0.1, 0.5, 0.75, 0.9, 0.95))
    return 1 + 10 ** (stages + 1) * progress if stages else 1.0


def read_walk(steps: np.ndarray, t: int) -> np.ndarray:
    """Where each walk of +/-1 `steps` (walk, step) is after `t` of them, its range mapped to [-1, 1]."""
    walk = steps.cumsum(axis=1, dtype=np.int16)
    low, high = np.minimum(walk.min(axis=1), 0), np.maximum(walk.max(axis=1), 0)
    return 2 * (walk[:, t - 1] - low) / (high - low) - 1


def ant(best: np.ndarray, lion: np.ndarray, offsets: np.ndarray, ratio: float) -> np.ndarray:
    """`offsets` is the reading of two walks, (2, member, dim)."""
    return (best + lion + (offsets[0] + offsets[1]) / ratio) / 2


def draw_offsets(rng: np.random.Generator, shape: tuple[int, ...], t: int, iterations: int) -> np.ndarray:
    """Readings from a fresh pool of short walks, so that their cost does not grow with the budget."""
    length = min(iterations, _LONGEST_WALK)
    steps = 2 * rng.integers(0, 2, (_POOL, length), dtype=np.int8) - 1
    readings = read_walk(steps, -(-t * length // iterations))
    return rng.choice(np.concatenate([readings, -readings]), shape)


def run(search: Search) -> None:
    rng, size = search.rng, search.size
    lions = search.first_population().best(size)
    odds = np.arange(size, 0, -1) / (size * (size + 1) / 2)
    iterations = search.iterations(size)
    for t in range(1, iterations + 1):
        chosen = lions.points[rng.choice(size, size, p=odds)]
        offsets = draw_offsets(rng, (2, *chosen.shape), t, iterations)
        ants = search.evaluate(ant(search.best_point, chosen, offsets, shrink_ratio(t / iterations)))
        lions = lions.joined(ants).best(size)
