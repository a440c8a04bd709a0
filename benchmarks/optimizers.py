"""The optimizers against mealpy, and the lab through page, command and Python.

`python -m benchmarks.optimizers quality` prints the table of final values in docs/optimizers.md instead.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
import venv
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
from platformdirs import user_cache_path
from threadpoolctl import threadpool_limits

from benchmarks.timing import command_seconds, result, seconds
from cvd_core.lab import runner
from cvd_core.lab.landscapes import rastrigin, sphere
from cvd_core.lab.plan import VARIANTS, Plan, make_plan
from cvd_core.lab.tables import export
from cvd_core.lab.tasks.base import Cohort, split_cohort
from cvd_core.optimizers import METHODS, minimize
from cvd_core.store import RunStore
from cvd_core.systems.networks.dense import DenseNetwork
from cvd_core.systems.population import PopulationLoss
from cvd_core.systems.rows import Rows
from cvd_core.systems.selectors import ant_colony, chord, forward, information_gain
from cvd_core.training.dataset import bundled_dataset
from tests.browser import driver

MEALPY = "mealpy==3.0.3"
DEFAULT = "5 optimizers, 10 seeds, 3,000 evaluations"
LARGE = "5 optimizers, 10 seeds, 30,000 evaluations"
_WARM_UP_MS = 4000
"""The server loads its models in its first seconds, which is not what is timed here."""
_CURVE = "document.querySelector('.scatterlayer .js-line') !== null"
_VERDICT = "document.body.textContent.includes('ranks first')"


def measure() -> list[dict]:
    rows = _training_rows()
    tenfold = Rows(np.tile(rows.X, (10, 1)), np.tile(rows.y, 10))
    with tempfile.TemporaryDirectory() as home, mock.patch.dict(os.environ, CVD_HOME=home):
        return [
            *against_mealpy(rows, seeds=10),
            *against_mealpy(tenfold, seeds=1),
            *_selectors(rows),
            *_selectors(tenfold),
            *_in_python(),
            *_by_command(),
            *on_the_page(Path(home) / "usual", 3000),
            *on_the_page(Path(home) / "large", 30_000),
        ]


def against_mealpy(rows: Rows, seeds: int) -> list[dict]:
    """The lab's network, on one thread, in processor seconds. We get the evaluations that mealpy used."""
    with tempfile.TemporaryDirectory() as folder:
        problem = Path(folder) / "problem.npz"
        np.savez(problem, X=rows.X, y=rows.y, hidden=Plan.hidden, budget=3000, seeds=seeds)
        command = [_mealpy_python(), Path(__file__).with_name("peers") / "mealpy_network.py", problem]
        theirs = json.loads(subprocess.check_output(command, env={**os.environ, "OPENBLAS_NUM_THREADS": "1"}))
    loss = PopulationLoss(DenseNetwork((rows.X.shape[1], Plan.hidden, 1)), *rows)
    results = []
    for method, runs in theirs.items():
        same_objective = loss(np.array([run["point"] for run in runs]))
        np.testing.assert_allclose(same_objective, [run["loss"] for run in runs], rtol=1e-4)
        ours = [_timed_run(loss, method, run["evaluations"], seed) for seed, run in enumerate(runs)]
        own, peer = (
            {key: statistics.median(run[key] for run in each) for key in ours[0]} for each in (ours, runs)
        )
        note = f"final loss {own['loss']:.3f}, mealpy's {peer['loss']:.3f}; seeds: {seeds}"
        size = f"{len(rows.y):,} rows, {loss.dim} weights, {peer['evaluations']:,.0f} evaluations"
        row = result(f"Train a network by {method.upper()}", "python", size, own["seconds"])
        results.append(row | {"peer": "mealpy 3.0.3", "peer_seconds": peer["seconds"], "note": note})
    return results


def on_the_page(home: Path, budget: int) -> list[dict]:
    """From the click, in an empty store, so that the first curve drawn is this comparison's."""
    results, size = [], f"5 optimizers, 10 seeds, {budget:,} evaluations"
    with driver.serve(home, stdout=subprocess.DEVNULL) as (url, _), driver.chromium() as browser:
        page = driver.new_visitor(browser)
        page.goto(url)
        driver.go_to(page, "Optimizer lab")
        page.get_by_role("spinbutton", name="Evaluations").fill(str(budget))
        page.keyboard.press("Enter")
        driver.settle(page)
        page.wait_for_timeout(_WARM_UP_MS)
        began = time.perf_counter()
        page.get_by_role("button", name="Run comparison").click()
        for feature, drawn in (("first curve", _CURVE), ("whole", _VERDICT)):
            page.wait_for_function(drawn, polling=25, timeout=600_000)
            results.append(result(f"Lab comparison, {feature}", "page", size, time.perf_counter() - began))
    return results


