"""Fitting the joint distribution by penalised likelihood.

The likelihood is that of the outcome and the values present. Which cells are blank is no part of it, so
there is nothing to learn from them. The likelihood of the outcome alone would learn it.
"""

from dataclasses import dataclass

import numpy as np

from cvd_core.risk.joint import Joint, States, posterior
from cvd_core.risk.ramps import Ramps

_LEAST_SLOPE = 0.03
"""In log odds per standard deviation. Under the rules, a worse finding always counts for something."""


@dataclass(frozen=True)
class Recipe:
    """`stiffness` pulls each curve towards a line; `shrinkage` pulls its slope towards the other fields'."""

    factors: int
    steps: int
    stiffness: float
    shrinkage: float


class JointFit:
    """The fit to `columns` (field, row) and `y`. With `monotone`, no slope or loading is negative."""

    def __init__(self, columns: np.ndarray, y: np.ndarray, ramps: Ramps, recipe: Recipe, monotone: bool):
        self.ramps, self.monotone, self.rows = ramps, monotone, len(y)
        self.states = States(recipe.factors, recipe.steps)
        self.values, self.present = ramps(columns), (~np.isnan(columns)).astype(float)
        self.other_outcome = np.where((self.states.terms[:, [1]] > 0) == (y == 1), 0, -np.inf)
        self.penalty = _penalty(ramps.field, recipe)
        self.shape = (len(ramps.field) + 1, 2 + recipe.factors)

    def solve(self, rng: np.random.Generator) -> Joint:
        from scipy.optimize import Bounds, minimize

        start, least = np.zeros(self.shape), np.full(self.shape, -np.inf)
        start[:-1, 2:] = rng.uniform(0, 0.3, (len(self.present), self.states.factors))[self.ramps.field]
        if self.monotone:
            least[:-1, 1], least[:-1, 2:] = _LEAST_SLOPE, 0
        best = minimize(
            self.loss,
            start.ravel(),
            jac=True,
            method="L-BFGS-B",
            bounds=Bounds(least.ravel()),
            options={"ftol": 1e-8, "maxiter": 400},
        )
        return self._joint(best.x)

    def loss(self, weights: np.ndarray) -> tuple[float, np.ndarray]:
        """The penalised negative log likelihood per row, and its gradient."""
        joint = self._joint(weights)
        chances, likelihood = self.posterior(joint)
        rows, prior = self.rows, np.exp(joint.prior)
        expected = joint.expected_ramps * (self.present @ chances.T)[self.ramps.field]
        surplus = chances.sum(axis=1) - rows * prior
        by_state = np.vstack([self.values @ chances.T - expected + joint.expected_ramps * surplus, surplus])
        pull = np.einsum("tij,jt->it", self.penalty, joint.weights)
        loss = np.vdot(pull, joint.weights) / 2 - likelihood.sum()
        return loss / rows, (pull - by_state @ self.states.terms).ravel() / rows

    def _joint(self, weights: np.ndarray) -> Joint:
        return Joint(self.ramps, self.states, weights.reshape(self.shape))

    def posterior(self, joint: Joint) -> tuple[np.ndarray, np.ndarray]:
        return posterior(joint.evidence(self.values, self.present) + self.other_outcome)


def _penalty(field: np.ndarray, recipe: Recipe) -> np.ndarray:
    """The precision of the weights' Gaussian prior, as (term, ramp + 1, ramp + 1)."""
    share = 1 / np.bincount(field)[field]
    size = np.diag(share)
    difference = size - np.outer(share, share) / max(share.sum(), 1)
    bends = np.diff(np.eye(len(field)), axis=0)[np.diff(field) == 0]
    bending = bends.T @ bends
    baseline = 0.1 * size + bending
    slopes = recipe.shrinkage * (difference + 0.3 * size) + recipe.stiffness * bending
    loadings = 10 * size + 30 * bending
    blocks = np.pad([baseline, slopes, *[loadings] * recipe.factors], ((0, 0), (0, 1), (0, 1)))
    blocks[:, -1, -1] = 1e-3
    return blocks
