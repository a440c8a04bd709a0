"""The `cvd` command. Each module adds its commands, and imports the core only when one of them runs."""

import sys
from importlib import import_module

import typer

from cvd_core.errors import CvdError

SOME_FAILED = 3
"""The exit status when some rows or studies failed and the rest were written."""

_MODULES = ("app", "risk", "mri", "report", "models", "lab", "systems", "image_branch", "unet", "pattern")


def build() -> typer.Typer:
    cvd = typer.Typer(
        help="Cardiac MRI measurements, coronary risk, and five published systems.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    for name in _MODULES:
        cvd.add_typer(import_module(f"{__name__}.{name}").commands)
    return cvd


def main() -> None:
    try:
        build()(prog_name="cvd")
    except (CvdError, OSError) as error:
        sys.exit(f"Error: {error}")
