"""A training job: its progress, then its validation and the choice to save the model."""

from dataclasses import replace

import streamlit as st

from cvd_core.figures import performance as figures
from cvd_core.systems.registry import SYSTEMS
from cvd_core.systems.trained import TrainedModel, save_model
from cvd_core.training.job import TrainingJob
from cvd_core.training.validation import ROWS_NOTICE, Validation
from cvd_ui.draw import chart, plain, user_errors
from cvd_ui.models.results import headline
from cvd_ui.session import owner

JOB = "train:job"
_CHART_HEIGHT = 260


def forget_job() -> None:
    if job := st.session_state.pop(JOB, None):
        job.cancel()


def draw(job: TrainingJob, current: bool) -> None:
    """`current` says whether the job's cohort is still the one that is chosen."""
    if not job.future.done():
        _progress(job)
        return
    model = job.future.result()
    validation = Validation.from_json(model.summary["validation"])
    if not current:
        about = f"{job.dataset.name}, {len(job.dataset.fields)} predictors, outcome {job.dataset.outcome}"
        st.info(plain(f"The result below is for earlier choices ({about}). Train again to use the new ones."))
    st.markdown(f"**{SYSTEMS[model.system].title}**, by {job.protocol}, with 95% intervals")
    headline(validation.performance.estimates, count=4)
    _offer_to_save(model)
    left, right = st.columns(2)
    with left:
        chart(figures.roc(validation.performance, 0.5).update_layout(height=_CHART_HEIGHT), "train:roc")
    with right:
        chart(
            figures.calibration(validation.performance).update_layout(height=_CHART_HEIGHT),
            "train:calibration",
        )


@st.fragment(run_every=0.5)
def _progress(job: TrainingJob) -> None:
    if job.future.done():
        st.rerun()
    fits = job.total - 1
    step = f"Fold {job.done + 1:.0f} of {fits:.0f}" if job.done < fits else "Fitting on all rows"
    st.progress(job.done / job.total, f"{step}. Training goes on if you change page.")
    if st.button("Cancel"):
        forget_job()
        st.rerun()


def _offer_to_save(model: TrainedModel) -> None:
    with st.form("train:save", border=False):
        agreed = not model.holds_rows or st.checkbox(f"{ROWS_NOTICE} Save it all the same.")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            name = st.text_input("Model name", placeholder="Nothing is kept until you save").strip()
            overwrite = st.checkbox("Replace one of that name")
            asked = st.form_submit_button("Save model")
    if asked and not agreed:
        st.error("Not saved: this model holds patients' rows, so tick the box above first.")
    elif asked:
        with user_errors():
            save_model(replace(model, name=name), owner(), overwrite)
            st.success(
                f"Saved as {plain(name)}. Choose it on the Patient page, or study it on the Models page."
            )
