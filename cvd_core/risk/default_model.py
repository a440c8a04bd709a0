"""The default model: an additive logistic model that averages over whatever was not measured."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from sklearn.utils.validation import check_is_fitted

from cvd_core.evaluation.metrics import log_loss
from cvd_core.evaluation.splits import stratified_folds
from cvd_core.records.field import Field
from cvd_core.records.fields import STAGES
from cvd_core.risk import uncertainty
from cvd_core.risk.joint import Joint, outcome_probability, posterior
from cvd_core.risk.joint_fit import JointFit, Recipe
from cvd_core.risk.ramps import Ramps
from cvd_core.risk.subsets import Subsets
from cvd_core.systems.base import System, Table
from cvd_core.systems.rows import Rows

CANDIDATES = {
    "straight lines, one factor": Recipe(factors=1, steps=5, stiffness=1000, shrinkage=20),
    "curves, one factor": Recipe(factors=1, steps=5, stiffness=2, shrinkage=20),
    "curves, two factors": Recipe(factors=2, steps=3, stiffness=2, shrinkage=20),
    "curves, two factors, shrunk hard": Recipe(factors=2, steps=3, stiffness=20, shrinkage=120),
    "straight lines, two factors, shrunk harder": Recipe(factors=2, steps=3, stiffness=1000, shrinkage=500),
}
UNUSUAL_SHARE = 0.005
"""A combination of findings is unusual if it is rarer than all but this share of the training rows'."""

_INNER_FOLDS = 5
_ROWS_OF_DOUBT = 20
_BLOCK_ROWS = 1024
_Z_95 = 1.959964


class Estimates(NamedTuple):
    """Per row: the probability, its 95% interval, and whether the findings rarely go together."""

    probability: np.ndarray
    low: np.ndarray
    high: np.ndarray
    unusual: np.ndarray


