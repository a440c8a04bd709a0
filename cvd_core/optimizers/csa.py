"""Crow search: each crow follows another to the best place that one remembers, unless it is noticed."""

import numpy as np

from cvd_core.optimizers.contract import check_share
from cvd_core.optimizers.draws import other_members
from cvd_core.optimizers.search import Search

FLIGHT_LENGTH = 2.0


def follow(x: np.ndarray, memory: np.ndarray, u: np.ndarray) -> np.ndarray:
    """`u` is one draw per member, (member, 1)."""
    return x + u * FLIGHT_LENGTH * (memory - x)


def draw_flight(rng: np.random.Generator, x: np.ndarray, memory: np.ndarray) -> np.ndarray:
    return follow(x, memory[other_members(rng, len(x))], rng.random((len(x), 1)))


def run(search: Search, awareness: float = 0.1) -> None:
    """A crow whose flight would leave the box stays put; the edge of the box is evaluated for its memory."""
    check_share("awareness", awareness)
    memory = search.first_population()
    x = memory.points
    while True:
        flown = draw_flight(search.rng, x, memory.points)
        noticed = search.rng.random(search.size) < awareness
        flown[noticed] = search.uniform(noticed.sum())
        memory = search.greedy(memory, flown)
        x = np.where(np.abs(flown).max(axis=1, keepdims=True) <= 1, flown, x)
