"""`cvd train-pattern`."""

import json
from pathlib import Path

import typer

from cvd_core.cli.progress import progress_bar

commands = typer.Typer()


@commands.command("train-pattern")
def train_pattern(
    masks: Path = typer.Argument(
        exists=True, file_okay=False, help="A folder for each patient, with mask.nii.gz or *_gt.nii.gz."
    ),
    patients: Path = typer.Option(
        help="A table of patient and group; rows whose split is test are left out."
    ),
    output: Path = typer.Option(
        ..., "--output", "-o", help="The model file; assets/pattern.json is shipped."
    ),
    repeats: int = typer.Option(10, min=1, max=100, help="Repeats of five-fold cross-validation."),
    seed: int = typer.Option(0, min=0, max=2**32 - 1),
) -> None:
    """Train and cross-validate the five-class MRI pattern model."""
    from cvd_core.files import require_apart
    from cvd_core.imaging.pattern import training

    require_apart(output, patients)
    with progress_bar("Measuring") as progress:
        inputs, groups = training.read_examples(masks, patients, progress)
    with progress_bar("Cross-validating") as progress:
        summary = training.cross_validate(inputs, groups, repeats, seed, progress)
    training.fit(inputs, groups, summary).save(output)
    typer.echo(json.dumps(summary, indent=2))
