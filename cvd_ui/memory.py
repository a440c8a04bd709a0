"""Results kept for one visitor. Streamlit's own caches are shared by all, so patients never go in those."""

from collections.abc import Callable
from typing import TypeVar

import streamlit as st

Result = TypeVar("Result")


def remembered(key: str, inputs: object, compute: Callable[[], Result]) -> Result:
    """The result of `compute`, which is called again only when `inputs` no longer compare equal."""
    kept = st.session_state.get(key)
    if kept is None or kept[0] != inputs:
        kept = st.session_state[key] = inputs, compute()
    return kept[1]
