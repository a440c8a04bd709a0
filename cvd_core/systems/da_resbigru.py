"""DA-ResBiGRU on a table: IQR, forward selection, and the attention network tuned by BER."""

from copy import deepcopy
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cvd_core.errors import InputError
from cvd_core.optimizers.contract import check_choice
from cvd_core.systems.attention_system import VALIDATION_SHARE, AttentionSystem
from cvd_core.systems.base import Table
from cvd_core.systems.networks.resbigru import ResBiGru
from cvd_core.systems.networks.training import loss_on, train_blind
from cvd_core.systems.outliers import inliers
from cvd_core.systems.rows import Rows
from cvd_core.systems.selectors import forward

_UPDATE_EPOCHS = 5
_CHUNK_ROWS = 1_024


class Update(NamedTuple):
    """The validation losses are on new and old patients that the fine-tuning did not see."""

    kept: bool
    loss_before: float
    loss_after: float


@dataclass(eq=False, repr=False)
class DaResBiGru(AttentionSystem):
    """`outliers` names the columns by which training rows are dropped: "continuous", "all" or "none"."""

    outliers: str = "continuous"
    select_features: bool = True
    fewest_features: int | None = None
    most_features: int | None = None

    def _fit(self, rows: Rows, rng: np.random.Generator) -> None:
        rows, validation = rows.split(VALIDATION_SHARE, self.seed)
        rows = rows.take(self._fit_table_stages(rows))
        rows, validation = (Rows(self.encoder_(part.X), part.y) for part in (rows, validation))
        self._train(ResBiGru(rows.X.shape[1], len(self.classes_)), rows, validation, rng)

    def _fit_table_stages(self, rows: Rows) -> np.ndarray:
        """Fit the encoder of the selected features, and return the positions of the rows that stay."""
        with self._stage("Outliers"):
            kept = np.flatnonzero(self._staying(rows))
            self.n_outliers_ = len(rows.y) - len(kept)
        sample = self._search_sample(self._encode(rows.take(kept)))
        with self._stage("Forward selection"):
            chosen = np.arange(sample.X.shape[1])
            if self.select_features:
                most = self._by_effort(12, 30, self.most_features)
                chosen = forward.select(
                    sample.X,
                    sample.y,
                    self.seed,
                    at_least=self._fewest_features(self.fewest_features),
                    at_most=most,
                )
            self._select(chosen)
        return kept

    def _staying(self, rows: Rows) -> np.ndarray:
        """If half of a class would go, the bounds describe the disease or a wide table, and all rows stay."""
        check_choice("choice of outlier columns", self.outliers, ("continuous", "all", "none"))
        examined = [
            self.outliers == "all" or (self.outliers == "continuous" and not f.levels) for f in self.fields
        ]
        inside = inliers(rows.X[:, examined], spare_flat_columns=self.outliers != "all")
        return inside | (np.bincount(rows.y, inside) <= np.bincount(rows.y) / 2).any()

    def attention(self, X: Table) -> pd.DataFrame:
        """Each selected field's share of the encoder's attention, per row, averaged over the steps."""
        inputs = self.encoder_(self._table(X))
        starts = range(0, len(inputs), _CHUNK_ROWS)
        shares = [
            self.network_.attention(inputs[start : start + _CHUNK_ROWS]).encoder.mean(axis=1)
            for start in starts
        ]
        of_field = self.encoder_.source[:, None] == np.unique(self.encoder_.source)
        by_input = np.vstack([np.empty((0, len(of_field))), *shares])
        return pd.DataFrame(by_input @ of_field, getattr(X, "index", None), self.selected_)

    def update(self, X: Table, y: ArrayLike, old_X: Table, old_y: ArrayLike) -> Update:
        """Fine-tune on new patients and as many old ones, with the preprocessing frozen.

        The model holds no patients, so the caller brings the old ones. It changes only if that does no harm.
        """
        rng = np.random.default_rng(self.seed)
        new, old = self._encoded(X, y), self._encoded(old_X, old_y)
        replayed = old.take(rng.permutation(len(old.y))[: len(new.y)])
        rows, validation = new.plus(replayed).split(VALIDATION_SHARE, self.seed)
        usual = self._schedule(self.settings_, rows)
        tuned = deepcopy(self.network_)
        train_blind(
            tuned, rows, replace(usual, epochs=_UPDATE_EPOCHS, learning_rate=usual.learning_rate / 10), rng
        )
        before, after = loss_on(self.network_, validation), loss_on(tuned, validation)
        if after <= before:
            self.network_ = tuned
        return Update(after <= before, before, after)

    def _encoded(self, X: Table, y: ArrayLike) -> Rows:
        table = self._table(X)
        if not len(table) or np.shape(y) != (len(table),) or not np.isin(y, self.classes_).all():
            outcomes = ", ".join(map(str, self.classes_))
            raise InputError(
                f"An update needs new and old patients, each with one of the outcomes {outcomes}."
            )
        return Rows(self.encoder_(table), np.searchsorted(self.classes_, np.asarray(y)))
