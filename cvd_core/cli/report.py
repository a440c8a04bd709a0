"""`cvd report`."""

from pathlib import Path

import typer

from cvd_core.cli import risk

commands = typer.Typer()


@commands.command()
def report(
    inputs: list[Path] = typer.Argument(
        metavar="INPUT...", help="A case file; or a table of records, a study's images, or both."
    ),
    output: Path = typer.Option(..., "--output", "-o", metavar="OUT.pdf"),
    patient_id: str | None = typer.Option(None, "--id", help="Whose row to take from a table of several."),
    model: str | None = typer.Option(None, metavar="NAME", help="By default the case's own, or default."),
    prevalence: float | None = typer.Option(None, metavar="P", help="The local prevalence, such as 0.15."),
    setting: str | None = typer.Option(None, metavar="cohort|outpatient", help="A published prevalence."),
    pixel_mm: float | None = typer.Option(None, help="The pixel size, in place of the files' own."),
    slice_mm: float | None = typer.Option(None, help="The distance between slice centres, likewise."),
    save_case: Path | None = typer.Option(None, metavar="OUT.cvdcase", help="Also write the case file."),
    column: list[str] = risk.COLUMN,
    unit: list[str] = risk.UNIT,
    codes: list[str] = risk.CODES,
) -> None:
    """Write one patient's report as a PDF."""
    from cvd_core.case_file import case_to_bytes
    from cvd_core.files import require_apart, write_whole
    from cvd_core.imaging.readers import ReadOptions as ImageOptions
    from cvd_core.records.options import ReadOptions as TableOptions
    from cvd_core.report.gathering import gather_case
    from cvd_core.report.pdf import report_pdf

    for written in filter(None, (output, save_case)):
        require_apart(written, *inputs)
    case, notes = gather_case(
        inputs,
        patient_id,
        {"model": model, "prevalence": prevalence, "setting": setting},
        TableOptions.from_arguments(columns=column, units=unit, codes=codes),
        ImageOptions(pixel_mm, slice_mm),
    )
    for note in notes:
        typer.echo(note, err=True)
    write_whole(output, report_pdf(case))
    if save_case:
        write_whole(save_case, case_to_bytes(case))
    typer.echo(f"Wrote {output}")
