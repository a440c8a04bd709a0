"""`cvd risk` and `cvd recalibrate`."""

from __future__ import annotations

from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from cvd_core.cli import SOME_FAILED
from cvd_core.cli.progress import progress_bar
from cvd_core.errors import InputError

if TYPE_CHECKING:
    from cvd_core.records.reader import Records
    from cvd_core.systems.trained import ModelCard

commands = typer.Typer()

_MODEL = typer.Option("default", metavar="NAME", help="A system's name, a saved model's, or a model file.")
COLUMN = typer.Option([], metavar="HEADING=FIELD", help="Say which field a column holds. Repeatable.")
UNIT = typer.Option([], metavar="HEADING=UNIT", help="Give a column's unit. Repeatable.")
CODES = typer.Option(
    [],
    metavar="CODING",
    help='Confirm what bare category numbers mean: uci, uci-documented, ordinal, or "sex:1=male,2=female". '
    "Repeatable.",
)


@commands.command()
def risk(
    file: Path = typer.Argument(help="Patient records: CSV, TSV, XLSX, JSON or a FHIR bundle."),
    output: Path = typer.Option(..., "--output", "-o", metavar="OUT.csv", help="One row out per row in."),
    model: str = _MODEL,
    prevalence: float | None = typer.Option(None, metavar="P", help="The local prevalence, such as 0.15."),
    setting: str = typer.Option("cohort", metavar="cohort|outpatient", help="A published prevalence."),
    recalibration: Path | None = typer.Option(None, metavar="SITE.json", help="From cvd recalibrate."),
    explain: bool = typer.Option(False, "--explain", help="Add SHAP values that add up to the probability."),
    column: list[str] = COLUMN,
    unit: list[str] = UNIT,
    codes: list[str] = CODES,
) -> None:
    """Give each patient in a table a probability of coronary disease, and the guideline scores."""
    from cvd_core.files import write_whole
    from cvd_core.records.spreadsheet import to_csv
    from cvd_core.risk.options import RiskOptions
    from cvd_core.risk.recalibration import read_recalibration
    from cvd_core.risk.scoring import score_records
    from cvd_core.systems.trained import load_model

    _require_apart(file, output)
    options = RiskOptions(
        model, setting, prevalence, read_recalibration(recalibration) if recalibration else None
    )
    records = _read(file, load_model(model), column, unit, codes)
    with progress_bar("Explaining") if explain else nullcontext(lambda done, total: None) as progress:
        table = score_records(records, options, explain, progress=progress)
    write_whole(output, to_csv(table))
    failed = table["problem"][table["problem"] != ""]
    typer.echo(f"Wrote {output}: {len(table) - len(failed):,} of {len(table):,} rows have a probability.")
    if len(failed):
        typer.echo(f"The problem column says why the others have none. The first: {failed.iloc[0]}", err=True)
        raise typer.Exit(SOME_FAILED if len(failed) < len(table) else 1)


@commands.command()
def recalibrate(
    file: Path = typer.Argument(help="The site's patient records, with their outcomes."),
    output: Path | None = typer.Option(
        None, "--output", "-o", metavar="SITE.json", help="By default, where the Patient page looks for it."
    ),
    model: str = _MODEL,
    column: list[str] = COLUMN,
    unit: list[str] = UNIT,
    codes: list[str] = CODES,
) -> None:
    """Recalibrate a model on a site's own outcomes."""
    from cvd_core.paths import LOCAL_OWNER
    from cvd_core.risk import recalibration
    from cvd_core.systems.trained import load_model

    trained = load_model(model)
    output = output or recalibration.saved_path(trained, LOCAL_OWNER)
    _require_apart(file, output)
    site = recalibration.recalibrate(trained, _read(file, trained, column, unit, codes))
    recalibration.write_recalibration(site, output)
    typer.echo(f"{recalibration.describe(site)}\nUse it with: cvd risk FILE --recalibration {output}")


def _read(file: Path, model: ModelCard, columns: list[str], units: list[str], codes: list[str]) -> Records:
    from cvd_core.files import InputFile
    from cvd_core.records.options import ReadOptions
    from cvd_core.records.reader import read_records
    from cvd_core.risk.eligibility import own_fields

    options = ReadOptions.from_arguments(columns=columns, units=units, codes=codes)
    records = read_records(InputFile.read(file), options, fields=own_fields(model))
    for note in records.notes:
        typer.echo(note, err=True)
    return records


def _require_apart(file: Path, output: Path) -> None:
    if output.exists() and file.exists() and output.samefile(file):
        raise InputError(f"Writing to {output} would overwrite the records. Choose another output file.")
