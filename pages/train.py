"""Train: cross-validate a system on a cohort, and save it if it is worth keeping."""

import streamlit as st

from cvd_core.systems.registry import EFFORTS, SYSTEMS
from cvd_core.training.job import TrainingJob
from cvd_core.training.validation import Protocol
from cvd_ui.draw import user_errors
from cvd_ui.train import result, saved
from cvd_ui.train.cohort import choose_dataset

choices, outcome = st.columns([1, 2], gap="large")
with choices:
    dataset = choose_dataset("train", findings=outcome.container())
    system = st.selectbox(
        "System",
        SYSTEMS,
        format_func=lambda name: SYSTEMS[name].title,
        key="train:system",
        persist_state="session",
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        effort = st.selectbox(
            "Effort",
            EFFORTS,
            key="train:effort",
            persist_state="session",
            help="Both run every stage. At paper effort the searches get their full budgets, and take far "
            "longer.",
        )
        folds = st.number_input("Folds", 2, 20, 5, key="train:folds", persist_state="session")
        repeats = st.number_input("Repeats", 1, 20, 1, key="train:repeats", persist_state="session")
    if st.button("Train", type="primary", disabled=dataset is None, width="stretch") and dataset:
        result.forget_job()
        st.session_state[result.JOB] = TrainingJob(dataset, Protocol(system, effort, folds, repeats))

with outcome:
    if job := st.session_state.get(result.JOB):
        with user_errors():
            result.draw(job, current=job.dataset is dataset)
    elif dataset is None:
        st.info(
            "Upload any table with outcomes, then choose the outcome's column and its positive values. "
            "Duplicates are removed, and identifiers and likely leaks are pointed out before training."
        )
    saved.draw()
