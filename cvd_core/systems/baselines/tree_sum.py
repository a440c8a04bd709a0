"""Fitted trees as plain arrays.

scikit-learn walks its trees without checking bounds, so trees read from a file are never handed back to it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cvd_core.systems.storable import Storable

MAX_DEPTH = 12
_NODES_AT_ONCE = 32_768


@dataclass(frozen=True, eq=False)
class TreeSum(Storable):
    """The nodes of all trees, end to end. `children` is (node, side); a leaf is its own child."""

    roots: np.ndarray
    children: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    value: np.ndarray
    depth: int

    @classmethod
    def of(cls, estimators: Sequence[Any], values: Sequence[np.ndarray]) -> "TreeSum":
        """From scikit-learn's trees, and for each the amount that its nodes add to the sum."""
        trees = [estimator.tree_ for estimator in estimators]
        sizes = np.array([tree.node_count for tree in trees])
        roots = sizes.cumsum() - sizes
        children = np.vstack([np.column_stack([tree.children_left, tree.children_right]) for tree in trees])
        own = np.arange(len(children))[:, None]
        children = np.where(children < 0, own, children + np.repeat(roots, sizes)[:, None])
        return cls(
            roots,
            children.astype(np.int32),
            np.concatenate([tree.feature for tree in trees]).clip(0).astype(np.int32),
            np.concatenate([tree.threshold for tree in trees]),
            np.concatenate(values).astype(np.float32),
            max(tree.max_depth for tree in trees),
        )

    def __call__(self, X: np.ndarray) -> np.ndarray:
        """The sum of the leaves that each row reaches, as (rows, 1)."""
        step = max(1, _NODES_AT_ONCE // len(self.roots))
        return np.vstack([self._walk(X[start : start + step]) for start in range(0, len(X), step)])

    def _walk(self, X: np.ndarray) -> np.ndarray:
        nodes = np.tile(self.roots, (len(X), 1))
        row_starts = np.arange(len(X))[:, None] * X.shape[1]
        for _ in range(min(self.depth, MAX_DEPTH)):
            right = X.take(row_starts + self.feature.take(nodes)) > self.threshold.take(nodes)
            nodes = self.children.take(2 * nodes + right).astype(np.intp)
        return self.value.take(nodes).sum(axis=1, keepdims=True, dtype=np.float64)
