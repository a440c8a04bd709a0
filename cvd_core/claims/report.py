"""The ledger as tables and sentences, the same for the Papers page and for docs/claims.md."""

from collections.abc import Mapping

import pandas as pd

from cvd_core.claims.cohorts import title_of
from cvd_core.claims.ledger import Ledger
from cvd_core.claims.paper import Analysis, Paper
from cvd_core.claims.papers import PAPERS
from cvd_core.claims.runs import Run
from cvd_core.evaluation.intervals import Estimate
from cvd_core.evaluation.metrics import LABELS
from cvd_core.evaluation.tables import shown, spec_of
from cvd_core.systems.registry import SYSTEMS

REPORTED, OWN, HONEST = "Reported", "Ours, its protocol", "Ours, honest protocol"
SEEN = "Test rows seen in training"
DEFINITIONS = (
    "**Its protocol** is the paper's table and split, with duplicates and filled-in cells left in. Where a "
    "paper omits a detail the choice is ours, so a gap may come from our reading as well as from its method.",
    "**The honest protocol** is 5 x 5 cross-validation on the 918 distinct UCI patients with their original "
    "values, and every step fitted inside the folds.",
    "A test row was **seen in training** if a training row has the same value in every predictor.",
)
_BESIDE_ACCURACY = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "precision": "Precision",
    "f1": "F1",
}


def accuracies(ledger: Ledger) -> dict[str, dict[str, Estimate]]:
    """By series and then by system: reported, under the paper's protocol, and honest."""
    papers = {SYSTEMS[paper.system].title: paper for paper in PAPERS}
    return {
        REPORTED: {title: _as_reported(paper.reported["accuracy"]) for title, paper in papers.items()},
        OWN: {title: ledger.estimates(paper.closest)["accuracy"] for title, paper in papers.items()},
        HONEST: {title: _honest(ledger, paper.system)["accuracy"] for title, paper in papers.items()},
    }


def trial_accuracies(ledger: Ledger, analysis: Analysis) -> dict[str, dict[str, Estimate]]:
    ours = {"Ours": {trial.label: ledger.estimates(trial.run)["accuracy"] for trial in analysis.trials}}
    if not any(trial.reported_accuracy for trial in analysis.trials):
        return ours
    return {
        REPORTED: {trial.label: _as_reported(trial.reported_accuracy) for trial in analysis.trials}
    } | ours


def _as_reported(percent: float | None) -> Estimate:
    """A paper's figure, which has no interval."""
    return Estimate(float("nan") if percent is None else percent / 100, float("nan"), float("nan"))


def overview(ledger: Ledger) -> pd.DataFrame:
    rows = []
    for paper in PAPERS:
        own, honest = ledger.estimates(paper.closest)["accuracy"], ledger.honest(paper.system)
        rows.append(
            {
                "System": SYSTEMS[paper.system].title,
                REPORTED: _percent(paper.reported["accuracy"]),
                OWN: f"{own:.1%}, {paper.closest.effort} effort",
                SEEN: f"{ledger[paper.closest]['seen_share']:.0%}",
                HONEST: f"{honest.performance.estimates['accuracy']:.1%}, {honest.protocol.effort} effort",
            }
        )
    return pd.DataFrame(rows)


def honest_table(ledger: Ledger) -> pd.DataFrame:
    names = ("auc", "accuracy", "brier", "calibration_slope")
    return pd.DataFrame(
        {"System": SYSTEMS[each.protocol.system].title, "Effort": each.protocol.effort}
        | {LABELS[name]: shown(name, each.performance.estimates[name]) for name in names}
        for each in map(ledger.honest, SYSTEMS)
    )


