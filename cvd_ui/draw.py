"""Drawing habits that every page shares."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st
from plotly.graph_objects import Figure

from cvd_core.errors import CvdError


def plain(text: object) -> str:
    """Escape `text` for anything that Streamlit reads as Markdown: labels, captions, alerts, options."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", str(text))


@contextmanager
def user_errors() -> Iterator[None]:
    """Show an error that was written for the user in place, and go on with the rest of the page."""
    try:
        yield
    except CvdError as error:
        st.error(plain(error))


def chart(figure: Figure, key: str, **options: Any) -> Any:
    return st.plotly_chart(figure, key=key, config={"displayModeBar": False}, **options)
