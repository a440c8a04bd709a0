"""Ways to part patients into training and test rows. A split is a pair of arrays of row positions."""

import numpy as np
from numpy.typing import ArrayLike

from cvd_core.errors import InputError

Split = tuple[np.ndarray, np.ndarray]


def stratified_folds(
    y: ArrayLike, folds: int = 5, repeats: int = 1, seed: int = 0, patients: ArrayLike | None = None
) -> list[Split]:
    """`repeats` x `folds` splits, one repeat after another. Rows of one of `patients` share a fold."""
    from sklearn.model_selection import RepeatedStratifiedKFold, StratifiedGroupKFold

    y = np.asarray(y)
    if folds < 2 or repeats < 1:
        raise InputError(f"Cross-validation needs at least 2 folds and 1 repeat, not {folds} and {repeats}.")
    _require_of_each_class(y, folds, f"{folds} folds need")
    if patients is None:
        splitter = RepeatedStratifiedKFold(n_splits=folds, n_repeats=repeats, random_state=seed)
        return list(splitter.split(y, y))
    if (n_patients := len(np.unique(patients))) < 2 * folds:
        raise InputError(f"The rows belong to only {n_patients} patients, too few for {folds} folds.")
    splitters = (StratifiedGroupKFold(folds, shuffle=True, random_state=seed + n) for n in range(repeats))
    return [split for splitter in splitters for split in splitter.split(y, y, patients)]


def holdout(y: ArrayLike, test_share: float = 0.2, seed: int = 0) -> Split:
    """One stratified split with every class on both sides."""
    y = np.asarray(y)
    _require_of_each_class(y, 2, "A held-out part needs")
    rng = np.random.default_rng(seed)
    held = np.zeros(len(y), dtype=bool)
    for label in np.unique(y):
        rows = np.flatnonzero(y == label)
        size = np.clip(round(test_share * len(rows)), 1, len(rows) - 1)
        held[rng.choice(rows, size, replace=False)] = True
    return np.flatnonzero(~held), np.flatnonzero(held)


def leave_one_group_out(groups: ArrayLike) -> list[Split]:
    """One split per group, such as a hospital, in the groups' sorted order."""
    groups = np.asarray(groups)
    return [(np.flatnonzero(groups != name), np.flatnonzero(groups == name)) for name in np.unique(groups)]


def _require_of_each_class(y: np.ndarray, needed: int, purpose: str) -> None:
    rarest = np.unique(y, return_counts=True)[1].min()
    if rarest < needed:
        raise InputError(
            f"{purpose} at least {needed} patients with each outcome, and the rarest has {rarest}. "
            "Use fewer folds or more patients."
        )
