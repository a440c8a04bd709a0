import os
import signal
import socket
import time

import pytest
from joblib.externals import loky

from cvd_core import parallel
from cvd_core.errors import CvdError, InputError
from cvd_core.lab import runner
from cvd_core.lab.plan import make_plan
from cvd_core.parallel import WorkerDied, run_all
from cvd_core.store import RunStore
from tests.lab.cluster import cluster
from tests.lab.waiting import ended, until


@pytest.mark.parametrize("workers", [1, 2])
def test_a_failure_is_reported_and_the_rest_finish(workers):
    outcomes = {
        item: (result, error) for item, result, error in run_all(int, ["1", "x", "3"], workers=workers)
    }
    assert (outcomes["1"], outcomes["3"]) == ((1, None), (3, None))
    assert isinstance(outcomes["x"][1], ValueError)


def test_no_items_give_no_outcomes():
    assert list(run_all(int, [])) == []


def test_a_worker_that_dies_fails_only_its_own_item():
    outcomes = sorted(run_all(lambda n: os._exit(1) if n == 1 else n * n, range(6), workers=2))
    assert [outcome.result for outcome in outcomes] == [0, None, 4, 9, 16, 25]
    assert isinstance(outcomes[1].error, WorkerDied)


def test_workers_share_the_cores_and_closing_stops_them(monkeypatch):
    monkeypatch.setattr(loky, "cpu_count", lambda: 6)

    def report(seconds):
        time.sleep(seconds)
        return os.getpid(), os.environ["OMP_NUM_THREADS"], os.environ["OPENBLAS_NUM_THREADS"]

    outcomes = run_all(report, [0, 600, 600], workers=2)
    pid, *threads = next(outcomes).result
    outcomes.close()
    assert threads == ["3", "3"]
    assert pid != os.getpid()
    assert ended(pid)


def test_a_cluster_finishes_all_when_one_of_two_workers_is_killed_midway(tmp_path, cvd):
    marks = str(tmp_path)

    def square(n):
        if n == 5:
            raise ValueError("bad item")
        if n == 6 and not os.listdir(marks):  # noqa: PTH208
            os.mkdir(f"{marks}/{os.getpid()}")  # noqa: PTH102
            time.sleep(600)
        time.sleep(0.02)
        return n * n

    with cluster() as (address, workers, scheduler):
        outcomes = run_all(square, range(20), address)
        finished = [next(outcomes)]
        (stuck,) = until(lambda: list(tmp_path.iterdir()))
        assert int(stuck.name) in [worker.pid for worker in workers]
        os.kill(int(stuck.name), signal.SIGKILL)
        finished = sorted([*finished, *outcomes])
        assert [outcome.result for outcome in finished] == [None if n == 5 else n * n for n in range(20)]
        assert str(finished[5].error) == "bad item"

        done = cvd(
            "compare", "--optimizers", "gwo,adam", "--budget", 90, "--seeds", 2, "--scheduler", address
        )
        assert done.returncode == 0, done.stderr
        here = runner.compare(make_plan("weights", ["gwo", "adam"], 90, seeds=2), RunStore(), workers=1)
        there = RunStore().load(1)
        assert [(run.curve.values, run.findings) for run in there.runs] == [
            (run.curve.values, run.findings) for run in here.runs
        ]

        outcomes = run_all(time.sleep, [0, 0.5, 0.5, 0.5, 600], address)
        next(outcomes)
        scheduler.close()
        with pytest.raises(CvdError, match="stopped answering"):
            list(outcomes)


def test_an_unreachable_scheduler_is_a_clear_error(cvd, monkeypatch):
    monkeypatch.setattr(parallel, "CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        done = cvd(
            "compare", "--task", "functions", "--scheduler", f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        )
    assert done.returncode == 1
    assert "No Dask scheduler answers at 'tcp://127.0.0.1:" in done.stderr
    assert RunStore().load(1).status == "failed"


def test_a_scheduler_without_workers_is_a_clear_error(monkeypatch):
    monkeypatch.setattr(parallel, "FIRST_WORKER_SECONDS", 0.2)
    with cluster(workers=0) as empty, pytest.raises(InputError, match="has no workers"):
        list(run_all(int, ["1"], empty.address))
