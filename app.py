"""Navigation and theme."""

import sys

import streamlit as st

from cvd_ui import access, frame, server

PAGES = {
    "patient": "Patient",
    "cardiac_mri": "Cardiac MRI",
    "report": "Report",
    "cohort": "Cohort",
    "models": "Models",
    "train": "Train",
    "optimizer_lab": "Optimizer lab",
    "papers": "Papers",
}


def main() -> None:
    st.set_page_config(page_title="CVD Dashboard", layout="wide")
    if access.admit():
        pages = [st.Page(f"pages/{name}.py", title=title) for name, title in PAGES.items()]
        frame.run(st.navigation(pages, position="top"))


app = st.App(main, **server.settings())
if __name__ == "__main__":
    server.run(app, *sys.argv[1:])
else:
    server.refuse_unsafe_address(st.get_option("server.address"))