def quality(seeds: int = 20) -> None:
    """The median best value in 6,000 evaluations, and the seeds on which random search lost the sphere."""
    problems = [(f, dim) for f in (sphere, rastrigin) for dim in (10, 30)]
    entries = {name: (name, {}) for name in METHODS} | {name: each[1:] for name, each in VARIANTS.items()}

    def best(method: str, options: dict) -> np.ndarray:
        runs = [partial(minimize, partial(_shifted, f), dim, method, **options) for f, dim in problems]
        return np.array([[run(seed=seed).best_value for seed in range(seeds)] for run in runs])

    by_chance = best("random", {})
    for name, entry in entries.items():
        values = best(*entry)
        medians = " | ".join(f"{value:.3g}" for value in np.median(values, axis=1))
        print(f"| `{name}` | {medians} | {(values[0] < by_chance[0]).sum()} |", flush=True)


def _shifted(f, points: np.ndarray) -> np.ndarray:
    return f(points - 0.6 * np.sin(1 + 2 * np.arange(points.shape[1])))


def _training_rows() -> Rows:
    dataset = bundled_dataset()
    return split_cohort(Cohort(dataset.fields, dataset.X.to_numpy(), dataset.y), seed=0).train


def _mealpy_python() -> Path:
    """mealpy pins an old numpy, so it gets an environment of its own in the user's cache."""
    folder = user_cache_path("cvd-dashboard", appauthor=False) / "mealpy"
    python, ready = folder / "bin" / "python", folder / MEALPY
    if not ready.exists():
        venv.create(folder, clear=True, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "-qq", MEALPY], check=True)
        ready.touch()
    return python


def _timed_run(loss: PopulationLoss, method: str, budget: int, seed: int) -> dict:
    with threadpool_limits(1):
        began = time.thread_time()
        value = minimize(loss, loss.dim, method, budget, seed).best_value
        return {"seconds": time.thread_time() - began, "loss": value, "evaluations": budget}


def _selectors(rows: Rows) -> list[dict]:
    named = {
        "information gain": information_gain,
        "chord distance": chord,
        "forward": forward,
        "ant colony": ant_colony,
    }
    return [
        result(
            f"Select features, {name}",
            "python",
            f"{len(rows.y):,} rows",
            seconds(partial(each.select, *rows), 1),
        )
        for name, each in named.items()
    ]


def _in_python() -> list[dict]:
    store, results = RunStore(), []
    for method in ("pcso", "cmaes", "bayes"):
        for budget in (600, 6000):
            run = partial(minimize, partial(_shifted, sphere), 10, method, budget)
            METHODS[method].load()
            results.append(
                result(
                    f"minimize, {method}", "python", f"10-D, {budget:,} evaluations", seconds(run, 1, False)
                )
            )
    for task, seeds in (("weights", 10), ("features", 10), ("hyperparameters", 2), ("functions", 10)):
        plan = make_plan(task, seeds=seeds)
        size = f"5 optimizers, {seeds} seeds, {plan.budget:,} evaluations"
        results.append(
            result(
                f"Lab comparison, {task}",
                "python",
                size,
                seconds(partial(runner.compare, plan, store), 1, False),
            )
        )
    reopen = seconds(lambda: export(store.load(1), ".json"))
    return [*results, result("Reopen, rank and export a comparison", "python", DEFAULT, reopen)]


def _by_command() -> list[dict]:
    return [
        result("Lab comparison, whole", "command", DEFAULT, command_seconds("compare")),
        result("Lab comparison, whole", "command", LARGE, command_seconds("compare", "--budget", 30_000)),
        result("Reopen a comparison", "command", DEFAULT, command_seconds("runs", 1)),
    ]


if __name__ == "__main__":
    if sys.argv[1:] == ["quality"]:
        quality()
    else:
        print(*measure(), sep="\n")
