"""Where the dashboard's own files, the user's stored work and the optional public data lie."""

import hashlib
import os
from pathlib import Path

from platformdirs import user_data_path

LOCAL_OWNER = "local"


def dashboard_root() -> Path:
    """The folder with `app.py`, `pages/` and `assets/`: inside the package in a wheel, else the checkout."""
    package = Path(__file__).resolve().parent
    installed = package / "dashboard"
    return installed if installed.is_dir() else package.parent


def asset(*parts: str) -> Path:
    return dashboard_root().joinpath("assets", *parts)


def user_home() -> Path:
    """The folder for saved runs and models; `CVD_HOME` moves it."""
    return Path(os.environ.get("CVD_HOME") or user_data_path("cvd-dashboard", appauthor=False))


def public_data() -> Path | None:
    """The folder of public studies and tables that `CVD_DATA` names, if there is one."""
    folder = os.environ.get("CVD_DATA")
    return Path(folder) if folder and Path(folder).is_dir() else None


def owner_folder(owner: str) -> Path:
    """One visitor's stored work. A signed-in visitor's folder is named by a digest of who they are."""
    if owner == LOCAL_OWNER:
        return user_home()
    return user_home() / "visitors" / hashlib.sha256(owner.encode()).hexdigest()[:32]
