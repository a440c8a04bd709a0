"""`cvd image-branch` and `cvd pcso-mri`: two of the published systems on images and their measurements."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from cvd_core.cli.models import Effort, Folds, Seed, check_output
from cvd_core.cli.progress import progress_bar

commands = typer.Typer()

Output = Annotated[Path, typer.Option("--output", "-o", metavar="OUT.json")]


@commands.command("image-branch")
def image_branch(
    root: Annotated[
        Path,
        typer.Argument(exists=True, file_okay=False, help="Each subfolder, zip or picture is a patient."),
    ],
    patients: Annotated[Path, typer.Option(help="A table whose column patient names the studies.")],
    target: Annotated[str, typer.Option(metavar="COLUMN", help="The class. A blank one is predicted.")],
    output: Output,
    fuse: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMNS", help="Columns to fuse with the images, with commas."),
    ] = None,
    vgg19: Annotated[
        str | None,
        typer.Option(
            metavar="FOLDER|HUB NAME",
            help="Pretrained weights: a folder with model.safetensors, or a name to download, such as "
            "timm/vgg19.tv_in1k. Without them a narrow VGG19 is trained from scratch.",
        ),
    ] = None,
    frame: Annotated[int, typer.Option(min=0, help="The frame of each study to look at.")] = 0,
    epochs: Annotated[int | None, typer.Option(min=1, help="The narrow VGG19's epochs.")] = None,
    tune: Annotated[bool, typer.Option(help="Tune the classifiers by Al-Biruni Earth radius.")] = True,
    effort: Effort = "quick",
    folds: Folds = 5,
    seed: Seed = 0,
) -> None:
    """Cross-validate DA-ResBiGRU's image branch on labelled images."""
    from cvd_core.files import InputFile
    from cvd_core.records.tables import read_table
    from cvd_core.systems.image.cohort import read_cohort
    from cvd_core.systems.image.experiment import Experiment
    from cvd_core.systems.image.vgg import PretrainedVgg
    from cvd_core.training.cells import split_choices

    _check(effort, output, patients)
    table = read_table(InputFile.read(patients))
    pretrained = PretrainedVgg(vgg19) if vgg19 else None
    with progress_bar("Reading") as progress:
        cohort = read_cohort(root, table, target, split_choices(fuse or [], table.columns), frame, progress)
    for note in cohort.notes:
        typer.echo(note, err=True)
    with progress_bar("Cross-validating") as progress:
        result = Experiment(effort, folds, seed, pretrained, epochs, "ber" if tune else None).run(
            cohort, progress
        )
    typer.echo(f"Features: {result['features']}.")
    _report(result, output)


@commands.command("pcso-mri")
def pcso_mri(
    masks: Annotated[
        Path,
        typer.Argument(
            exists=True, file_okay=False, help="A folder per patient, with mask.nii.gz or *_gt.nii.gz."
        ),
    ],
    patients: Annotated[Path, typer.Option(help="A table of patient and group (NOR, MINF, DCM, HCM, RV).")],
    output: Output,
    effort: Effort = "quick",
    folds: Folds = 5,
    seed: Seed = 0,
) -> None:
    """Cross-validate PCSO-XAI on MRI measurements, for five diagnoses."""
    from cvd_core.imaging.pattern.training import read_examples
    from cvd_core.systems.mri_table import cross_validate

    _check(effort, output, patients)
    with progress_bar("Measuring") as progress:
        X, y = read_examples(masks, patients, progress)
    with progress_bar("Cross-validating") as progress:
        result = cross_validate(X, y, effort, folds, seed, progress)
    _report(result, output)


def _check(effort: str, output: Path, patients: Path) -> None:
    from cvd_core.optimizers.contract import check_choice
    from cvd_core.systems.registry import EFFORTS

    check_choice("effort", effort, EFFORTS)
    check_output(output, patients)


def _report(result: dict[str, Any], output: Path) -> None:
    from cvd_core.files import write_whole
    from cvd_core.systems.class_scores import score_line

    write_whole(output, json.dumps(result, indent=1).encode())
    typer.echo(f"{result['n_patients']:,} patients, {result['folds']} folds, {result['effort']} effort.")
    for name, scores in result["scores"].items():
        typer.echo(score_line(name, scores))
