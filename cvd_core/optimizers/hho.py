"""Harris hawks: perch while the prey has energy, then besiege it or dive at it.

Draws are one per hawk, (member, 1), except in the Lévy dive.
"""

import numpy as np

from cvd_core.optimizers.draws import levy
from cvd_core.optimizers.search import Search


def perch_by_hawk(x: np.ndarray, other: np.ndarray, u: np.ndarray) -> np.ndarray:
    return other - u[0] * np.abs(other - 2 * u[1] * x)


def perch_by_family(best: np.ndarray, mean: np.ndarray, u: np.ndarray) -> np.ndarray:
    return best - mean - u[0] * (2 * u[1] - 1)


def pounce(x: np.ndarray, best: np.ndarray, energy: np.ndarray, jump: np.ndarray | float) -> np.ndarray:
    """The hard besiege (`jump` = 1) and the dives."""
    return best - energy * np.abs(jump * best - x)


def soft_besiege(x: np.ndarray, pounced: np.ndarray) -> np.ndarray:
    """As published, this is a difference of positions, which draws the hawk toward the centre of the box."""
    return pounced - x


def propose(search: Search, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each hawk's next point, and whether it is a dive, which is taken only if it improves."""
    rng, best, mean = search.rng, search.best_point, x.sum(axis=0) / len(x)
    u = rng.random((5, len(x), 1))
    energy, jump = (u[0] - 0.5) * (4 * (1 - search.progress)), 2 - 2 * u[1]
    vigour, heads = np.abs(energy), u[2] < 0.5
    perches, hard = vigour >= 1, vigour < 0.5
    dives = ~(perches | heads)
    moved = pounce(np.where(dives & hard, mean, x), best, energy, np.where(heads & hard, 1, jump))
    if len(rows := _rows(heads & ~(perches | hard))):
        moved[rows] = soft_besiege(x[rows], moved[rows])
    if len(rows := _rows(perches & heads)):
        moved[rows] = perch_by_hawk(x[rows], x[rng.integers(0, len(x), len(rows))], u[3:, rows])
    if len(rows := _rows(perches & ~heads)):
        moved[rows] = perch_by_family(best, mean, u[3:, rows])
    return moved, dives[:, 0]


def run(search: Search) -> None:
    hawks = search.first_population()
    while True:
        moved, dives = propose(search, hawks.points)
        tried = search.evaluate(moved)
        missed = _rows(dives & (tried.values >= hawks.values))
        tried.points[missed], tried.values[missed] = hawks.points[missed], hawks.values[missed]
        shape = (len(missed), search.dim)
        swerve = 0.01 * search.rng.random(shape, np.float32) * levy(search.rng, shape)
        hawks = search.greedy(tried, moved[missed] + swerve, missed)


def _rows(chosen: np.ndarray) -> np.ndarray:
    return chosen.nonzero()[0]
