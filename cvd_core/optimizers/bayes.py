"""Bayesian optimisation: scikit-learn's Gaussian process with a Matérn 5/2 kernel, and expected improvement.

Up to 65 evaluations it refits after each one. Past that it proposes in batches and models only the best and
the latest points, so that its cost stays in proportion to the budget.
"""

import math
from itertools import product

import numpy as np
from scipy.special import ndtr
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern

from cvd_core.optimizers.contract import COORDINATES, check_count
from cvd_core.optimizers.search import Population, Search

_LENGTHS = (0.1, 0.2, 0.5, 1.0, 2.0)
_NOISES = (1e-6, 1e-3, 1e-1)
_CANDIDATES = 2000
_ROUNDS = 60
_LARGEST_BATCH = 400
_MODELLED = 100


def expected_improvement(mean: np.ndarray, sd: np.ndarray, best: float) -> np.ndarray:
    gain = best - mean
    q = gain / np.maximum(sd, 1e-100)
    return gain * ndtr(q) + sd * np.exp(-(q**2) / 2) / math.sqrt(2 * math.pi)


def gaussian_process(length: float, noise: float) -> GaussianProcessRegressor:
    return GaussianProcessRegressor(Matern(length, "fixed", nu=2.5), alpha=noise, optimizer=None)


def fit_surrogate(points: np.ndarray, values: np.ndarray) -> GaussianProcessRegressor:
    """The likeliest process on the grid. Lengths are in sides of the box, and grow with its diagonal."""
    side = 2 * max(1.0, math.sqrt(points.shape[1] / 5))
    fits = (gaussian_process(side * n, noise).fit(points, values) for n, noise in product(_LENGTHS, _NOISES))
    return max(fits, key=lambda process: process.log_marginal_likelihood_value_)


def run(search: Search, random_points: int = 5) -> None:
    check_count("option random_points", random_points, 1)
    COORDINATES.check(_CANDIDATES * search.dim, "The candidate set of Bayesian optimisation")
    seen = search.first_population(random_points)
    batch = min(search.iterations(_ROUNDS), _LARGEST_BATCH)
    while True:
        values = _standardised(seen.values)
        candidates = _candidates(search)
        mean, sd = fit_surrogate(seen.points, values).predict(candidates, return_std=True)
        promise = expected_improvement(mean, sd, values.min())
        seen = _thinned(seen.joined(search.evaluate(candidates[np.argsort(-promise, kind="stable")[:batch]])))


def _candidates(search: Search) -> np.ndarray:
    """Half anywhere in the box, half at many distances from the best point."""
    half = _CANDIDATES // 2
    steps = 10 ** search.rng.uniform(-2, -0.3, (half, 1)) * search.uniform(half)
    return np.concatenate([search.uniform(half), (search.best_point + 2 * steps).clip(-1, 1)])


def _standardised(values: np.ndarray) -> np.ndarray:
    """Mean 0 and deviation 1, with a failed evaluation counted as the worst finite one."""
    finite = values[np.isfinite(values)]
    if not finite.size or finite.min() == finite.max():
        return (values > values.min()).astype(float)
    values = values.clip(finite.min(), finite.max()) / np.abs(finite).max()
    return (values - values.mean()) / values.std()


def _thinned(seen: Population) -> Population:
    if len(seen.values) <= _MODELLED:
        return seen
    latest = np.arange(len(seen.values))[-_MODELLED // 2 :]
    kept = np.union1d(np.argsort(seen.values, kind="stable")[: _MODELLED // 2], latest)
    return Population(seen.points[kept], seen.values[kept])
