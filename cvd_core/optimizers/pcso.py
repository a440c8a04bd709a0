"""Predator crow search: marine predators' foraging, then their long jump averaged with a crow's flight."""

import numpy as np

from cvd_core.optimizers import csa, mpa
from cvd_core.optimizers.contract import check_choice
from cvd_core.optimizers.search import Population, Search

ANCHORS = ("self", "elite")


def blend(raid: np.ndarray, flight: np.ndarray) -> np.ndarray:
    return 0.5 * (raid + flight)


def hunt(search: Search, swarm: Population, anchor: str) -> None:
    """Spend the rest of the budget. Greedy replacement makes each member its own crow memory."""
    iterations = search.iterations(2 * search.size)
    for t in range(iterations):
        swarm = mpa.forage(search, swarm, t, iterations, from_elite=anchor == "elite")
        raid = mpa.draw_raid(search.rng, swarm.points, t / iterations)
        swarm = search.greedy(swarm, blend(raid, csa.draw_flight(search.rng, swarm.points, swarm.points)))


def run(search: Search, anchor: str = "self") -> None:
    """Predators step from their own position, as the paper prints it, or with "elite" from the best point."""
    check_choice("anchor", anchor, ANCHORS)
    hunt(search, search.first_population(), anchor)
