"""What belongs to one visitor: the open case, and the name that their stored work is filed under."""

import streamlit as st

from cvd_core.case import Case
from cvd_core.paths import LOCAL_OWNER


def current_case() -> Case:
    if "case" not in st.session_state:
        open_case(Case())
    return st.session_state["case"]


def open_case(case: Case) -> None:
    """Replace the open case, and forget everything that was kept under `case_key`."""
    for key in [key for key in st.session_state if str(key).startswith("case:")]:
        del st.session_state[key]
    st.session_state["case"] = case
    st.session_state["cases_opened"] = st.session_state.get("cases_opened", 0) + 1


def case_key(name: str) -> str:
    """A widget or state key that lasts only as long as the open case."""
    current_case()
    return f"case:{st.session_state['cases_opened']}:{name}"


def owner() -> str:
    """Who stored runs and models belong to: the signed-in visitor, or this machine's user."""
    return str(st.user["email"]).lower() if st.user.get("is_logged_in") else LOCAL_OWNER
