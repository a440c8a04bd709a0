import numpy as np
import pandas as pd


def true_log_odds(table):
    """The ward matters in no order of its names."""
    return 1.2 * (table["marker_ng_ml"] - 5) + 2 * (table["ward"] == "north") - 0.7


def ward_cohort(n=200, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "Patient ID": [f"P{seed}-{number}" for number in range(n)],
            "age": rng.integers(30, 85, n),
            "sex": rng.choice(["F", "M"], n),
            "marker_ng_ml": rng.normal(5, 1, n).round(2),
            "ward": rng.choice(["east", "north", "west"], n),
        }
    )
    return table.assign(event=np.where(rng.logistic(size=n) < true_log_odds(table), "yes", "no"))
