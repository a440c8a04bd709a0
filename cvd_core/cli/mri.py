"""`cvd segment` and `cvd batch`."""

from enum import StrEnum
from pathlib import Path
from typing import Any

import typer

from cvd_core.errors import InputError

commands = typer.Typer()


class SpacingSource(StrEnum):
    PIXDIM = "pixdim"
    AFFINE = "affine"


class Sex(StrEnum):
    FEMALE = "female"
    MALE = "male"


_OUTPUT = typer.Option(..., "--output", "-o", metavar="DIR", help="The folder for the results.")
_NETWORK = typer.Option("default", help="default, paper, or a folder that train-unet wrote.")
_SPACING_FROM = typer.Option(None, help="Which to believe where a NIfTI header's two spacings disagree.")
_SUMMARY = {
    "lv_edv_ml": "LV EDV {:.0f} mL",
    "lv_esv_ml": "LV ESV {:.0f} mL",
    "lv_ef_percent": "LV EF {:.0f}%",
    "lv_mass_g": "LV mass {:.0f} g",
    "rv_ef_percent": "RV EF {:.0f}%",
}


@commands.command()
def segment(
    inputs: list[Path] = typer.Argument(
        ..., metavar="INPUT...", help="A 4-D NIfTI, 3-D NIfTIs in frame order, DICOM, a zip, or a picture."
    ),
    output: Path = _OUTPUT,
    pixel_mm: float | None = typer.Option(None, help="The pixel size, in place of the files' own."),
    slice_mm: float | None = typer.Option(None, help="The distance between slice centres, likewise."),
    height_cm: float | None = typer.Option(None, help="With the weight, indexes values to body surface."),
    weight_kg: float | None = typer.Option(None, help="Height and weight default to the files' own."),
    patient_id: str = typer.Option("", help="Checked against the DICOM header, as are sex and age."),
    sex: Sex | None = None,
    age: float | None = typer.Option(None, min=0, max=120),
    stack: str | None = typer.Option(None, metavar="N", help="Read this DICOM stack, not the likeliest."),
    spacing_from: SpacingSource | None = _SPACING_FROM,
    network: str = _NETWORK,
    mask: Path | None = typer.Option(None, help="Measure this NIfTI mask or DICOM SEG; no network runs."),
) -> None:
    """Segment and measure one short-axis cardiac MRI study."""
    from cvd_core.imaging.exports.results import Job, check_output, run_job, write_result
    from cvd_core.imaging.readers import ReadOptions

    options = ReadOptions(pixel_mm, slice_mm, spacing_from=spacing_from and spacing_from.value, stack=stack)
    details = {"height_cm": height_cm, "weight_kg": weight_kg, "patient_id": patient_id, "age": age}
    job = Job(tuple(inputs), options, network, {**details, "sex": sex and sex.value}, mask)
    check_output(job, output)
    result = run_job(job)
    write_result(result, output)
    for warning in result.measurements["warnings"]:
        _say(f"Warning: {warning}")
    if summary := _summary(result.measurements):
        typer.echo(summary)
    typer.echo(f"Wrote {', '.join(result.files)} to {output}")


@commands.command()
def batch(
    root: Path = typer.Argument(..., help="Each subfolder, zip, NIfTI or picture in it is one study."),
    output: Path = _OUTPUT,
    patients: Path | None = typer.Option(None, metavar="CSV", help="Columns patient, height_cm, weight_kg."),
    pixel_mm: float | None = typer.Option(None, help="The pixel size of studies whose files give none."),
    slice_mm: float | None = typer.Option(None, help="The distance between slice centres, likewise."),
    spacing_from: SpacingSource | None = _SPACING_FROM,
    network: str = _NETWORK,
    scheduler: str | None = typer.Option(None, metavar="ADDRESS", help="A Dask scheduler to work through."),
    workers: int | None = typer.Option(None, min=1, help="Local processes; by default, one a core."),
) -> None:
    """Segment and measure many studies. Run it again to resume."""
    from cvd_core.cli import SOME_FAILED
    from cvd_core.cli.progress import progress_bar
    from cvd_core.files import InputFile, require_apart
    from cvd_core.imaging.batch import run_batch
    from cvd_core.imaging.readers import ReadOptions

    options = ReadOptions(pixel_mm, slice_mm, True, spacing_from and spacing_from.value)
    require_apart(output / "measurements.csv", *filter(None, [patients]))
    table = InputFile.read(patients) if patients else None
    with progress_bar("Studies") as progress:
        report = run_batch(root, output, options, network, table, scheduler, workers, progress)
    for note in report.notes:
        _say(f"Note: {note}")
    for name in filter(report.problems.__contains__, report.names):
        _say(f"Failed: {name}: {report.problems[name]}")
    if not report.measurements:
        raise InputError("No study could be measured.")
    reused = f" ({report.n_reused} from an earlier run)" if report.n_reused else ""
    typer.echo(f"Wrote {len(report.measurements)} of {len(report.names)} studies{reused} to {output}")
    if report.problems:
        raise typer.Exit(SOME_FAILED)


def _summary(measurements: dict[str, Any]) -> str:
    return ", ".join(
        words.format(measurements[name]) for name, words in _SUMMARY.items() if measurements[name] is not None
    )


def _say(message: str) -> None:
    """Messages quote the files, whose text must not steer the terminal."""
    typer.echo("".join(letter if letter.isprintable() else " " for letter in message), err=True)
