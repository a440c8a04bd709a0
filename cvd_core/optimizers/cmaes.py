"""CMA-ES from the `cma` package, restarted whenever it converges before the budget is spent."""

import cma
import numpy as np

from cvd_core.optimizers.search import Search

_FULL_COVARIANCE_DIMS = 100
_FIRST_STEP = 0.4
_WORST = 1e100


def reflect(points: np.ndarray) -> np.ndarray:
    """Fold all of space into the box as mirrors would, so that the strategy itself needs no bounds."""
    return 1 - np.abs((points + 1) % 4 - 2)


def run(search: Search) -> None:
    centre = search.first_population().best(1).points[0]
    while True:
        strategy = _strategy(search, centre)
        while not strategy.stop():
            asked = strategy.ask()
            values = search.evaluate(reflect(np.array(asked)[:, : search.dim])).values
            strategy.tell(asked, values.clip(-_WORST, _WORST).tolist())
        centre = search.uniform(1)[0]


def _strategy(search: Search, centre: np.ndarray) -> cma.CMAEvolutionStrategy:
    options = {
        "popsize": search.size,
        "CMA_diagonal": search.dim > _FULL_COVARIANCE_DIMS,
        "randn": lambda *shape: search.rng.standard_normal(shape),
        "seed": np.nan,
        "signals_filename": "",
        "verbose": -9,
    }
    # The package needs two dimensions; a spare one is never shown to the objective.
    return cma.CMAEvolutionStrategy(np.resize(centre, max(2, search.dim)), _FIRST_STEP, options)
