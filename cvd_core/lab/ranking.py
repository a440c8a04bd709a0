"""Which optimizers differ: mean ranks, Friedman's test, and Wilcoxon's with Holm's correction."""

import math
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

LEVEL = 0.05


class Pair(NamedTuple):
    """`ahead` has the larger sum of signed ranks in its favour, and was better on `wins` seeds."""

    ahead: str
    behind: str
    wins: int
    losses: int
    p: float
    holm_p: float
    differs: bool


@dataclass(frozen=True)
class Ranking:
    """`mean_ranks` is in order, best first. Friedman's test needs three methods and two seeds."""

    seeds: int
    mean_ranks: dict[str, float]
    friedman_p: float | None
    pairs: list[Pair]

    @property
    def seeds_needed(self) -> int:
        """With fewer, even a win on every seed could not pass the corrected test."""
        return math.floor(math.log2(2 * len(self.pairs) / LEVEL)) + 1

    def beaten_by(self, method: str) -> list[str]:
        beaten = {pair.behind for pair in self.pairs if pair.differs and pair.ahead == method}
        return [other for other in self.mean_ranks if other in beaten]

    def level_with(self, method: str) -> list[str]:
        """The methods that the tests cannot tell from `method`."""
        level = {name for pair in self.pairs if not pair.differs and method in pair[:2] for name in pair[:2]}
        return [other for other in self.mean_ranks if other in level - {method}]


def holm(p_values: np.ndarray) -> np.ndarray:
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def rank(losses: dict[str, np.ndarray]) -> Ranking:
    """Each method's values on the same seeds, lower being better.

    A pair differs if its corrected p is under 0.05 and, where there is one, Friedman's is too.
    """
    from scipy import stats

    table = np.array(list(losses.values()))
    mean_ranks = dict(zip(losses, stats.rankdata(table, axis=0).mean(axis=1).tolist(), strict=True))
    mean_ranks = dict(sorted(mean_ranks.items(), key=lambda item: item[1]))
    friedman_p = None
    if len(table) > 2 and table.shape[1] > 1:
        friedman_p = float(stats.friedmanchisquare(*table).pvalue) if np.ptp(table, axis=0).any() else 1.0
    tested = [_wilcoxon(first, second, losses) for first, second in combinations(mean_ranks, 2)]
    any_differ = friedman_p is None or friedman_p < LEVEL
    adjusted = holm(np.array([test[-1] for test in tested])).tolist()
    pairs = [Pair(*test, p, any_differ and p < LEVEL) for test, p in zip(tested, adjusted, strict=True)]
    return Ranking(table.shape[1], mean_ranks, friedman_p, pairs)


def _wilcoxon(first: str, second: str, losses: dict[str, np.ndarray]) -> tuple[str, str, int, int, float]:
    """Two-sided, with tied seeds left out. The exact table is used, which is cautious where ranks tie."""
    from scipy import stats

    margins = losses[second] - losses[first]
    margins = margins[margins != 0]
    if stats.rankdata(np.abs(margins)) @ np.sign(margins) < 0:
        first, second, margins = second, first, -margins
    p = float(stats.wilcoxon(margins, method="exact").pvalue) if len(margins) else 1.0
    return first, second, int((margins > 0).sum()), int((margins < 0).sum()), p
