"""Columns that give the outcome away. No rule can find them all: only the user knows what was known when."""

import re
from itertools import takewhile

import numpy as np
import pandas as pd

from cvd_core.evaluation.intervals import proportion
from cvd_core.evaluation.metrics import auc
from cvd_core.records.field import Field

_DECISIVE_AUC = 0.95
_LONE_AUC, _LONE_MARGIN = 0.85, 0.15
_FOLLOW_UP_AUC = 0.7
_FOLLOW_UP = re.compile(
    r"(?<![a-z])(time|futime|los|follow.?up|surviv|discharge|stay|death|died|outcome|(days?|months?|years?).to)",
    re.I,
)
_FEWEST_ROWS = 20
_MOST_CODES = 10
_BEYOND_CHANCE = 1e-12


def find_leaks(fields: tuple[Field, ...], X: pd.DataFrame, y: np.ndarray) -> dict[str, str]:
    """For each suspect column, the evidence, worded to follow the column's name."""
    alone = {field.name: _auc_alone(field, X[field.name], y) for field in fields}
    runner_up = sorted(alone.values())[-2] if len(fields) > 2 else 1.0
    found = {
        field.name: _too_strong(field.name, alone[field.name], runner_up)
        or _decisive_value(field, X[field.name], y)
        or _telling_blanks(X[field.name], y)
        for field in fields
    }
    return {name: evidence for name, evidence in found.items() if evidence}


def neighbouring_outcomes(table: pd.DataFrame, target: str, leaks: dict[str, str]) -> dict[str, str]:
    """Registries keep their outcomes side by side: the run of complete yes/no columns round the target.

    They are suspect only if one of them has been caught.
    """

    def could_be_outcome(name: str) -> bool:
        return table[name].notna().all() and (table[name].nunique() == 2 or name in leaks)

    names = list(table.columns)
    at = names.index(target)
    run = [
        *reversed([*takewhile(could_be_outcome, names[:at][::-1])]),
        *takewhile(could_be_outcome, names[at + 1 :]),
    ]
    caught = [name for name in run if name in leaks and table[name].nunique() == 2]
    if not caught:
        return {}
    evidence = (
        f'stands with "{caught[0]}" in the block of yes/no columns beside the outcome, as other outcomes do'
    )
    return {name: evidence for name in run if name not in leaks}


def _auc_alone(field: Field, values: pd.Series, y: np.ndarray) -> float:
    """Among the rows that have a value. A category scores its outcome rate in the other half of them."""
    known = values.notna().to_numpy()
    score, y = values.to_numpy()[known], y[known]
    if min(y.sum(), (1 - y).sum()) < _FEWEST_ROWS / 4:
        return 0.5
    if len(field.levels) > 2:
        score = _rate_in_other_half(score.astype(int), y, len(field.levels))
    found = auc(y, score)
    return max(found, 1 - found)


def _rate_in_other_half(codes: np.ndarray, y: np.ndarray, n_levels: int) -> np.ndarray:
    half = np.argsort(np.argsort(y, kind="stable")) % 2
    counts = np.zeros((2, n_levels, 2))
    np.add.at(counts, (half, codes, y), 1)
    return ((counts[..., 1] + y.mean()) / (counts.sum(axis=-1) + 1))[1 - half, codes]


def _too_strong(name: str, alone: float, runner_up: float) -> str:
    if alone >= _FOLLOW_UP_AUC and _FOLLOW_UP.search(name):
        return f"reads like something recorded during follow-up, and alone has AUC {alone:.3f}"
    if alone >= _DECISIVE_AUC:
        return f"alone all but decides the outcome (AUC {alone:.3f})"
    if alone >= max(_LONE_AUC, runner_up + _LONE_MARGIN):
        return f"alone has AUC {alone:.3f}, where the next best column has {runner_up:.3f}"
    return ""


def _decisive_value(field: Field, values: pd.Series, y: np.ndarray) -> str:
    """A value that always or never goes with the outcome, far too often for chance."""
    if not field.levels and values.nunique() > _MOST_CODES:
        return ""
    for marked, verdict in ((y, "every one of them has"), (1 - y, "none of them has")):
        by_value = pd.Series(marked, index=values.index).groupby(values).agg(["sum", "size"])
        rows = by_value["size"].where(by_value["sum"] == by_value["size"], 0)
        if rows.max() >= _FEWEST_ROWS and marked.mean() ** rows.max() < _BEYOND_CHANCE:
            return f'is "{field.show(rows.idxmax())}" in {rows.max():,} rows, and {verdict} the outcome'
    return ""


def _telling_blanks(values: pd.Series, y: np.ndarray) -> str:
    """Such as a test on the third day, which the dead lack, or a cause of death, which only they have."""
    for state, rows in (("blank", values.isna().to_numpy()), ("filled in", values.notna().to_numpy())):
        if min(rows.sum(), (~rows).sum()) < _FEWEST_ROWS:
            continue
        share, elsewhere = proportion(y[rows].sum(), rows.sum()), y[~rows].mean()
        if share.low > max(0.8, elsewhere + 0.6):
            return f"is {state} in {rows.sum():,} rows, of which {share.value:.0%} have the outcome"
    return ""
