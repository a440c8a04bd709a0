"""Evening out the classes: SMOTE, repetition and class weights."""

import numpy as np

from cvd_core.systems.rows import Rows

_NEIGHBOURS = 5
_NEIGHBOUR_POOL = 4_000
"""Neighbours are sought among at most this many rows of a class, which keeps the cost linear."""


def smote(rows: Rows, categorical: np.ndarray, rng: np.random.Generator) -> Rows:
    """Add synthetic rows until every class is as large as the largest. Categories are copied, not blended."""
    counts = np.bincount(rows.y)
    balanced = rows
    for label in np.flatnonzero(counts < counts.max()):
        members, needed = rng.permutation(rows.X[rows.y == label]), counts.max() - counts[label]
        parents = np.arange(needed) % len(members)
        neighbours = _neighbours(members[:needed], members[:_NEIGHBOUR_POOL])
        partners = neighbours[parents, rng.integers(neighbours.shape[1], size=needed)]
        synthetic = blend(members[parents], members[partners], rng.random(needed, np.float32), categorical)
        balanced = balanced.plus(Rows(synthetic, np.full(needed, label)))
    return balanced


def blend(rows: np.ndarray, partners: np.ndarray, u: np.ndarray, categorical: np.ndarray) -> np.ndarray:
    """Each row moved the share `u` of the way to its partner."""
    return np.where(categorical, rows, rows + u[:, None] * (partners - rows))


def _neighbours(rows: np.ndarray, pool: np.ndarray) -> np.ndarray:
    """Positions in `pool`, without the nearest, which is the row itself, unless nothing else is there."""
    from sklearn.neighbors import NearestNeighbors

    finder = NearestNeighbors(n_neighbors=min(_NEIGHBOURS + 1, len(pool)), algorithm="brute").fit(pool)
    nearest = finder.kneighbors(rows, return_distance=False)
    return nearest[:, 1:] if len(pool) > 1 else nearest


def repeat_to_parity(rows: Rows) -> Rows:
    """Real rows only, repeated so that each class counts equally: the fair test of a model fed by SMOTE."""
    counts = np.bincount(rows.y)
    members = (np.flatnonzero(rows.y == label) for label in range(len(counts)))
    return rows.take(np.concatenate([np.resize(positions, counts.max()) for positions in members]))


def class_weights(y: np.ndarray) -> np.ndarray:
    counts = np.bincount(y)
    return (len(y) / (len(counts) * counts)).astype(np.float32)
