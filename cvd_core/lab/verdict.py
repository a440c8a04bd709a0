"""A comparison's rankings, and what they say in plain words."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cvd_core.lab.plan import BASELINE, methods_for, sentence_case
from cvd_core.lab.ranking import Ranking, rank
from cvd_core.lab.results import Comparison

_DIGITS = 12
"""Values that agree to this many significant digits are a tie, not a win by rounding error."""


class Verdict(NamedTuple):
    measure: str
    ranking: Ranking
    sentence: str


def verdicts(comparison: Comparison) -> list[Verdict]:
    """On the objective and, with a cohort, on held-out AUC, over the seeds that every method finished."""
    finished = {method: comparison.finished(method) for method in comparison.plan.methods}
    finished = {method: runs for method, runs in finished.items() if runs}
    measures = {
        comparison.task.objective: {
            method: {run.seed: run.curve.values[-1] for run, _ in runs} for method, runs in finished.items()
        }
    }
    if comparison.cohort:
        measures["Held-out AUC"] = {
            method: {run.seed: -found.scores["auc"] for run, found in runs}
            for method, runs in finished.items()
        }
    rankings = {measure: rank(losses) for measure, each in measures.items() if (losses := _paired(each))}
    return [
        Verdict(measure, each, sentence(each, methods_for(comparison.plan.task)))
        for measure, each in rankings.items()
    ]


def sentence(ranking: Ranking, titles: dict[str, str]) -> str:
    """Who leads, whom it beats, whom it cannot be told from, and who fails to beat random search."""

    def names(methods: list[str], joiner: str = "and") -> str:
        *others, last = (titles.get(method, method) for method in methods)
        return f"{', '.join(others)} {joiner} {last}" if others else last

    leaders = [
        name for name, value in ranking.mean_ranks.items() if value == min(ranking.mean_ranks.values())
    ]
    leads = sentence_case(f"{names(leaders)} {'ranks' if len(leaders) == 1 else 'rank'} first")
    if ranking.seeds < ranking.seeds_needed:
        seeds = "1 seed is" if ranking.seeds == 1 else f"{ranking.seeds} seeds are"
        return (
            f"{leads}, but {seeds} too few to show a difference; that takes at least {ranking.seeds_needed}."
        )
    if not any(pair.differs for pair in ranking.pairs):
        return f"{leads}, but no two optimizers can be told apart over {ranking.seeds} seeds."
    return f"{_leader(ranking, names)} {_against_baseline(ranking, names)}".strip()


def _leader(ranking: Ranking, names: Callable[..., str]) -> str:
    leader = next(iter(ranking.mean_ranks))
    beaten, level = ranking.beaten_by(leader), ranking.level_with(leader)
    words = f"{names([leader])} ranks first"
    if len(beaten) == len(ranking.mean_ranks) - 1 > 1:
        words += " and beats all the others"
    elif beaten:
        words += f" and beats {names(beaten)}"
    if level:
        words += f", but cannot be told from {names(level, 'or')}"
    return sentence_case(f"{words}.")


def _against_baseline(ranking: Ranking, names: Callable[..., str]) -> str:
    others = [name for name in ranking.mean_ranks if name != BASELINE]
    if BASELINE not in ranking.mean_ranks or len(others) < 2:
        return ""
    worse, level = ranking.beaten_by(BASELINE), ranking.level_with(BASELINE)
    if not worse and not level:
        return "Every one beats random search."
    parts = [
        f"beats {names(worse)}" if worse else "",
        f"cannot be told from {names(level, 'or')}" if level else "",
    ]
    return (
        ""
        if next(iter(ranking.mean_ranks)) == BASELINE
        else f"Random search {', and '.join(filter(None, parts))}."
    )


def _paired(losses: dict[str, dict[int, float]]) -> dict[str, np.ndarray]:
    """Nothing if there is no pair of methods with a seed in common."""
    usable = [{seed for seed, value in each.items() if np.isfinite(value)} for each in losses.values()]
    seeds = sorted(set.intersection(*usable)) if len(usable) > 1 else []
    return {
        method: np.array([float(f"{each[seed]:.{_DIGITS}g}") for seed in seeds])
        for method, each in losses.items()
        if seeds
    }
