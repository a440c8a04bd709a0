"""`cvd app`."""

import typer

commands = typer.Typer()


@commands.command()
def app(port: int = typer.Option(8501, min=1, max=65535)) -> None:
    """Serve the dashboard."""
    from streamlit.web import cli

    from cvd_core.paths import dashboard_root

    cli.main(["run", str(dashboard_root() / "app.py"), f"--server.port={port}"])
