"""Grey wolf optimizer: every wolf moves to the mean of three points, one placed by each leader."""

import numpy as np

from cvd_core.optimizers.search import Population, Search


def encircle(x: np.ndarray, leaders: np.ndarray, a: float, u_a: np.ndarray, u_c: np.ndarray) -> np.ndarray:
    """`x` is (member, dim), `leaders` (3, dim), and the draws (3, member, dim)."""
    distance = np.abs(u_c * (2 * leaders[:, None]) - x)
    return leaders.mean(axis=0) - (2 * a / 3) * np.einsum("lmd,lmd->md", u_a - 0.5, distance)


def hunt(search: Search, pack: Population, iterations: int) -> tuple[Population, Population]:
    """The pack and its leaders, the three best points seen, after `iterations` moves."""
    leaders = pack.best(3)
    for t in range(iterations):
        u_a, u_c = search.rng.random((2, 3, *pack.points.shape))
        pack = search.evaluate(encircle(pack.points, leaders.points, 2 - 2 * t / iterations, u_a, u_c))
        leaders = leaders.joined(pack).best(3)
    return pack, leaders


def run(search: Search) -> None:
    pack = search.first_population()
    hunt(search, pack, search.iterations(search.size))
