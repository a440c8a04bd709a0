"""What surrounds every page: the case's label, the notice, and the handling of errors."""

import streamlit as st

from cvd_core import NOTICE
from cvd_core.case import Case
from cvd_ui import warm_up
from cvd_ui.draw import plain, user_errors
from cvd_ui.session import current_case, open_case

_STYLE = "<style>.stMainBlockContainer {padding: 3.9rem 2rem 2rem}</style>"


def run(page: st.Page) -> None:
    st.html(_STYLE)
    with st.container(horizontal=True, vertical_alignment="center", key="case-bar"):
        label = st.empty()
        st.button("New case", on_click=lambda: open_case(Case()))
        st.space("stretch")
        st.caption(NOTICE, width="content")
        if st.user.get("is_logged_in"):
            st.button("Sign out", on_click=st.logout, type="tertiary")
    label.markdown(f"**{plain(current_case().label)}**")
    with warm_up.paused(), user_errors():
        page.run()
    label.markdown(f"**{plain(current_case().label)}**")  # The page may have named the case.
