"""`cvd app`."""

import os
import sys

import typer

commands = typer.Typer()


@commands.command()
def app(
    port: int = typer.Option(8501, min=1, max=65535),
    address: str = typer.Option("127.0.0.1", help="Any address beyond this machine needs sign-in set up."),
) -> None:
    """Serve the dashboard."""
    from cvd_core.paths import dashboard_root

    # The app takes this process over, which keeps Streamlit out of the core.
    os.execv(sys.executable, [sys.executable, "-P", str(dashboard_root() / "app.py"), address, str(port)])
