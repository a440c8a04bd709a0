"""Papers: each paper's claims beside our measurements."""

import streamlit as st

from cvd_core.claims.ledger import Ledger
from cvd_core.claims.papers import PAPERS
from cvd_core.systems.registry import SYSTEMS
from cvd_core.training.shipped import FOLDER
from cvd_ui.papers import overview, paper

papers = {SYSTEMS[each.system].title: each for each in PAPERS}
chosen = st.segmented_control(
    "Paper",
    ["Overview", *papers],
    default="Overview",
    required=True,
    label_visibility="collapsed",
    key="papers:paper",
    persist_state="session",
)
ledger = Ledger.read(FOLDER)
if chosen in papers:
    paper.draw(ledger, papers[chosen])
else:
    overview.draw(ledger)
