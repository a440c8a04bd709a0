"""Which finding that has not been recorded would change the estimate most."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from cvd_core.risk.reasons import percent

if TYPE_CHECKING:
    from cvd_core.records.field import Field
    from cvd_core.risk.population import Population
    from cvd_core.systems.trained import TrainedModel

_TAIL = 0.05


@dataclass(frozen=True)
class MissingFinding:
    """`change` is the expected size of the change; `low` and `high` are where the estimate could go."""

    field: Field
    change: float
    low: float
    high: float

    @property
    def sentence(self) -> str:
        return (
            f"Of the findings not recorded, {self.field.inline_label} would tell most: "
            f"the estimate could move to between {percent(self.low)} and {percent(self.high)}."
        )


def missing_findings(model: TrainedModel, row: np.ndarray, population: Population) -> list[MissingFinding]:
    """The blank fields of `row` that could matter, most telling first.

    Imaging is left out: whether to order it is the decision that the estimate is meant to inform.
    """
    blanks = [i for i, field in enumerate(model.fields) if np.isnan(row[i]) and field.stage != "imaging"]
    plausible = {i: _plausible(model, row, i, population) for i in blanks}
    trials = [
        np.where(np.arange(len(row)) == i, values[:, None], row) for i, (values, _) in plausible.items()
    ]
    predicted = population.adjust(model.estimator.predict_proba(np.vstack([row, *trials]))[:, 1])
    now, *outcomes = np.split(predicted, np.cumsum([1, *map(len, trials)])[:-1])
    found = []
    for (i, (_, chances)), outcome in zip(plausible.items(), outcomes, strict=True):
        tail = 0 if model.fields[i].levels else _TAIL
        low, high = np.quantile(outcome, [tail, 1 - tail], weights=chances, method="inverted_cdf")
        if high > low:
            found.append(MissingFinding(model.fields[i], float(chances @ abs(outcome - now)), low, high))
    return sorted(found, key=lambda finding: -finding.change)


def _plausible(
    model: TrainedModel, row: np.ndarray, field: int, population: Population
) -> tuple[np.ndarray, np.ndarray]:
    """Values and their chances: given the other fields if the model knows them, else as in its background."""
    if model.system == "default":
        now = population.adjust(model.estimator.predict_proba(row[None])[:, 1])[0]
        return model.estimator.plausible_values(row, field, now)
    values = model.background.iloc[:, field].to_numpy(float)
    return values, np.full(len(values), 1 / len(values))
