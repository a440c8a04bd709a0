"""Small synthetic cohorts, and settings under which every stage of every system runs in moments."""

import numpy as np
import pandas as pd

from cvd_core.records.field import Field

FIELDS = (
    Field("signal", "Signal"),
    Field("noise", "Noise"),
    Field("site", "Site", levels=("a", "b", "c"), ordered=False),
    Field("never measured", "Never measured"),
    Field("constant", "Constant"),
)
BRIEF = {
    "pcso-xai": {"tuning_budget": 2, "weight_budget": 32, "epochs": 6},
    "da-resbigru": {"tuning_budget": 1, "epochs": 6, "width": 16, "batch_size": 64, "learning_rate": 0.02},
    "efoa-pcnn": {"budget": 1500},
    "aco-dlenn": {"tuning_budget": 2, "epochs": 300},
    "gwo-ann": {"budget": 1500, "inputs": "attributes+moments"},
    "lstm": {"epochs": 8},
}


def cohort(n=240, seed=0, shift=0.0):
    """Risk rises with `signal` and is higher at the middle site, so sites cannot be taken as ordered."""
    rng = np.random.default_rng(seed)
    signal, site = rng.normal(size=n), rng.integers(3, size=n)
    y = (3 * signal + 3 * (site == 1) - 1 + shift + rng.logistic(size=n) > 0).astype(int)
    noise = np.where(rng.random(n) < 0.3, np.nan, rng.normal(100, 20, n))
    columns = [signal, noise, site.astype(float), np.full(n, np.nan), np.full(n, 7.0)]
    return pd.DataFrame({field.name: column for field, column in zip(FIELDS, columns, strict=True)}), y
