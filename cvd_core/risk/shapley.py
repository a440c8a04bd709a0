"""Shapley values of many games at once, with the shap package. A game gives a value to each coalition.

shap's explainers take one row at a time, and its exact one compiles for seconds in each new process.
Shapley values are linear in the game, so here shap supplies the weights and one product solves all rows.
"""

import threading
from collections.abc import Callable
from functools import cache, lru_cache

import numpy as np

Games = Callable[[np.ndarray], np.ndarray]
"""From coalitions (coalition, player), as 1 and 0, to their values (coalition, game)."""

_FEW_GAMES = 32
_LEAST_COALITIONS_PER_PLAYER = 6
_global_generator = threading.Lock()


def exact(values: np.ndarray) -> np.ndarray:
    """(game, player), from the values (game, coalition) of all coalitions, whose bit i is player i."""
    return values @ _exact_weights(values.shape[1].bit_length() - 1)


def sampled(games: Games, players: int, coalitions: int, batch: int) -> np.ndarray:
    """(game, player) by Kernel SHAP. `batch` is the number of games of this size to be solved in all.

    Games of one size share one seeded sample of coalitions, so no game's result depends on the others.
    """
    coalitions = max(coalitions, _LEAST_COALITIONS_PER_PLAYER * players)
    if batch <= _FEW_GAMES:
        return _kernel_shap(games, players, coalitions)
    masks, weights = _kernel_weights(players, coalitions)
    return games(masks).T @ weights


@cache
def _exact_weights(players: int) -> np.ndarray:
    from shap.utils import shapley_coefficients

    by_size = np.append(shapley_coefficients(players), 0)
    members = np.arange(2**players)[:, None] >> np.arange(players) & 1
    sizes = members.sum(axis=1, keepdims=True)
    return np.where(members, by_size[sizes - 1], -by_size[sizes])


@lru_cache(maxsize=64)
def _kernel_weights(players: int, coalitions: int) -> tuple[np.ndarray, np.ndarray]:
    """The coalitions that shap draws and their weights, found by solving the games that are 1 on just one."""
    unit_games = np.eye(min(coalitions + 2, 2**players))
    drawn: dict[tuple[float, ...], int] = {}

    def values(masks: np.ndarray) -> np.ndarray:
        return unit_games[[drawn.setdefault(tuple(mask), len(drawn)) for mask in masks]]

    weights = _kernel_shap(values, players, coalitions)
    return np.array(list(drawn)), weights[: len(drawn)]


def _kernel_shap(games: Games, players: int, coalitions: int) -> np.ndarray:
    from shap import KernelExplainer

    explainer = KernelExplainer(games, np.zeros((1, players)))
    # shap draws from NumPy's global generator, and takes no other.
    with _global_generator:
        state = np.random.get_state()  # noqa: NPY002
        np.random.seed(0)  # noqa: NPY002
        try:
            return explainer.shap_values(np.ones(players), nsamples=coalitions, l1_reg=False).T
        finally:
            np.random.set_state(state)  # noqa: NPY002
