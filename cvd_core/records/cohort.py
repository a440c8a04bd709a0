"""The bundled cohort: the 918 distinct patients of the UCI Heart Disease data."""

from functools import cache

import pandas as pd

from cvd_core.paths import asset
from cvd_core.records.fields import FIELDS, MODEL_FIELDS

CREDIT = (
    "UCI Heart Disease data, by Janosi, Steinbrunn, Pfisterer and Detrano (doi:10.24432/C52P4X), CC BY 4.0"
)


def load_cohort() -> pd.DataFrame:
    """A canonical frame, with `hospital` (text) and `disease` (0 or 1)."""
    return _cohort().copy()


@cache
def _cohort() -> pd.DataFrame:
    table = pd.read_csv(asset("cohort", "uci_heart_disease.csv"), dtype="str")
    for name in MODEL_FIELDS:
        if levels := FIELDS[name].levels:
            table[name] = table[name].map({level: code for code, level in enumerate(levels)})
    frame = table.reindex(columns=["id", *FIELDS, "hospital", "disease"])
    return frame.astype({**dict.fromkeys(FIELDS, float), "disease": int})
