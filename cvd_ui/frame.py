"""What surrounds every page: the case's label, the notice, and the handling of errors."""

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from cvd_core import NOTICE
from cvd_core.case import Case
from cvd_ui.draw import plain, user_errors
from cvd_ui.session import current_case, open_case

_STYLE = "<style>.stMainBlockContainer {padding: 3.9rem 2rem 2rem}</style>"


def run(page: StreamlitPage) -> None:
    st.html(_STYLE)
    with st.container(horizontal=True, vertical_alignment="center"):
        label = st.empty()
        st.caption(NOTICE, width="content")
        st.button("New case", on_click=lambda: open_case(Case()))
    label.markdown(f"**{plain(current_case().label)}**")
    with user_errors():
        page.run()
    label.markdown(f"**{plain(current_case().label)}**")
