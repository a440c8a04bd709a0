"""Runs a comparison, in the foreground for a command or in the background for the page."""

import threading
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from typing import TYPE_CHECKING

from cvd_core.errors import CvdError, InputError
from cvd_core.lab.plan import Plan
from cvd_core.lab.results import CANCELLED, FAILED, FINISHED, CohortSummary, Comparison, Curve, Run
from cvd_core.lab.tasks import TASKS
from cvd_core.lab.tasks.base import Cohort
from cvd_core.lab.trial import run_trial
from cvd_core.parallel import run_all
from cvd_core.store import NotRunning, RunStore

if TYPE_CHECKING:
    from cvd_core.training.dataset import Dataset

_TURNS = threading.Semaphore(4)
"""Further background comparisons wait, so that many visitors cannot fill the memory with workers."""


def compare(
    plan: Plan,
    store: RunStore,
    dataset: "Dataset | None" = None,
    scheduler: str | None = None,
    workers: int | None = None,
    progress: Callable[[float, float], None] | None = None,
) -> Comparison:
    """Run `plan` to its end, on the bundled cohort unless there is a `dataset`, and store it as it goes."""
    number, cohort = _begin(plan, store, dataset)
    _carry_out(number, plan, cohort, store, scheduler, workers, progress)
    return store.load(number)


def start(plan: Plan, store: RunStore, dataset: "Dataset | None" = None) -> int:
    """Begin `plan` in the background, and return its number in `store`, where it can be followed."""
    number, cohort = _begin(plan, store, dataset)

    def work() -> None:
        with _TURNS, suppress(CvdError):  # The store has the message.
            _carry_out(number, plan, cohort, store)

    threading.Thread(target=work, name=f"comparison-{number}", daemon=True).start()
    return number


def _begin(plan: Plan, store: RunStore, dataset: "Dataset | None") -> tuple[int, Cohort | None]:
    if not TASKS[plan.task].needs_cohort:
        if dataset is not None:
            raise InputError("Test functions use no cohort. Leave the table out, or choose another task.")
        return store.begin(plan, None), None
    from cvd_core.training.dataset import bundled_dataset

    dataset = dataset or bundled_dataset()
    if plan.task == "features" and len(dataset.fields) < 2:
        raise InputError(f"Choosing features needs at least 2 predictors; {dataset.name} has 1.")
    labels = [field.label for field in dataset.fields]
    summary = CohortSummary(dataset.name, dataset.outcome, len(dataset.y), labels, list(dataset.warnings))
    cohort = Cohort(dataset.fields, dataset.X.to_numpy(float), dataset.y.astype(int), dataset.patients)
    return store.begin(plan, summary), cohort


def _carry_out(
    number: int,
    plan: Plan,
    cohort: Cohort | None,
    store: RunStore,
    scheduler: str | None = None,
    workers: int | None = None,
    progress: Callable[[float, float], None] | None = None,
) -> None:
    """A cancelled comparison refuses further runs, which is how its workers and this loop learn of it."""
    save = partial(store.save_run, number)
    work = partial(run_trial, plan, cohort, None if scheduler else save)
    trials = plan.trials
    try:
        with closing(run_all(work, trials, scheduler, workers)) as outcomes:
            for done, ((method, seed), run, error) in enumerate(outcomes, start=1):
                save(Run(method, seed, Curve([], [], []), problem=_in_words(error)) if error else run)
                if progress:
                    progress(done, len(trials))
        store.end(number, FINISHED)
    except NotRunning:
        pass
    except KeyboardInterrupt:
        store.end(number, CANCELLED)
        raise
    except Exception as error:
        store.end(number, FAILED, _in_words(error))
        raise
    finally:
        store.release(number)


def _in_words(error: BaseException) -> str:
    """Only our own messages are stored: another library's may quote the data."""
    return str(error) if isinstance(error, CvdError) else f"It stopped on a {type(error).__name__}."
