import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import psutil
import pytest

from cvd_core.errors import CvdError, InputError
from cvd_core.lab import runner
from cvd_core.lab.plan import make_plan
from cvd_core.lab.results import CohortSummary, Curve, Findings, Run
from cvd_core.store import NotRunning, RunStore
from tests.lab.waiting import ended, until

PLAN = make_plan("features", ["gwo"], seeds=1)
COHORT = CohortSummary("'); DROP TABLE runs; --", "died = ja", 40, ["Âge", '"'], [])
RUN = Run("gwo", 0, Curve([30, 60], [0.1, 0.2], [2.0, 1.0]), Findings({"auc": 0.7}, [1]))
ENDLESS = {"task": "functions", "methods": ["goa"], "budget": 1_000_000, "dim": 1000, "seeds": 2}


def stored(owner="local"):
    store = RunStore(owner)
    number = store.begin(PLAN, COHORT)
    store.save_run(number, RUN)
    assert store.load(number).status == "running"
    store.end(number, "finished")
    store.release(number)
    return store, number


def test_a_comparison_comes_back_as_it_went_in():
    _, number = stored()
    found = RunStore().load(number)
    assert (found.plan, found.cohort, found.runs, found.status) == (PLAN, COHORT, (RUN,), "finished")


def test_owners_never_see_each_others_runs():
    _, number = stored("a@example.org")
    for other in ("b@example.org", "local"):
        assert RunStore(other).comparisons() == []
        assert not RunStore(other).path.exists()
        with pytest.raises(InputError, match="no stored comparison"):
            RunStore(other).load(number)


def test_a_deleted_comparison_leaves_nothing_and_its_number_is_not_used_again():
    store, number = stored()
    store.delete(number)
    assert store.comparisons() == []
    assert b"DROP TABLE" not in store.path.read_bytes()
    with pytest.raises(NotRunning):
        store.save_run(number, RUN)
    assert stored()[1] == number + 1


def test_a_newer_format_is_refused_and_left_alone():
    store, _ = stored()
    with closing(sqlite3.connect(store.path)) as database:
        database.execute("PRAGMA user_version = 2")
    before = store.path.read_bytes()
    for use in (store.comparisons, lambda: store.begin(PLAN, None)):
        with pytest.raises(InputError, match=r"has format 2.*Upgrade"):
            use()
    assert store.path.read_bytes() == before


def test_a_damaged_store_is_named():
    store, _ = stored()
    store.path.write_bytes(b"not a database" * 100)
    with pytest.raises(CvdError, match=r"runs\.sqlite cannot be used"):
        store.comparisons()


def test_a_background_run_shows_its_curve_before_it_ends_and_can_be_cancelled():
    store = RunStore()
    number = runner.start(make_plan(**ENDLESS), store)
    run = until(lambda: store.load(number).runs)[0]
    assert run.findings is None
    assert 0 < run.curve.evaluations[-1] < 1_000_000
    store.end(number, "cancelled")
    until(lambda: not list(store.path.parent.glob("*.lock")))
    assert store.load(number).status == "cancelled"


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_process_stopped_mid_run_leaves_it_readable_and_interrupted_and_no_worker_behind(stop):
    store, earlier = stored()
    script = (
        "import signal, time; from cvd_core.lab import runner, plan; from cvd_core.store import RunStore\n"
        "signal.signal(signal.SIGINT, lambda *_: exit())\n"
        f"runner.start(plan.make_plan(**{ENDLESS}), RunStore()); time.sleep(600)"
    )
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE, text=True) as app:
        try:
            until(lambda: (found := store.find(earlier + 1)) and found.runs)
            assert store.load(earlier + 1).status == "running"
            workers = [child.pid for child in psutil.Process(app.pid).children()]
            app.send_signal(stop)
            assert "Traceback" not in app.communicate(timeout=60)[1]
        finally:
            app.kill()
    until(lambda: all(map(ended, workers)))
    interrupted = store.load(earlier + 1)
    assert interrupted.status == "interrupted"
    assert interrupted.runs[0].curve.values
    assert interrupted.setbacks[0].startswith("Interrupted after")
    assert store.load(earlier).runs == (RUN,)
