"""Loads the heavy libraries and the models in the background, so that the first result does not wait."""

import gc
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from importlib import import_module

_BEFORE_SHAP = ("scipy.stats", "sklearn", "numba", "matplotlib.pyplot")
"""Taken one at a time, so that a page never waits for more than one of them."""
_FOR_OTHER_PAGES = (
    "cvd_ui.mri.workspace",
    "cvd_core.imaging.readers.dicom.reader",
    "cvd_core.report.pdf",
    "cvd_ui.lab.results",
    "cvd_ui.models.results",
    "torch",
)
_turn = threading.Lock()
_warming = threading.Event()


def start() -> None:
    _warming.set()
    threading.Thread(target=_run, name="warm-up", daemon=True).start()


@contextmanager
def paused() -> Iterator[None]:
    """Hold the warm-up back while a page runs: two threads in one import can see it half finished."""
    with _turn if _warming.is_set() else nullcontext():
        yield


def _steps() -> Iterator[Callable[[], object]]:
    """In the order in which a clinician is likely to need them."""
    yield partial(import_module, "cvd_ui.patient.result")
    yield from (partial(import_module, name) for name in _BEFORE_SHAP)
    yield lambda: import_module("cvd_core.risk.assessment").warm()
    yield from (partial(import_module, name) for name in _FOR_OTHER_PAGES)
    yield lambda: import_module("cvd_core.imaging.unet.segment").load_network()


def _run() -> None:
    try:
        for step in _steps():
            with _turn:
                step()
                gc.freeze()  # Streamlit collects garbage after every run; spare it the libraries.
            time.sleep(0.02)  # Locks are not fair: give a waiting page its turn.
    finally:
        _warming.clear()
