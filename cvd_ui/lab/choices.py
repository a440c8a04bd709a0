"""The form that describes a comparison."""

from typing import Any, NamedTuple

import streamlit as st

from cvd_core.lab.landscapes import LANDSCAPES
from cvd_core.lab.plan import BASELINE, Plan, make_plan, methods_for, sentence_case
from cvd_core.lab.tasks import TASKS
from cvd_core.training.dataset import Dataset
from cvd_ui.train.cohort import BUNDLED, choose_dataset


class Request(NamedTuple):
    plan: Plan
    dataset: Dataset | None


def choose() -> Request | None:
    """Draw the form, and return what it holds once the button is pressed."""
    name = st.selectbox("Task", TASKS, format_func=lambda name: TASKS[name].title, **_kept("task"))
    task, titles = TASKS[name], methods_for(name)
    st.caption(task.about)
    methods = st.multiselect(
        "Optimizers, beside random search",
        [method for method in titles if method != BASELINE],
        task.methods,
        format_func=lambda method: sentence_case(titles[method]),
        wrap=True,
        **_kept(f"{name}:methods"),
    )
    left, right = st.columns(2)
    sizes: dict[str, Any] = {
        "budget": left.number_input("Evaluations", 1, None, task.budget, 10, **_kept(f"{name}:budget")),
        "seeds": right.number_input("Seeds", 1, None, Plan.seeds, **_kept("seeds")),
        "population": left.number_input(
            "Population", 1, None, task.population, **_kept(f"{name}:population")
        ),
    }
    if name == "weights":
        sizes["hidden"] = right.number_input("Hidden units", 1, None, Plan.hidden, **_kept("hidden"))
    if not task.needs_cohort:
        sizes["dim"] = right.number_input("Dimensions", 2, None, Plan.dim, **_kept("dim"))
        usual = list(LANDSCAPES).index(Plan.function)
        sizes["function"] = st.selectbox("Function", LANDSCAPES, usual, str.capitalize, **_kept("function"))
    button = st.container()
    dataset = choose_dataset("lab", default=BUNDLED) if task.needs_cohort else None
    waiting = task.needs_cohort and dataset is None
    if button.button("Run comparison", type="primary", disabled=waiting, width="stretch") and not waiting:
        return Request(make_plan(name, methods, **sizes), dataset)
    return None


def _kept(name: str) -> dict[str, Any]:
    return {"key": f"lab:{name}", "persist_state": "session"}
