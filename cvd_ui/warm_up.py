"""Loads the heavy libraries and the models in the background, so that the first result does not wait."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from importlib import import_module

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


def _steps() -> list[Callable[[], object]]:
    return [
        lambda: import_module("cvd_core.risk.assessment").warm(),
        lambda: import_module("torch"),
        lambda: import_module("cvd_core.imaging.unet.segment").load_network(),
    ]


def _run() -> None:
    try:
        for step in _steps():
            with _turn:
                step()
            time.sleep(0.02)  # Locks are not fair: give a waiting page its turn.
    finally:
        _warming.clear()
