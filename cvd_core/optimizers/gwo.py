"""Grey wolf optimizer: every wolf moves to the mean of three points, one placed by each leader."""

import numpy as np

from cvd_core.optimizers.search import Population, Search


def encircle(x: np.ndarray, leaders: np.ndarray, a: float, u: np.ndarray) -> np.ndarray:
    """`u` is each leader's draws for A and C, (3, 2, member, dim). The step is taken in their precision."""
    wolves, doubled = x.astype(u.dtype), (2 * leaders).astype(u.dtype)
    steps = [
        (draws[0] - 0.5) * np.abs(draws[1] * lead - wolves) for lead, draws in zip(doubled, u, strict=True)
    ]
    return leaders.sum(axis=0) / 3 - 2 * a / 3 * (steps[0] + steps[1] + steps[2])


def hunt(search: Search, pack: Population, iterations: int) -> tuple[Population, Population]:
    """The pack and its leaders, the three best points seen, after `iterations` moves."""
    leaders = pack.best(3)
    for t in range(iterations):
        a, u = 2 - 2 * t / iterations, search.rng.random((3, 2, *pack.points.shape), np.float32)
        pack = search.evaluate(encircle(pack.points, leaders.points, a, u))
        leaders = leaders.joined(pack).best(3)
    return pack, leaders


def run(search: Search) -> None:
    pack = search.first_population()
    hunt(search, pack, search.iterations(search.size))
