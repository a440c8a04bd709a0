"""A comparison as tables, for the page, the terminal and export."""

import json
from dataclasses import asdict

import pandas as pd

from cvd_core.errors import InputError
from cvd_core.lab.results import Comparison, Run
from cvd_core.lab.verdict import Verdict, verdicts
from cvd_core.records.spreadsheet import to_csv

EXPORT_VERSION = 1
SCORES = {"auc": "Held-out AUC", "accuracy": "Held-out accuracy", "brier": "Held-out Brier score"}


def runs_table(comparison: Comparison) -> pd.DataFrame:
    """One row per run. What a run did not get to is blank."""
    rows = [_run_row(run, comparison) for run in comparison.runs]
    return pd.DataFrame(rows) if rows else pd.DataFrame(columns=["method", "seed"])


def curves_table(comparison: Comparison) -> pd.DataFrame:
    rows = [
        (run.method, run.seed, *point) for run in comparison.runs for point in zip(*run.curve, strict=True)
    ]
    return pd.DataFrame(rows, columns=["method", "seed", "evaluations", "seconds", "best_value"])


def summary_table(comparison: Comparison, judged: list[Verdict]) -> pd.DataFrame:
    """Text in words, best first: each method's mean rank, and its median (quartiles) over finished runs."""
    runs = runs_table(comparison)
    if "best_value" not in runs:
        return pd.DataFrame()
    groups = runs.dropna(subset="best_value").groupby("method")
    ranks = judged[0].ranking.mean_ranks if judged else {}
    rows = []
    for method in sorted(groups.groups, key=lambda method: ranks.get(method, 0)):
        own = groups.get_group(method)
        row = {"Optimizer": comparison.plan.titles[method], "Runs": str(len(own))}
        if ranks:
            row["Mean rank"] = f"{ranks[method]:.1f}"
        row[comparison.task.objective] = _spread(own["best_value"], "#.3g")
        row |= {label: _spread(own[name], ".3f") for name, label in SCORES.items() if name in own}
        rows.append(row | {"Seconds": f"{own['seconds'].median():.2g}"})
    return pd.DataFrame(rows)


def feature_shares(comparison: Comparison) -> pd.DataFrame:
    """The share of each method's runs (columns) that chose each of the cohort's columns, commonest first."""
    columns = comparison.cohort.columns if comparison.cohort else []
    shares = {
        title: [sum(at in found.features for _, found in runs) / len(runs) for at in range(len(columns))]
        for method, title in comparison.plan.titles.items()
        if (runs := comparison.finished(method))
    }
    table = pd.DataFrame(shares, index=columns)
    return table.iloc[(-table.mean(axis=1)).argsort(kind="stable")]


def settings_table(comparison: Comparison) -> pd.DataFrame:
    """The hyperparameters of each method's best run."""
    rows = []
    for method, title in comparison.plan.titles.items():
        if runs := comparison.finished(method):
            run, found = min(runs, key=lambda pair: pair[0].curve.values[-1])
            chosen = {
                name.replace("_", " ").capitalize(): f"{value:.3g}" for name, value in found.settings.items()
            }
            rows.append({"Optimizer": title, "Seed": str(run.seed), **chosen})
    return pd.DataFrame(rows)


def pairs_table(verdict: Verdict, titles: dict[str, str]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Ahead": titles[pair.ahead],
            "Behind": titles[pair.behind],
            "Seeds won : lost": f"{pair.wins} : {pair.losses}",
            "Wilcoxon p": f"{pair.p:.2g}",
            "Holm-corrected p": f"{pair.holm_p:.2g}",
            "Differ": "yes" if pair.differs else "no",
        }
        for pair in verdict.ranking.pairs
    )


def check_export_suffix(suffix: str) -> None:
    if suffix.lower() not in (".json", ".csv"):
        raise InputError(f"An export is .json (everything) or .csv (one row per run); got {suffix!r}.")


def export(comparison: Comparison, suffix: str) -> bytes:
    check_export_suffix(suffix)
    if suffix.lower() == ".csv":
        return to_csv(runs_table(comparison))
    document = {"version": EXPORT_VERSION, **asdict(comparison)}
    document["runs"] = [
        {**_run_row(run, comparison), "curve": run.curve._asdict()} for run in comparison.runs
    ]
    document["rankings"] = [
        {
            "measure": measure,
            "sentence": words,
            **asdict(ranking),
            "pairs": [p._asdict() for p in ranking.pairs],
        }
        for measure, ranking, words in verdicts(comparison)
    ]
    finite = json.loads(json.dumps(document), parse_constant=lambda _: None)
    return json.dumps(finite, indent=1).encode()


def _run_row(run: Run, comparison: Comparison) -> dict[str, object]:
    row: dict[str, object] = {"method": run.method, "seed": run.seed}
    if run.findings:
        evaluations, seconds, values = run.curve
        row |= {"evaluations": evaluations[-1], "seconds": seconds[-1], "best_value": values[-1]}
        row |= run.findings.scores | run.findings.settings
        if run.findings.features and comparison.cohort:
            row["features"] = "; ".join(comparison.cohort.columns[at] for at in run.findings.features)
    return row | {"problem": run.problem or ("" if run.findings else "Not finished.")}


def _spread(values: pd.Series, style: str) -> str:
    median, low, high = (f"{value:{style}}".rstrip(".") for value in values.quantile([0.5, 0.25, 0.75]))
    return f"{median} ({low} to {high})" if len(values) > 1 else median
