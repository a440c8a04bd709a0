"""A cohort in numbers: distributions, class balance, correlations and blanks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cvd_core.records.field import Field
from cvd_core.records.fields import OUTCOME
from cvd_core.records.reader import Records

ALL = "All patients"
NO_DISEASE, DISEASE, NOT_KNOWN = "No disease", "Disease", "Outcome not known"
FEWEST_PAIRS = 10
_BINS = 28
_MOST_HOSPITALS = 12


@dataclass(frozen=True)
class Histogram:
    """`places` are the centres of the bins, or the codes of a category. `counts` is keyed by outcome."""

    field: Field
    places: np.ndarray
    counts: dict[str, np.ndarray]


def recorded_fields(records: Records, fields: Sequence[Field]) -> list[Field]:
    return [field for field in fields if records.frame[field.name].notna().any()]


def histogram(records: Records, field: Field) -> Histogram:
    values = records.frame[field.name].to_numpy()
    known = ~np.isnan(values)
    edges = np.arange(len(field.levels) + 1) - 0.5 if field.levels else _edges(values[known])
    counts = {
        name: np.histogram(values[rows & known], edges)[0] for name, rows in _by_outcome(records).items()
    }
    return Histogram(field, (edges[:-1] + edges[1:]) / 2, counts)


def _edges(values: np.ndarray) -> np.ndarray:
    """Bins of a round width, so that values recorded in round numbers fill them evenly."""
    rough = np.ptp(values) / _BINS or 1
    power = 10 ** np.floor(np.log10(rough))
    width = next(power * step for step in (1, 2, 5, 10) if power * step >= rough)
    first, last = np.floor(np.array([values.min(), values.max()]) / width + 1e-9)
    return (np.arange(first, last + 2) - 1e-6) * width


def class_balance(records: Records) -> pd.DataFrame:
    """Patients by (hospital, outcome), with all of them in the first row."""
    outcomes = _by_outcome(records)
    return pd.DataFrame(
        {
            name: {place: int((rows & here).sum()) for place, here in _by_hospital(records).items()}
            for name, rows in outcomes.items()
        }
    )


def missing_shares(records: Records, fields: Sequence[Field]) -> pd.DataFrame:
    """The share of blanks by (field label, hospital), with all patients in the first column."""
    blank = records.frame[[field.name for field in fields]].isna().to_numpy()
    shares = {place: blank[here].mean(axis=0) for place, here in _by_hospital(records).items()}
    return pd.DataFrame(shares, index=[field.label for field in fields])


def correlations(records: Records, fields: Sequence[Field]) -> pd.DataFrame:
    """Pearson's r over the patients who have both values, by label. A category counts by its rank."""
    ranked = [field for field in fields if field.ordered or len(field.levels) == 2]
    table = records.frame[[field.name for field in ranked]].set_axis(
        [f.label for f in ranked], axis="columns"
    )
    if records.outcome is not None:
        table[OUTCOME.label] = records.outcome
    return table.corr(min_periods=FEWEST_PAIRS)


def _by_outcome(records: Records) -> dict[str, np.ndarray]:
    if records.outcome is None:
        return {ALL: np.ones(len(records.frame), bool)}
    outcome = records.outcome.to_numpy()
    groups = {NO_DISEASE: outcome == 0, DISEASE: outcome == 1, NOT_KNOWN: np.isnan(outcome)}
    return {name: rows for name, rows in groups.items() if name != NOT_KNOWN or rows.any()}


def _by_hospital(records: Records) -> dict[str, np.ndarray]:
    groups = {ALL: np.ones(len(records.frame), bool)}
    if records.hospital is not None and len(sizes := records.hospital.value_counts()) > 1:
        groups |= {name: (records.hospital == name).to_numpy() for name in sizes.index[:_MOST_HOSPITALS]}
    return groups
