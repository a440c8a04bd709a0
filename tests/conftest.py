import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from cvd_core.paths import public_data

settings.register_profile("quick", derandomize=True, max_examples=20, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data():
    folder = public_data()
    if folder is None:
        pytest.skip("CVD_DATA does not name the folder of public data")
    return folder


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    monkeypatch.setenv("CVD_HOME", str(tmp_path / "cvd-home"))


@pytest.fixture
def cvd(monkeypatch, capsys):
    """Run a command in this process; the result has `returncode`, `stdout` and `stderr`."""
    from cvd_core.cli import main

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["cvd", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        code = stop.value.code or 0
        if isinstance(code, str):
            code, err = 1, err + code
        return subprocess.CompletedProcess(arguments, code, out, err)

    return run


@pytest.fixture(scope="session")
def cvd_program():
    return str(Path(sys.executable).with_name("cvd"))
