"""`cvd update` and `cvd train-shipped`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cvd_core.cli.models import Effort
from cvd_core.cli.progress import progress_bar
from cvd_core.cli.risk import CODES, COLUMN, UNIT
from cvd_core.errors import InputError

if TYPE_CHECKING:
    from cvd_core.records.options import ReadOptions
    from cvd_core.systems.trained import TrainedModel
    from cvd_core.systems.updating import Labelled

commands = typer.Typer()


@commands.command()
def update(
    model: Annotated[str, typer.Argument(help="da-resbigru, or the name or file of one that you trained.")],
    file: Annotated[Path, typer.Argument(help="New patients, with their outcomes.")],
    name: Annotated[str, typer.Option(help="Save the updated model under this name.")],
    replay: Annotated[
        Path | None,
        typer.Option(help="The table that the model was trained on, unless that is the bundled one."),
    ] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Replace a saved model of that name.")] = False,
    column: list[str] = COLUMN,
    unit: list[str] = UNIT,
    codes: list[str] = CODES,
) -> None:
    """Fine-tune a DA-ResBiGRU on new patients; keep it if no worse."""
    from cvd_core.records.options import ReadOptions
    from cvd_core.systems.trained import check_name, load_model, save_model
    from cvd_core.systems.updating import check_updatable, update_model

    check_name(name, replace=replace)
    trained = load_model(model)
    check_updatable(trained)
    options = ReadOptions.from_arguments(columns=column, units=unit, codes=codes)
    old = _read(trained, replay, options) if replay else _bundled(trained)
    updated, result = update_model(trained, _read(trained, file, options), old, name)
    typer.echo(f"Validation loss: {result.loss_before:.4f} before, {result.loss_after:.4f} after.")
    if result.kept:
        save_model(updated, replace=replace)
    typer.echo(f'Saved as "{name}".' if result.kept else "The loss rose, so nothing was saved.")


@commands.command("train-shipped")
def train_shipped(
    systems: Annotated[
        list[str] | None, typer.Argument(help="By default, all but the default model.")
    ] = None,
    folder: Annotated[Path | None, typer.Option(help="Write here, not among the assets.")] = None,
    effort: Effort = "quick",
) -> None:
    """Retrain the systems that come with the product, on the bundled cohort."""
    from cvd_core.systems.registry import SYSTEMS
    from cvd_core.systems.trained import fit_model, shipped_path, write_model
    from cvd_core.training.dataset import bundled_dataset

    cohort = bundled_dataset()
    names = systems or [name for name, entry in SYSTEMS.items() if entry.kind != "default"]
    with progress_bar("Training") as progress:
        for done, name in enumerate(names, 1):
            model = fit_model(name, cohort.fields, cohort.X, cohort.y, outcome=cohort.outcome, effort=effort)
            write_model(model, folder / shipped_path(name).name if folder else shipped_path(name))
            progress(done, len(names))


def _read(model: "TrainedModel", path: Path, options: "ReadOptions") -> "Labelled":
    from cvd_core.files import InputFile
    from cvd_core.records.reader import read_records
    from cvd_core.records.tables import read_table
    from cvd_core.risk.eligibility import own_fields
    from cvd_core.training.external import labelled_rows

    file = InputFile.read(path)
    records = read_records(file, options, own_fields(model))
    X, y, notes = labelled_rows(model, records, read_table(file))
    for note in (*records.notes, *notes):
        typer.echo(f"{path.name}: {note}", err=True)
    return X, y.to_numpy()


def _bundled(model: "TrainedModel") -> "Labelled":
    from cvd_core.training.dataset import bundled_dataset
    from cvd_core.training.external import own_outcome

    if own_outcome(model) is not None:
        raise InputError("A model holds no patients, so name the table that it was trained on with --replay.")
    cohort = bundled_dataset()
    return cohort.X, cohort.y
