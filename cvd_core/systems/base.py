"""What every system shares: checking the table, encoding it, and timing the stages."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeAlias, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from cvd_core.errors import InputError
from cvd_core.optimizers.contract import check_choice
from cvd_core.systems.encoding import Encoder
from cvd_core.systems.registry import EFFORTS
from cvd_core.systems.rows import Rows
from cvd_core.systems.storable import Storable

if TYPE_CHECKING:
    from cvd_core.records.field import Field

Value = TypeVar("Value")
Table: TypeAlias = pd.DataFrame | np.ndarray
VALIDATION_SHARE = 0.15
_CHUNK_ROWS = 8192


@dataclass(eq=False, repr=False)
class System(ClassifierMixin, BaseEstimator, Storable, ABC):
    """A classifier of a float table with one column per field and NaN for a blank.

    A subclass is a dataclass whose fields are its parameters. It keeps what it learns as arrays and
    `Storable` objects, in attributes that end in an underscore.
    """

    fields: tuple["Field", ...]
    effort: str = "quick"
    seed: int = 0

    multi_class: ClassVar[bool] = False

    @abstractmethod
    def _fit(self, rows: Rows, rng: np.random.Generator) -> None:
        """Run every stage on the raw rows. One of them must be `_encode`."""

    @abstractmethod
    def _probabilities(self, inputs: np.ndarray) -> np.ndarray:
        """(rows, classes) for encoded rows."""

    def fit(self, X: Table, y: ArrayLike) -> Self:
        check_choice("effort", self.effort, EFFORTS)
        table = self._table(X)
        if pd.isna(np.asarray(y)).any() or np.shape(y) != (len(table),):
            raise InputError(f"Each of the {len(table)} rows needs one outcome, and none may be blank.")
        self.classes_, labels = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2 or (len(self.classes_) > 2 and not self.multi_class):
            needed = "at least two" if self.multi_class else "exactly two"
            raise InputError(f"This system needs {needed} outcomes, and the rows have {len(self.classes_)}.")
        self.n_features_in_ = len(self.fields)
        self.stage_seconds_: dict[str, float] = {}
        self._fit(Rows(table, labels), np.random.default_rng(self.seed))
        return self

    def predict_proba(self, X: Table) -> np.ndarray:
        check_is_fitted(self, "encoder_")
        table = self._table(X)
        probabilities = np.empty((len(table), len(self.classes_)))
        for start in range(0, len(table), _CHUNK_ROWS):
            chunk = slice(start, start + _CHUNK_ROWS)
            probabilities[chunk] = self._probabilities(self.encoder_(table[chunk]))
        return probabilities

    def predict(self, X: Table) -> np.ndarray:
        chosen = self.predict_proba(X).argmax(axis=1)
        return self.classes_[chosen]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.classifier_tags.multi_class = self.multi_class
        return tags

    def _table(self, X: Table) -> np.ndarray:
        """A frame's columns are taken by name, an array's by position."""
        names = [field.name for field in self.fields]
        if isinstance(X, pd.DataFrame):
            if absent := [name for name in names if name not in X.columns]:
                raise InputError(f"The table lacks the model's columns {', '.join(absent)}.")
            X = X[names].to_numpy(np.float64, na_value=np.nan)
        table = np.asarray(X, np.float64)
        if table.shape[1:] != (len(names),):
            raise InputError(f"The table must have {len(names)} columns, and its shape is {table.shape}.")
        if np.isinf(table).any():
            raise InputError("The table holds an infinite value. Correct it or leave the cell blank.")
        return table

    def _by_effort(self, quick: Value, paper: Value, given: Value | None = None) -> Value:
        """A setting: the caller's if one was given, else the effort's."""
        return given if given is not None else quick if self.effort == "quick" else paper

    @contextmanager
    def _stage(self, name: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.stage_seconds_[name] = self.stage_seconds_.get(name, 0.0) + time.perf_counter() - start

    def _encode(self, rows: Rows, scaling: str = "standard") -> Rows:
        with self._stage("Filling and scaling"):
            self.encoder_ = Encoder.fit(rows.X, self.fields, scaling)
            return Rows(self.encoder_(rows.X), rows.y)

    def _select(self, inputs: ArrayLike) -> np.ndarray:
        """Narrow the encoder to these of its inputs, and return them in column order."""
        kept = np.sort(inputs)
        self.encoder_ = self.encoder_.keep(kept)
        self.selected_ = [self.fields[column].name for column in np.unique(self.encoder_.source)]
        return kept

    def _fewest_features(self, given: int | None) -> int:
        """Accuracy is too noisy to stop a selection earlier than three quarters of the inputs, or ten."""
        return min(10, math.ceil(0.75 * len(self.encoder_.source))) if given is None else given

    def _search_sample(self, rows: Rows) -> Rows:
        """The rows on which features and settings are chosen, so that searching does not grow with them."""
        return rows.sample(self._by_effort(1_000, 5_000), self.seed)
