"""What the server does once, however it was started."""

import logging
import os
import sys
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import streamlit as st
from starlette.middleware import Middleware

from cvd_core.errors import CvdError
from cvd_ui import access, privacy, warm_up
from cvd_ui.draw import plain

UNEXPECTED = "This step failed because of a fault in the program. Your case is unchanged."


def settings() -> dict[str, Any]:
    """The arguments of `st.App`."""
    return {
        "lifespan": _lifespan,
        "middleware": [Middleware(access.LocalUnlessSignIn)],
        "on_script_error": _show_error,
    }


def refuse_unsafe_address(address: str | None) -> None:
    try:
        access.check_address(address)
    except CvdError as error:
        sys.exit(f"Error: {error}")


def run(app: st.App, address: str = "127.0.0.1", port: str = "8501") -> None:
    """Serve until stopped. Streamlit asks an outside service for its address unless it is given one."""
    refuse_unsafe_address(address)
    # That check made Streamlit read its settings, so it would take ours for a change and ask for a restart.
    logging.getLogger("streamlit.config").addFilter(
        lambda record: "please restart" not in record.getMessage()
    )
    app.run(config={"server.address": address, "browser.serverAddress": address, "server.port": int(port)})


@asynccontextmanager
async def _lifespan(_: object) -> AsyncIterator[None]:
    privacy.protect()
    warm_up.start()
    if sys.stdout.isatty() and access.allowed_people() is None:
        url = f"http://localhost:{st.get_option('server.port')}"
        threading.Thread(target=_open_browser, args=(url,), daemon=True).start()
    yield


def _open_browser(url: str) -> None:
    """Without a desktop, `webbrowser` would start a text browser in the terminal."""
    if sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ):
        webbrowser.open(url)


def _show_error(error: Exception) -> bool:
    st.error(plain(error) if isinstance(error, CvdError) else UNEXPECTED)
    return True
