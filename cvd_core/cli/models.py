"""`cvd evaluate`, `cvd train` and `cvd claims`."""

import dataclasses
import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cvd_core.cli.progress import progress_bar
from cvd_core.errors import InputError
from cvd_core.files import InputFile, require_apart, write_whole

if TYPE_CHECKING:
    from cvd_core.training.dataset import Dataset
    from cvd_core.training.validation import Validation

commands = typer.Typer()

System = Annotated[str, typer.Argument(help="default, a paper's system such as pcso-xai, or a baseline.")]
File = Annotated[Path | None, typer.Argument(help="Any table with outcomes; else the bundled cohort.")]
Target = Annotated[str | None, typer.Option(metavar="COLUMN", help="The outcome's column.")]
Positive = Annotated[
    list[str] | None,
    typer.Option(metavar="VALUES", help="Its positive values, with commas. Not needed for 0/1 or no/yes."),
]
Drop = Annotated[list[str] | None, typer.Option(metavar="COLUMNS", help="Columns to leave out, with commas.")]
Effort = Annotated[
    str, typer.Option(metavar="quick|paper", help="paper gives the searches their full budgets.")
]
Folds = Annotated[int, typer.Option(min=2, metavar="K")]
Repeats = Annotated[int, typer.Option(min=1, metavar="R")]
Seed = Annotated[int, typer.Option(min=0, max=2**31)]


@commands.command()
def evaluate(
    system: System,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT.json")],
    file: File = None,
    target: Target = None,
    positive: Positive = None,
    drop: Drop = None,
    effort: Effort = "quick",
    folds: Folds = 5,
    repeats: Repeats = 1,
    seed: Seed = 0,
) -> None:
    """Cross-validate a system on the bundled cohort or your own."""
    from cvd_core.training.validation import Protocol, validate

    protocol = Protocol(system, effort, folds, repeats, seed)
    check_output(output, file)
    dataset = read_dataset(file, target, positive, drop)
    with progress_bar("Cross-validating") as progress:
        validation = validate(dataset, protocol, progress)
    write_whole(output, json.dumps(validation.as_json(), indent=1).encode())
    _print_result(validation)


@commands.command()
def train(
    system: System,
    file: File = None,
    name: Annotated[str | None, typer.Option(help="Save under this name, for the pages and --model.")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Or write the model to this file.")
    ] = None,
    target: Target = None,
    positive: Positive = None,
    drop: Drop = None,
    effort: Effort = "quick",
    folds: Folds = 5,
    repeats: Repeats = 1,
    seed: Seed = 0,
    replace: Annotated[bool, typer.Option("--replace", help="Replace a saved model of that name.")] = False,
    keep_rows: Annotated[
        bool, typer.Option("--keep-rows", help="Save a model that is made of rows.")
    ] = False,
) -> None:
    """Cross-validate a system, train it on all rows and save it."""
    from cvd_core.systems.registry import SYSTEMS
    from cvd_core.systems.trained import check_name, save_model, write_model
    from cvd_core.training import validation

    protocol = validation.Protocol(system, effort, folds, repeats, seed)
    if name is None and output is None:
        raise InputError(
            "Say where the model goes: --name NAME saves it among your models, -o FILE in a file."
        )
    if name is not None:
        check_name(name, replace=replace)
    if output is not None:
        check_output(output, file)
    if SYSTEMS[system].holds_rows and file is not None and not keep_rows:
        raise InputError(f"{validation.ROWS_NOTICE} Add --keep-rows to save it all the same.")
    dataset = read_dataset(file, target, positive, drop)
    with progress_bar("Training") as progress:
        model = validation.train(dataset, protocol, progress)
    _print_result(validation.Validation.from_json(model.summary["validation"]))
    if name is not None:
        save_model(dataclasses.replace(model, name=name), replace=replace)
    if output is not None:
        write_model(model, output)
    typer.echo(f'Saved. Score new patients with: cvd risk FILE --model "{name or output}" -o OUT.csv')


@commands.command()
def claims(
    page: Annotated[Path, typer.Option(help="The Markdown page to write.")] = Path("docs/claims.md"),
    folder: Annotated[
        Path | None, typer.Option(help="Keep the measurements here, not among the assets.")
    ] = None,
    workers: Annotated[
        int | None, typer.Option(min=1, help="Processes; by default one for each core.")
    ] = None,
) -> None:
    """Measure the five papers' claims. Resumes where it stopped; needs CVD_DATA."""
    from cvd_core.claims.document import claims_page
    from cvd_core.claims.ledger import Ledger
    from cvd_core.claims.measure import everything, measure_all
    from cvd_core.training.shipped import FOLDER

    ledger = Ledger.read(folder or FOLDER)
    with progress_bar("Measuring") as progress:
        measure_all(ledger, everything(), workers, progress)
    write_whole(page, claims_page(ledger).encode())
    typer.echo(f"Wrote {page}.")


def check_output(output: Path, file: Path | None) -> None:
    if output.is_dir():
        raise InputError(f"{output} is a folder. Give -o the name of a file.")
    if file is not None:
        require_apart(output, file)


def read_dataset(
    file: Path | None, target: str | None, positive: list[str] | None, drop: list[str] | None
) -> "Dataset":
    """The prepared cohort, with what was found in it told before any training."""
    from cvd_core.records.reader import read_copy
    from cvd_core.records.tables import read_table
    from cvd_core.training.cells import listed, split_choices
    from cvd_core.training.dataset import bundled_dataset, prepare_dataset
    from cvd_core.training.outcome import find_column, outcome_values

    if file is None:
        if target or positive or drop:
            raise InputError("--target, --positive and --drop describe your own table. Name its FILE too.")
        return bundled_dataset()
    source = InputFile.read(file)
    table = read_table(source)
    if target is None:
        raise InputError(f"Name the outcome's column with --target. {file.name} has {listed(table.columns)}.")
    values = split_choices(positive or [], outcome_values(table[find_column(table, target)]))
    dropped = split_choices(drop or [], table.columns)
    dataset = prepare_dataset(table, target, values, dropped, file.name, read_copy(source))
    for line in (*dataset.notes, *(f"Warning: {warning}" for warning in dataset.warnings)):
        typer.echo(line, err=True)
    if dataset.leaks:
        advice = f'leave them out: --drop "{",".join([*dropped, *dataset.leaks])}"'
        typer.echo(f"Unless such columns are known at the time of prediction, {advice}", err=True)
    return dataset


def _print_result(validation: "Validation") -> None:
    from cvd_core.evaluation.metrics import LABELS

    performance = validation.performance
    typer.echo(f"{performance.n_rows:,} rows, {performance.n_positive:,} positive; {validation.protocol}.")
    for name in ("auc", "accuracy", "brier", "calibration_slope"):
        typer.echo(f"{LABELS[name]:<18}{performance.estimates[name]:.3f}")