class DefaultRiskModel(System):
    """Chooses among `CANDIDATES` by cross-validated log loss inside `fit`; see `risk.joint` for the model.

    On the clinical fields, risk rises with each finding's severity and falls with peak heart rate, and no
    chest pain counts as non-anginal pain. Other fields' curves are free.
    """

    def _fit(self, rows: Rows, rng: np.random.Generator) -> None:
        self.recodings_ = [_recoding(*pair, rows.y) for pair in zip(self.fields, rows.X.T, strict=True)]
        columns = self._columns(rows.X)
        with self._stage("Choosing a candidate"):
            sample = self._search_sample(rows)
            self.candidate_losses_ = self._compare_candidates(self._columns(sample.X), sample.y)
            self.candidate_ = min(self.candidate_losses_, key=self.candidate_losses_.__getitem__)
        with self._stage("Training"):
            fit = self._problem(columns, rows.y, CANDIDATES[self.candidate_])
            self.joint_ = fit.solve(rng)
            self.errors_ = uncertainty.fit_errors(fit, self.joint_, rng)
            likelihood = posterior(self.joint_.evidence(fit.values, fit.present))[1]
            self.least_usual_ = float(np.quantile(likelihood, UNUSUAL_SHARE, method="lower")) - 1e-9

    def predict_proba(self, X: Table) -> np.ndarray:
        check_is_fitted(self, "joint_")
        return self._probabilities(self._columns(X))

    def _probabilities(self, inputs: np.ndarray) -> np.ndarray:
        probability = _predict(self.joint_, inputs)
        return np.column_stack([1 - probability, probability])

    def estimates(self, X: Table) -> Estimates:
        """The interval is for the uncertainty of the weights, on the log odds; see `risk.uncertainty`."""
        blocks = [self._estimate_block(*block) for block in _blocks(self.joint_, self._columns(X))]
        probability, error, likelihood = np.concatenate(blocks, axis=1)
        against, factor = 1 / probability - 1, np.exp(_Z_95 * error)
        low, high = 1 / (1 + against * factor), 1 / (1 + against / factor)
        return Estimates(probability, low, high, likelihood < self.least_usual_)

    def plausible_values(self, row: np.ndarray, field: int, risk: float) -> tuple[np.ndarray, np.ndarray]:
        """The values that a blank in `row` stands for, and their chances given the other fields.

        `risk` is the row's probability in the population at hand, where the outcome may be rarer.
        """
        ramps, present = next(_blocks(self.joint_, self._columns(row[None])))
        chances = posterior(self.joint_.evidence(ramps, present))[0].reshape(2, -1)
        chances *= [[1 - risk], [risk]] / chances.sum(axis=1, keepdims=True)
        values, shares = self.joint_.chances_of_values(field, chances.ravel())
        if (recoding := self.recodings_[field]) is not None:
            values = (recoding == values[:, None]).argmax(axis=1).astype(float)
        return values, shares

    def subsets(self, rows: np.ndarray, players: np.ndarray) -> Subsets:
        """`players` (row, player) names by position the fields of each row that may be kept or blanked."""
        columns = self._columns(rows)
        added = self.joint_.evidence_by_field(self.joint_.ramps(columns), ~np.isnan(columns))
        return Subsets(self.joint_.prior, np.take_along_axis(added, players[None], axis=2))

    def _estimate_block(self, ramps: np.ndarray, present: np.ndarray) -> np.ndarray:
        chances, likelihood = posterior(self.joint_.evidence(ramps, present))
        error = uncertainty.standard_errors(self.errors_, ramps, present)
        return np.stack([outcome_probability(chances), error, likelihood])

    def _columns(self, X: Table) -> np.ndarray:
        """(field, row), with categories recoded."""
        columns = np.array(self._table(X).T, order="C")
        for recoding, column in zip(self.recodings_, columns, strict=True):
            if recoding is not None:
                column[:] = np.interp(column, np.arange(len(recoding)), recoding)
        return columns

    def _problem(self, columns: np.ndarray, y: np.ndarray, recipe: Recipe) -> JointFit:
        directions = [_direction(*pair, y) for pair in zip(self.fields, columns, strict=True)]
        monotone = any(map(_is_clinical, self.fields))
        return JointFit(columns, y, Ramps.fit(columns, directions), recipe, monotone)

    def _compare_candidates(self, columns: np.ndarray, y: np.ndarray) -> dict[str, float]:
        splits = stratified_folds(y, int(np.bincount(y).min().clip(2, _INNER_FOLDS)), seed=self.seed)
        losses = {}
        for name, recipe in CANDIDATES.items():
            held_out = np.empty(len(y))
            for train, test in splits:
                problem = self._problem(columns[:, train], y[train], recipe)
                held_out[test] = _predict(problem.solve(np.random.default_rng(self.seed)), columns[:, test])
            losses[name] = float(log_loss(y, held_out))
        return losses


def _blocks(joint: Joint, columns: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The ramps and the presence of the fields, in blocks of rows that fit the processor's cache."""
    for start in range(0, max(columns.shape[1], 1), _BLOCK_ROWS):
        block = columns[:, start : start + _BLOCK_ROWS]
        yield joint.ramps(block), (~np.isnan(block)).astype(float)


def _predict(joint: Joint, columns: np.ndarray) -> np.ndarray:
    blocks = _blocks(joint, columns)
    return np.concatenate([outcome_probability(posterior(joint.evidence(*block))[0]) for block in blocks])


def _is_clinical(field: Field) -> bool:
    return field.stage in STAGES


def _recoding(field: Field, column: np.ndarray, y: np.ndarray) -> np.ndarray | None:
    """A code for each level, if not its own. Unordered levels go by their excess of the outcome."""
    if _is_clinical(field) and field.name == "chest_pain":
        return np.maximum(np.arange(len(field.levels)), field.levels.index("non-anginal"))
    if field.ordered:
        return None
    members = column == np.arange(len(field.levels))[:, None]
    return members @ (y - y.mean()) / (members.sum(axis=1) + _ROWS_OF_DOUBT)


def _direction(field: Field, column: np.ndarray, y: np.ndarray) -> float:
    """Known for a clinical field; for any other, the sign of its covariance with the outcome."""
    if _is_clinical(field):
        return -1 if field.name == "max_heart_rate" else 1
    seen = ~np.isnan(column)
    return -1 if seen.any() and column[seen] @ (y[seen] - y[seen].mean()) < 0 else 1
