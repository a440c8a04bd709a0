"""One distribution over the outcome and all fields, so that a blank can be averaged out exactly.

A patient is in a hidden *state*: the outcome y, and a few latent factors z on a small grid, which carry the
correlation between fields. Given the state, the fields are independent:

    p(state, x)  is proportional to  prior(state) * product over ramps of exp(ramp(x) * (c + a y + b z))

With every field present, the outcome's log odds are a sum of curves, one per field, with slopes a. When
all a and b are at least 0 the distribution is totally positive (MTP2), and so is each of its marginals:
the probability then never falls as a ramp rises, whichever fields are blank.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import comb

import numpy as np

from cvd_core.risk.ramps import Ramps
from cvd_core.systems.storable import Storable


@dataclass(frozen=True, eq=False)
class States(Storable):
    """The hidden states, those without the outcome first."""

    factors: int
    steps: int

    @cached_property
    def terms(self) -> np.ndarray:
        """(state, term): a constant, the centred outcome, then each standardised factor."""
        grid = np.linspace(-1, 1, self.steps) * np.sqrt(self.steps - 1)
        return np.array([(1, y, *z) for y in (-0.5, 0.5) for z in product(grid, repeat=self.factors)])

    @cached_property
    def log_base(self) -> np.ndarray:
        binomial = np.log([comb(self.steps - 1, step) for step in range(self.steps)])
        return np.tile([sum(z) for z in product(binomial, repeat=self.factors)], 2)


@dataclass(frozen=True, eq=False)
class Joint(Storable):
    """`weights` is (ramp + 1, term): c, a and the b of each ramp, and a last row for the states' prior."""

    ramps: Ramps
    states: States
    weights: np.ndarray

    @cached_property
    def _tilts(self) -> np.ndarray:
        """(state, ramp + 1)."""
        return self.states.terms @ self.weights.T

    @cached_property
    def _blanks(self) -> tuple[np.ndarray, np.ndarray]:
        """What a blank adds to the evidence (state, field), and each value's chance (state, value)."""
        owner = self.ramps.value_field
        starts = np.flatnonzero(np.diff(owner, prepend=-1))
        logs = np.log(self.ramps.value_share) + self._tilts[:, :-1] @ self.ramps.of_values
        totals = np.logaddexp.reduceat(logs, starts, axis=1)
        return totals, np.exp(logs - totals[:, owner])

    @cached_property
    def prior(self) -> np.ndarray:
        """The log probability of each state when nothing is known."""
        logs = self.states.log_base + self._tilts[:, -1] + self._blanks[0].sum(axis=1)
        return logs - np.logaddexp.reduce(logs)

    @cached_property
    def expected_ramps(self) -> np.ndarray:
        """(ramp, state)."""
        return self.ramps.of_values @ self._blanks[1].T

    def evidence(self, ramps: np.ndarray, present: np.ndarray) -> np.ndarray:
        """log p(state, the fields present) as (state, row), against the fields' own frequencies.

        `ramps` is (ramp, row) and `present` is (field, row), 1 or 0.
        """
        return self._tilts[:, :-1] @ ramps - self._blanks[0] @ present + self.prior[:, None]

    def evidence_by_field(self, ramps: np.ndarray, present: np.ndarray) -> np.ndarray:
        """What each field adds to `prior`, as (state, row, field)."""
        own = self.ramps.field[:, None] == np.arange(len(present))
        return ramps.T @ (self._tilts[:, :-1, None] * own) - self._blanks[0][:, None] * present.T

    def chances_of_values(self, field: int, posterior: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The values that a blank `field` stands for, and their chances given the states' `posterior`."""
        own = self.ramps.value_field == field
        return self.ramps.values[own], posterior @ self._blanks[1][:, own]

    def gradients(self, ramps: np.ndarray, present: np.ndarray, mix: np.ndarray) -> np.ndarray:
        """Each row's gradient (weight, row) of its unnormalised evidence, summed over states by `mix`.

        `mix` is (state, row).
        """
        gradients = self._gradients_if_blank @ mix
        by_ramp = gradients.reshape(*self.weights.shape, mix.shape[1])
        by_ramp[:-1] *= (1 - present)[self.ramps.field, None]
        for term, mean in enumerate(by_ramp[-1]):
            by_ramp[:-1, term] += ramps * mean
        return gradients

    @cached_property
    def _gradients_if_blank(self) -> np.ndarray:
        """(weight, state)."""
        expected = np.vstack([self.expected_ramps, np.ones(len(self.prior))])
        return (expected[:, None] * self.states.terms.T).reshape(self.weights.size, -1)


def posterior(evidence: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The chance of each state along the first axis, and the log of the total evidence."""
    top = evidence.max(axis=0)
    chances = np.exp(evidence - top)
    total = chances.sum(axis=0)
    chances /= total
    return chances, top + np.log(total)


def outcome_probability(chances: np.ndarray) -> np.ndarray:
    """From the chances of the states, along the first axis."""
    return chances[len(chances) // 2 :].sum(axis=0).clip(1e-12, 1 - 1e-12)
