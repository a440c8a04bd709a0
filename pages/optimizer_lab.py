"""Optimizer lab: compare optimizers on one task, and reopen earlier comparisons."""

import streamlit as st

from cvd_core.lab import runner
from cvd_core.store import RunStore
from cvd_ui.draw import user_errors
from cvd_ui.lab import history, results
from cvd_ui.lab.choices import choose
from cvd_ui.session import owner

store = RunStore(owner())
choices, outcome = st.columns([1, 3], gap="medium")
with choices, user_errors():
    if request := choose():
        number = runner.start(request.plan, store, request.dataset)
        history.show(number)
        results.await_first_curve(store, number)

with outcome:
    if shown := history.choose(store):
        results.draw(store, shown.number, shown.overlays)
    else:
        results.draw_empty()
