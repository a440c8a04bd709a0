"""Navigation and theme."""

import streamlit as st

from cvd_ui import frame

st.set_page_config(page_title="CVD Dashboard", layout="wide")
page = st.navigation(
    [
        st.Page("pages/patient.py", title="Patient", default=True),
        st.Page("pages/cardiac_mri.py", title="Cardiac MRI"),
        st.Page("pages/report.py", title="Report"),
        st.Page("pages/cohort.py", title="Cohort"),
        st.Page("pages/models.py", title="Models"),
        st.Page("pages/train.py", title="Train"),
        st.Page("pages/optimizer_lab.py", title="Optimizer lab"),
        st.Page("pages/papers.py", title="Papers"),
    ],
    position="top",
)
frame.run(page)
