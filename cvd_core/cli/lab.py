"""`cvd compare` and `cvd runs`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cvd_core.cli import SOME_FAILED
from cvd_core.cli.models import Drop, File, Positive, Target, check_output, read_dataset
from cvd_core.cli.progress import progress_bar
from cvd_core.errors import InputError

if TYPE_CHECKING:
    from cvd_core.lab.results import Comparison

commands = typer.Typer()

Output = Annotated[
    Path | None, typer.Option("--output", "-o", help="Export everything (.json) or one row per run (.csv).")
]


@commands.command()
def compare(
    file: File = None,
    task: Annotated[str, typer.Option(metavar="weights|features|hyperparameters|functions")] = "weights",
    optimizers: Annotated[
        list[str] | None,
        typer.Option(
            "--optimizers", "--methods", metavar="NAMES", help="With commas, or all. Random search is added."
        ),
    ] = None,
    budget: Annotated[int | None, typer.Option(help="Evaluations per run; each task has a default.")] = None,
    seeds: Annotated[int, typer.Option(help="Runs per optimizer.")] = 10,
    first_seed: int = 0,
    population: Annotated[int | None, typer.Option(help="Members; each task has a default.")] = None,
    hidden: Annotated[int, typer.Option(help="Hidden units, for weights.")] = 16,
    function: Annotated[
        str, typer.Option(help="For functions: sphere, ellipsoid, rosenbrock, rastrigin, ackley or griewank.")
    ] = "rastrigin",
    dim: Annotated[int, typer.Option(help="Dimensions, for functions.")] = 10,
    target: Target = None,
    positive: Positive = None,
    drop: Drop = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    workers: Annotated[
        int | None, typer.Option(min=1, help="Local processes; by default one per core.")
    ] = None,
    output: Output = None,
) -> None:
    """Compare optimizers at equal budgets over the same seeds."""
    from cvd_core.lab import runner
    from cvd_core.lab.plan import make_plan
    from cvd_core.store import RunStore

    names = optimizers and [
        name.strip().lower() for given in optimizers for name in given.split(",") if name.strip()
    ]
    sizes = {"seeds": seeds, "first_seed": first_seed, "hidden": hidden, "dim": dim}
    plan = make_plan(task, names, budget, population, function=function, **sizes)
    _check_export(output, file)
    dataset = read_dataset(file, target, positive, drop) if file or target or positive or drop else None
    with progress_bar("Comparing") as progress:
        comparison = runner.compare(plan, RunStore(), dataset, scheduler, workers, progress)
    _show(comparison, output)
    if comparison.setbacks:
        raise typer.Exit(SOME_FAILED if any(run.findings for run in comparison.runs) else 1)


@commands.command()
def runs(
    number: Annotated[int | None, typer.Argument(help="The comparison to show; else all are listed.")] = None,
    output: Output = None,
) -> None:
    """List the stored comparisons, or show and export one."""
    from cvd_core.store import RunStore

    if number is not None:
        _check_export(output, None)
        _show(RunStore().load(number), output)
    elif output is not None:
        raise InputError("Name the comparison to export: cvd runs NUMBER -o FILE.")
    else:
        lines = [f"{each.label} ({each.started_here}, {each.status})" for each in RunStore().comparisons()]
        typer.echo("\n".join(lines) or "No comparison is stored yet. Run one with: cvd compare")


def _check_export(output: Path | None, file: Path | None) -> None:
    if output is not None:
        from cvd_core.lab.tables import check_export_suffix

        check_output(output, file)
        check_export_suffix(output.suffix)


def _show(comparison: "Comparison", output: Path | None) -> None:
    from cvd_core.files import write_whole
    from cvd_core.lab.tables import export, summary_table
    from cvd_core.lab.verdict import verdicts

    judged = verdicts(comparison)
    typer.echo(f"{comparison.label}. {comparison.description}")
    if not (summary := summary_table(comparison, judged)).empty:
        typer.echo(f"\n{summary.to_string(index=False)}\n")
    for verdict in judged:
        typer.echo(f"{verdict.measure}: {verdict.sentence}")
    for note in (*comparison.warnings, *comparison.setbacks):
        typer.echo(note, err=True)
    if output is not None:
        write_whole(output, export(comparison, output.suffix))
