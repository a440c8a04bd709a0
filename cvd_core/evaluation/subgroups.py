"""The groups that performance is reported by: sex, age and hospital, as far as a table has them."""

import numpy as np
import pandas as pd

from cvd_core.records.field import simplify

_HEADINGS = {
    "Sex": ("sex", "gender"),
    "Age": ("age", "ageyears"),
    "Hospital": ("hospital", "site", "centre", "center", "clinic", "dataset"),
}
_AGE_CUTS = (50, 60)
_MOST_GROUPS = 12


def find_subgroups(table: pd.DataFrame) -> pd.DataFrame:
    """One categorical column per kind of group, from a table whose categories are in words or own codes."""
    by_heading = {simplify(str(name)): name for name in table.columns[::-1]}
    groups = {}
    for kind, headings in _HEADINGS.items():
        if present := [by_heading[heading] for heading in headings if heading in by_heading]:
            column = table[present[0]]
            if kind == "Age" and column.dtype.kind in "iuf" and column.nunique() > _MOST_GROUPS:
                groups[kind] = _age_bands(column)
            elif 1 < column.nunique() <= _MOST_GROUPS:
                groups[kind] = column.astype("category")
    return pd.DataFrame(groups, index=table.index)


def _age_bands(age: pd.Series) -> pd.Series:
    """The usual bands where they part the cohort; else thirds, which hold for any unit."""
    low, high = _AGE_CUTS
    if min((age < low).mean(), (age >= high).mean()) < 0.1:
        low, high = age.drop_duplicates().quantile([1 / 3, 2 / 3], interpolation="lower")
    labels = [f"under {low:g}", f"{low:g} to under {high:g}", f"{high:g} or over"]
    return pd.cut(age, [-np.inf, low, high, np.inf], right=False, labels=labels)