def steps_table(ledger: Ledger, paper: Paper) -> pd.DataFrame:
    """From the reported figures, through the paper's protocol, to the honest one."""
    said = paper.reported
    reported = {"Figure": REPORTED, "Accuracy": _percent(said["accuracy"])}
    reported |= {label: _percent(said.get(name)) for name, label in _BESIDE_ACCURACY.items()}
    reported["AUC"] = f"{said['auc'] / 100:.3f}" if "auc" in said else ""
    ours = [
        {"Figure": step.label, **_figures(ledger.estimates(step.run)), **_how(ledger, step.run)}
        for step in paper.steps
    ]
    validation = ledger.honest(paper.system)
    protocol = validation.protocol
    honest = {"Figure": "Honest protocol", **_figures(validation.performance.estimates)}
    honest |= {"Rows": f"{validation.performance.n_rows:,}", "Effort": protocol.effort, SEEN: "0%"}
    honest["Splitting"] = f"{protocol.repeats} x {protocol.folds} folds"
    return pd.DataFrame([reported, *ours, honest]).fillna("")


def analysis_table(ledger: Ledger, analysis: Analysis) -> pd.DataFrame:
    """Columns that would be empty, or the same in every row, are left to `analysis_note`."""
    table = pd.DataFrame(
        {"Setting": trial.label, "Reported accuracy": _percent(trial.reported_accuracy)}
        | {LABELS[name]: shown(name, ledger.estimates(trial.run)[name]) for name in ("accuracy", "auc")}
        | {"Log loss": f"{ledger.estimates(trial.run)['log_loss'].value:.3f}"}
        | {SEEN: f"{ledger[trial.run]['seen_share']:.0%}"}
        for trial in analysis.trials
    )
    return table.loc[:, ~table.isin(["", "0%"]).all()]


def analysis_note(ledger: Ledger, analysis: Analysis) -> str:
    """How the trials were run and, for rival choices, which of them did better than the paper's."""
    runs = [trial.run for trial in analysis.trials]
    facts = ({title_of(run.table) for run in runs}, {run.splitting for run in runs})
    efforts = " and ".join(sorted({run.effort for run in runs}))
    note = f"Ours: {', '.join([*(min(fact) for fact in facts if len(fact) == 1), f'{efforts} effort'])}."
    if not analysis.compares_choices:
        return note
    if any(trial.reported_accuracy for trial in analysis.trials):
        note += " The reported figures are on the paper's own table."
    verdicts = " ".join(_verdict(ledger, analysis, metric) for metric in ("accuracy", "auc"))
    return f"{note} The paper's choice is the first row. {verdicts}"


def _verdict(ledger: Ledger, analysis: Analysis, metric: str) -> str:
    (_, own), *rivals = ((trial.label, ledger.estimates(trial.run)[metric]) for trial in analysis.trials)
    better = [
        label + " (beyond the interval)" * bool(rival.value > own.high)
        for label, rival in rivals
        if round(rival.value, 3) > round(own.value, 3)
    ]
    return f"{LABELS[metric]} is {'higher with ' + '; '.join(better) if better else 'not bettered'}."


def curve_runs(paper: Paper) -> dict[str, Run]:
    """The runs whose first fit's learning curves are shown."""
    return {
        f"Its protocol, {paper.closest.effort} effort": paper.closest,
        f"Bundled cohort, {paper.on_bundled.effort} effort": paper.on_bundled,
    }


def stage_table(ledger: Ledger, paper: Paper) -> pd.DataFrame:
    """Processor seconds for one fit."""
    seconds = pd.DataFrame({label: ledger[run]["stage_seconds"] for label, run in curve_runs(paper).items()})
    return seconds.map("{:.3f} s".format).reset_index(names="Stage")


def _honest(ledger: Ledger, system: str) -> dict[str, Estimate]:
    return ledger.honest(system).performance.estimates


def _figures(estimates: Mapping[str, Estimate]) -> dict[str, str]:
    others = _BESIDE_ACCURACY | {"auc": "AUC"}
    return {"Accuracy": shown("accuracy", estimates["accuracy"])} | {
        label: format(estimates[name].value, spec_of(name)) for name, label in others.items()
    }


def _how(ledger: Ledger, run: Run) -> dict[str, str]:
    result = ledger[run]
    rows, seen = f"{result['n_rows']:,}", f"{result['seen_share']:.0%}"
    return {"Rows": rows, "Splitting": run.splitting, "Effort": run.effort, SEEN: seen}


def _percent(percent: float | None) -> str:
    return "" if percent is None else f"{percent:g}%"
