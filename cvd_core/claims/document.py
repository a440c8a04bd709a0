"""Writes docs/claims.md."""

import pandas as pd

from cvd_core.claims import report
from cvd_core.claims.ledger import Ledger
from cvd_core.claims.paper import Analysis, Paper
from cvd_core.claims.papers import BASELINES, DUPLICATES, PAPERS
from cvd_core.claims.runs import spread
from cvd_core.evaluation.tables import as_markdown
from cvd_core.systems.registry import SYSTEMS

_CURVE_ROWS = 6
_INTRODUCTION = (
    "Each paper's reported figure stands beside our implementation's, first under the paper's own protocol "
    "and then under an honest one. Brackets hold 95% bootstrap intervals, and accuracy is at a threshold of "
    "50%. `cvd claims` writes this page and the files behind the Papers page; [Evaluation](evaluation.md) "
    "describes it."
)


def claims_page(ledger: Ledger) -> str:
    parts = [
        "# Claims beside measurements",
        _INTRODUCTION,
        "\n".join(f"- {definition}" for definition in report.DEFINITIONS),
        "## Accuracy at a glance",
        as_markdown(report.overview(ledger)),
        *_analysis(ledger, DUPLICATES),
        "## Every system under the honest protocol",
        as_markdown(report.honest_table(ledger)),
        *_analysis(ledger, BASELINES),
        *(part for paper in PAPERS for part in _paper(ledger, paper)),
    ]
    return "\n\n".join(parts) + "\n"


def _paper(ledger: Ledger, paper: Paper) -> list[str]:
    return [
        f"## {SYSTEMS[paper.system].title}",
        f"*{paper.citation}*",
        f"Its protocol: {paper.protocol} {paper.faults}",
        as_markdown(report.steps_table(ledger, paper)),
        *(part for analysis in paper.analyses for part in _analysis(ledger, analysis)),
        "### Learning curves",
        *(
            f"{label}, first split:\n\n{as_markdown(_curve(ledger[run]['history']))}"
            for label, run in report.curve_runs(paper).items()
        ),
        "### Time per stage",
        "Processor time for one fit on one core, as a guide to the stages' shares. "
        "Speed is measured in [Benchmarks](benchmarks.md).",
        as_markdown(report.stage_table(ledger, paper)),
    ]


def _analysis(ledger: Ledger, analysis: Analysis) -> list[str]:
    table = as_markdown(report.analysis_table(ledger, analysis))
    return [f"### {analysis.title}", report.analysis_note(ledger, analysis), table]


def _curve(history: dict[str, list[float]]) -> pd.DataFrame:
    table = pd.DataFrame(history, dtype=float).rename(
        columns=lambda name: name.replace("_", " ").capitalize()
    )
    return table.iloc[spread(len(table), _CURVE_ROWS)].round(3).map("{:g}".format)
