"""The default model's probability when only some of a row's fields are kept and the rest are blank."""

from dataclasses import dataclass

import numpy as np

from cvd_core.risk.joint import outcome_probability, posterior


@dataclass(frozen=True, eq=False)
class Subsets:
    """`prior` is per state, and `added` (state, row, player) is the evidence that each kept field adds."""

    prior: np.ndarray
    added: np.ndarray

    def some(self, masks: np.ndarray) -> np.ndarray:
        """(mask, row), for masks (mask, player) of 1 and 0."""
        return outcome_probability(posterior(self.added @ masks.T + self.prior[:, None, None])[0]).T

    def all(self) -> np.ndarray:
        """(row, subset), where player i is bit i of a subset's number.

        The evidence of a subset is that of its lower half times that of its upper half, so the sum over
        states is a product of two small matrices.
        """
        states, rows, players = self.added.shape
        lower, upper = (_sums_of_subsets(half) for half in np.split(self.added, [players // 2], axis=2))
        lower, upper = (
            np.exp(half - half.max(axis=0)).reshape(2, states // 2, rows, -1)
            for half in (lower + self.prior[:, None, None], upper)
        )
        without, with_outcome = upper.transpose(0, 2, 3, 1).copy() @ lower.transpose(0, 2, 1, 3).copy()
        without += with_outcome
        with_outcome /= without
        return with_outcome.reshape(rows, -1)


def _sums_of_subsets(added: np.ndarray) -> np.ndarray:
    players = added.shape[-1]
    return added @ (np.arange(2**players) >> np.arange(players)[:, None] & 1).astype(float)
