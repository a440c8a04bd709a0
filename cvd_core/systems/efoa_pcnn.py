"""EFOA-PCNN: min-max scaling, chord distance, and a parallel CNN trained by exponential fossas."""

from dataclasses import dataclass

import numpy as np

from cvd_core.optimizers.contract import check_choice, check_count
from cvd_core.systems.networks.pcnn import ParallelCnn
from cvd_core.systems.rows import Rows
from cvd_core.systems.selectors import chord
from cvd_core.systems.swarm_system import SwarmSystem


@dataclass(eq=False, repr=False)
class EfoaPcnn(SwarmSystem):
    """`selection` is "chord", or "first" for the leading columns, which are the ten that the paper lists."""

    trainer: str = "efoa"
    selection: str = "chord"
    n_features: int = 10
    weight_range: float = 2.0

    def _fit(self, rows: Rows, rng: np.random.Generator) -> None:
        check_choice("selection", self.selection, ("chord", "first"))
        check_count("number of features", self.n_features, 1)
        rows = self._encode(rows, "min-max")
        with self._stage("Chord distance"):
            if self.selection == "chord":
                chosen = chord.select(rows.X, rows.y, self.n_features)
            else:
                chosen = np.flatnonzero(self.encoder_.source < self.n_features)
            rows = rows.columns(self._select(chosen))
        self._train(ParallelCnn(rows.X.shape[1], self.weight_range, loss="squared"), rows, rng)

    def _probabilities(self, inputs: np.ndarray) -> np.ndarray:
        return self.network_.probabilities(inputs)
