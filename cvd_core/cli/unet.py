"""`cvd train-unet` and `cvd score-unet`."""

import json
from pathlib import Path

import typer

from cvd_core.cli.progress import progress_bar

commands = typer.Typer()

_DATA = typer.Argument(None, help="A folder of ACDC patients. By default acdc/train under CVD_DATA.")


@commands.command()
def train_unet(
    data: Path | None = _DATA,
    output: Path = typer.Option(Path("runs/unet"), "--output", "-o", help="Run again with it to resume."),
    network: str = typer.Option("default", help="default or paper."),
    steps: int | None = typer.Option(None, min=1, help="Steps for each part, instead of the recipe's."),
    members: int | None = typer.Option(None, min=1, help="Train only this many of the ensemble."),
    device: str | None = typer.Option(None, help="cpu or cuda. By default a GPU, if there is one."),
) -> None:
    """Train the U-Net, and score it on the patients that it did not see."""
    from cvd_core.imaging.unet.training import acdc, ensemble

    patients = acdc.read_patients(data)
    for name, recipe in ensemble.parts(network, steps, members).items():
        with progress_bar(name) as progress:
            ensemble.train_part(patients, name, recipe, output, device, progress)
    typer.echo(json.dumps(ensemble.score_held_out(patients, str(output)), indent=2))


@commands.command()
def score_unet(
    data: Path | None = _DATA,
    network: str = typer.Option("default", help="default, paper, or a folder from train-unet."),
    batch: Path | None = typer.Option(None, help="Score the masks that `cvd batch` wrote here instead."),
    masks: Path | None = typer.Option(None, help="Also write the held-out masks to this folder."),
) -> None:
    """Compare masks with the experts'.

    Each patient is outlined by the members of the ensemble that were not trained on them.
    """
    from cvd_core.imaging.unet.training import acdc, ensemble

    patients = acdc.read_patients(data)
    report = (
        ensemble.score_batch(patients, batch) if batch else ensemble.score_held_out(patients, network, masks)
    )
    typer.echo(json.dumps(report, indent=2))
