"""Performance as tables of text, for pages and documents alike."""

from collections.abc import Iterable, Mapping

import pandas as pd

from cvd_core.evaluation.intervals import Estimate
from cvd_core.evaluation.metrics import LABELS, THRESHOLD
from cvd_core.evaluation.performance import Performance

SHARES = ("accuracy", "sensitivity", "specificity", "precision", "npv", "fpr", "fnr", "f1", "g_measure")
_TWO_PLACES = ("calibration_slope", "observed_to_expected")


def shown(name: str, estimate: Estimate) -> str:
    """A metric and its interval in its customary form."""
    return format(estimate, spec_of(name))


def spec_of(name: str) -> str:
    return ".1%" if name in SHARES else ".2f" if name in _TWO_PLACES else ".3f"


def metric_table(estimates: Mapping[str, Estimate], names: Iterable[str]) -> pd.DataFrame:
    rows = [(LABELS[name], shown(name, estimates[name])) for name in names]
    return pd.DataFrame(rows, columns=["Metric", "Value (95% interval)"])


def by_group(performance: Performance) -> dict[str, Performance]:
    """All patients, then each subgroup under a name such as "Sex: female"."""
    return {"All patients": performance} | {
        f"{kind}: {name}": each
        for kind, groups in performance.subgroups.items()
        for name, each in groups.items()
    }


def group_table(performance: Performance, names: Iterable[str], threshold: float = THRESHOLD) -> pd.DataFrame:
    names, rows = list(names), []
    for group, each in by_group(performance).items():
        estimates = each.at(threshold)
        counts = {"Group": group, "Rows": f"{each.n_rows:,}", "With outcome": f"{each.n_positive:,}"}
        rows.append(counts | {LABELS[name]: shown(name, estimates[name]) for name in names})
    return pd.DataFrame(rows)


def as_markdown(table: pd.DataFrame) -> str:
    """The cells are written as they are, so escape any that came from a user."""
    rows = [table.columns, ["---"] * table.shape[1], *table.to_numpy()]
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in rows)
