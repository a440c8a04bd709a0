"""A decision tree, a random forest and two kinds of boosting. No leaf describes fewer than five patients."""

from abc import abstractmethod
from typing import Any, ClassVar

import numpy as np

from cvd_core.systems.base import System
from cvd_core.systems.baselines.tree_sum import MAX_DEPTH, TreeSum
from cvd_core.systems.networks.network import to_probabilities
from cvd_core.systems.rows import Rows

_SMALLEST_LEAF = 5


class _Trees(System):
    sums_log_odds: ClassVar[bool] = False

    @abstractmethod
    def _grow(self, rows: Rows) -> TreeSum: ...

    def _fit(self, rows: Rows, rng: np.random.Generator) -> None:
        rows = self._encode(rows)
        with self._stage("Training"):
            self.trees_ = self._grow(rows)

    def _probabilities(self, inputs: np.ndarray) -> np.ndarray:
        sums = self.trees_(inputs)
        return to_probabilities(sums) if self.sums_log_odds else np.hstack([1 - sums, sums]).clip(0, 1)


def _positive_share(tree: Any) -> np.ndarray:
    return tree.tree_.value[:, 0, 1]


class Tree(_Trees):
    def _grow(self, rows: Rows) -> TreeSum:
        from sklearn.tree import DecisionTreeClassifier

        tree = DecisionTreeClassifier(max_depth=6, min_samples_leaf=20, random_state=self.seed).fit(*rows)
        return TreeSum.of([tree], [_positive_share(tree)])


class Forest(_Trees):
    def _grow(self, rows: Rows) -> TreeSum:
        from sklearn.ensemble import RandomForestClassifier

        forest = RandomForestClassifier(
            self._by_effort(100, 500),
            max_depth=MAX_DEPTH,
            min_samples_leaf=max(_SMALLEST_LEAF, len(rows.y) // 2_000),
            random_state=self.seed,
        )
        trees = forest.fit(*rows).estimators_
        return TreeSum.of(trees, [_positive_share(tree) / len(trees) for tree in trees])


class AdaBoost(_Trees):
    """The weighted vote of the stumps is read as log odds, which is what AdaBoost's loss estimates."""

    sums_log_odds = True

    def _grow(self, rows: Rows) -> TreeSum:
        from sklearn.ensemble import AdaBoostClassifier
        from sklearn.tree import DecisionTreeClassifier

        stump = DecisionTreeClassifier(max_depth=1, min_samples_leaf=_SMALLEST_LEAF)
        boosted = AdaBoostClassifier(stump, n_estimators=self._by_effort(50, 200), random_state=self.seed)
        try:
            stumps = boosted.fit(*rows).estimators_
        except ValueError:  # no stump does better than chance
            return TreeSum.of([stump.fit(*rows)], [np.zeros(stump.tree_.node_count)])
        votes = [np.where(_positive_share(each) > 0.5, 1.0, -1.0) for each in stumps]
        return TreeSum.of(
            stumps, [say * vote for say, vote in zip(boosted.estimator_weights_, votes, strict=False)]
        )


class Boosting(_Trees):
    sums_log_odds = True

    def _grow(self, rows: Rows) -> TreeSum:
        from sklearn.ensemble import GradientBoostingClassifier

        n_trees, rate = self._by_effort((100, 0.05), (500, 0.01))
        boosted = GradientBoostingClassifier(
            n_estimators=n_trees,
            learning_rate=rate,
            subsample=0.7,
            min_samples_leaf=_SMALLEST_LEAF,
            random_state=self.seed,
        )
        trees = boosted.fit(*rows).estimators_[:, 0]
        values = [rate * tree.tree_.value[:, 0, 0] for tree in trees]
        values[0] += np.log(rows.y.mean() / (1 - rows.y.mean()))
        return TreeSum.of(trees, values)
