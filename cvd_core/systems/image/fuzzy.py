"""Bayesian fuzzy clustering, after Glenn, Zare and Gader, with fuzzifier 2 and a flat membership prior."""

from typing import NamedTuple

import numpy as np

_PRIOR_SPREAD = 3
_PROPOSAL_SPREAD = 0.25
_EPSILON = 1e-12


class Clustering(NamedTuple):
    """`memberships` is (cluster, point); `costs` has the best state's cost J after each sweep."""

    centres: np.ndarray
    memberships: np.ndarray
    costs: np.ndarray


def memberships_at(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """(cluster, point): the memberships that minimise the cost, in proportion to 1 / distance^2."""
    closeness = 1 / (_squared_distances(points, centres) + _EPSILON)
    return closeness / closeness.sum(axis=0)


def cluster(points: np.ndarray, n_clusters: int, sweeps: int, rng: np.random.Generator) -> Clustering:
    """The best state that a Metropolis chain finds. The likelihood has unit precision, so scale matters."""
    cost = _Cost(points)
    centres = points[rng.choice(len(points), n_clusters)]
    chain, best = (_State(cost, centres, memberships_at(points, centres)) for _ in range(2))
    step, costs = np.linalg.cholesky(_PROPOSAL_SPREAD * cost.covariance), []
    for _ in range(sweeps):
        flat_dirichlet = rng.exponential(size=(n_clusters, len(points)))
        flat_dirichlet /= flat_dirichlet.sum(axis=0)
        # A rise in J is accepted with probability exp(-rise / 2), that is, if below an exponential draw.
        chain.offer_memberships(flat_dirichlet, rng.exponential(2, len(points)))
        best.offer_memberships(flat_dirichlet, 0.0)
        moved = chain.centres + rng.standard_normal(centres.shape) @ step.T
        chain.offer_centres(moved, rng.exponential(2, n_clusters))
        best.offer_centres(moved, 0.0)
        if chain.total < best.total:
            best = _State(cost, chain.centres, chain.memberships)
        costs.append(best.total)
    return Clustering(best.centres, best.memberships, np.array(costs))


def _squared_distances(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return np.square(np.ascontiguousarray(points.T) - centres[:, :, None]).sum(axis=1)


class _Cost:
    def __init__(self, points: np.ndarray) -> None:
        self.points, self._mean = points, points.mean(axis=0)
        self.covariance = np.cov(points.T, bias=True) + 1e-6 * np.eye(points.shape[1])
        self._precision = np.linalg.inv(_PRIOR_SPREAD * self.covariance)

    def of_centres(self, centres: np.ndarray, memberships: np.ndarray, distances: np.ndarray) -> np.ndarray:
        """Each centre's part of J: its members' weighted distances, and its prior."""
        offset = centres - self._mean
        return (memberships**2 * distances).sum(axis=1) + (offset @ self._precision * offset).sum(axis=1)


class _State:
    """An offer is taken, point by point or centre by centre, where J rises by less than `allowed`."""

    def __init__(self, cost: _Cost, centres: np.ndarray, memberships: np.ndarray) -> None:
        self._cost, self.centres, self.memberships = cost, centres, memberships
        self._distances = _squared_distances(cost.points, centres)

    @property
    def total(self) -> float:
        return float(self._cost.of_centres(self.centres, self.memberships, self._distances).sum())

    def offer_memberships(self, offered: np.ndarray, allowed: np.ndarray | float) -> None:
        rise = ((offered**2 - self.memberships**2) * self._distances).sum(axis=0)
        self.memberships = np.where(rise < allowed, offered, self.memberships)

    def offer_centres(self, offered: np.ndarray, allowed: np.ndarray | float) -> None:
        distances = _squared_distances(self._cost.points, offered)
        present = self._cost.of_centres(self.centres, self.memberships, self._distances)
        taken = (self._cost.of_centres(offered, self.memberships, distances) - present < allowed)[:, None]
        self.centres = np.where(taken, offered, self.centres)
        self._distances = np.where(taken, distances, self._distances)
