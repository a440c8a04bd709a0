"""One function over many items, on this machine's cores or on a Dask cluster."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import cache
from typing import Any, NamedTuple
from weakref import WeakSet

from joblib.externals import loky
from joblib.externals.loky.process_executor import ShutdownExecutorError, TerminatedWorkerError

from cvd_core.errors import CvdError, InputError

CONNECT_SECONDS = 5
FIRST_WORKER_SECONDS = 60

_THREAD_SETTINGS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS")
_pools: WeakSet[loky.ProcessPoolExecutor] = WeakSet()


class WorkerDied(CvdError):
    """The process that held an item ended without an answer."""

    def __init__(self, message: str = "The worker process stopped; it may have run out of memory.") -> None:
        super().__init__(message)


class Outcome(NamedTuple):
    """An item with its `result`, or with the `error` that it raised."""

    item: Any
    result: Any
    error: BaseException | None


Outcomes = Generator[Outcome, None, None]


def run_all(
    function: Callable[[Any], Any],
    items: Iterable[Any],
    scheduler: str | None = None,
    workers: int | None = None,
) -> Outcomes:
    """Yield each item's outcome as it finishes. One failure never stops the rest.

    The work goes to the Dask `scheduler` if there is one, else to `workers` new processes (by default one
    per core) that share the cores between them. One worker, or one item, runs in this process. Closing the
    generator stops the work.
    """
    items = list(items)
    if workers is not None and workers < 1:
        raise InputError(f"The number of workers must be at least 1; got {workers}.")
    if scheduler is not None:
        return _on_cluster(function, items, scheduler)
    count = min(workers or loky.cpu_count(), len(items))
    return _in_processes(function, items, count) if count > 1 else _here(function, items)


def _here(function: Callable[[Any], Any], items: list[Any]) -> Outcomes:
    for item in items:
        try:
            outcome = Outcome(item, function(item), None)
        except Exception as error:
            outcome = Outcome(item, None, error)
        yield outcome


def _in_processes(function: Callable[[Any], Any], items: list[Any], count: int) -> Outcomes:
    """Each worker is a pool of its own, since a pool fails all of its items when one process dies."""
    threads = max(1, loky.cpu_count() // count)
    waiting, pools = deque(items), [_new_pool(threads) for _ in range(count)]
    running: dict[Future[Any], tuple[int, Any]] = {}

    def feed(slot: int) -> None:
        if waiting:
            item = waiting.popleft()
            running[_hand_over(pools[slot], function, item)] = slot, item

    try:
        for slot in range(count):
            feed(slot)
        _stop_pools_at_exit()
        while running:
            future = wait(running, return_when=FIRST_COMPLETED).done.pop()
            (slot, item), error = running.pop(future), future.exception()
            if isinstance(error, ShutdownExecutorError):
                raise SystemExit  # The program is ending, and this is a background thread.
            if isinstance(error, loky.BrokenProcessPool):
                pools[slot].shutdown(kill_workers=True)
                pools[slot] = _new_pool(threads)
                error = WorkerDied() if isinstance(error, TerminatedWorkerError) else error
            feed(slot)
            yield Outcome(item, None if error else future.result(), error)
    finally:
        for pool in pools:
            pool.shutdown(kill_workers=True)


def _hand_over(pool: loky.ProcessPoolExecutor, function: Callable[[Any], Any], item: Any) -> Future[Any]:
    """Return only once the pool has taken the item up: loky fails noisily if it is shut down before that."""
    future = pool.submit(function, item)
    while not (future.running() or future.done()):
        time.sleep(0.0002)
    return future


def _new_pool(threads: int) -> loky.ProcessPoolExecutor:
    settings = dict.fromkeys(_THREAD_SETTINGS, str(threads))
    pool = loky.ProcessPoolExecutor(1, initializer=_end_with, initargs=(os.getpid(),), env=settings)
    _pools.add(pool)
    return pool


@cache
def _stop_pools_at_exit() -> None:
    """Otherwise loky waits for running items. Only a hook of its own kind, added after it, runs before it."""
    threading._register_atexit(lambda: [pool.shutdown(kill_workers=True) for pool in list(_pools)])  # type: ignore[attr-defined]


def _end_with(parent: int) -> None:
    """Make this worker leave Ctrl-C to the process that started it, and stop if that one is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _on_cluster(function: Callable[[Any], Any], items: list[Any], scheduler: str) -> Outcomes:
    import distributed

    with _connect(scheduler) as client:
        futures = {client.submit(_Call(function, item), pure=False): item for item in items}
        for future in distributed.as_completed(futures, loop=client.loop):
            item = futures.pop(future)
            try:
                outcome = Outcome(item, future.result(), None)
            except distributed.KilledWorker:
                outcome = Outcome(item, None, WorkerDied())
            except Exception as error:
                if future.cancelled():
                    raise CvdError(f"The Dask scheduler at {scheduler} stopped answering.") from error
                outcome = Outcome(item, None, error)
            yield outcome


class _Call:
    """A call that Dask passes on as it is; it would look inside plain arguments for tasks of its own."""

    def __init__(self, function: Callable[[Any], Any], item: Any) -> None:
        self.function, self.item = function, item

    def __call__(self) -> Any:
        return self.function(self.item)


def _connect(scheduler: str) -> Any:
    import distributed

    try:
        distributed.comm.get_address_host_port(scheduler)  # A client given a malformed one hangs at exit.
        client = distributed.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler!r}. Give its address as tcp://HOST:PORT, "
            "or give none to use this machine's cores."
        ) from error
    try:
        client.wait_for_workers(1, timeout=FIRST_WORKER_SECONDS)
    except TimeoutError as error:
        client.close()
        raise InputError(
            f"The Dask scheduler at {scheduler} has no workers. Start one with: dask worker {scheduler}"
        ) from error
    return client
