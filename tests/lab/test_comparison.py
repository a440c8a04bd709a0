import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from cvd_core.figures import optimizers as figures
from cvd_core.lab import runner, tables
from cvd_core.lab.landscapes import LANDSCAPES
from cvd_core.lab.plan import make_plan
from cvd_core.lab.tasks import TASKS, weights
from cvd_core.lab.tasks.base import Cohort, split_cohort
from cvd_core.lab.trial import run_trial
from cvd_core.lab.verdict import verdicts
from cvd_core.records.field import Field
from cvd_core.store import RunStore


def cohort(rows=200, informative=True):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, 6))
    y = (X[:, 1] + X[:, 4] > 0).astype(int) if informative else rng.integers(0, 2, rows)
    return Cohort(tuple(Field(name, name) for name in "abcdef"), X, y)


@pytest.fixture
def table(tmp_path):
    _, X, y, _ = cohort()
    frame = pd.DataFrame(X.round(6), columns=["a", "=1+1", "c", "d", "<b>e</b>", "f"]).assign(ill=y)
    frame.insert(0, "patient_id", [f"Secret-{n}" for n in range(len(y))])
    frame.to_csv(tmp_path / "own.csv", index=False)
    return tmp_path / "own.csv"


def test_on_the_bundled_cohort_adam_and_the_ga_are_seen_to_beat_pcso():
    comparison = runner.compare(make_plan(methods=["pcso", "ga", "adam"], budget=1500, seeds=8), RunStore())
    on_loss, _ = verdicts(comparison)
    assert (comparison.status, len(comparison.runs)) == ("finished", 32)
    assert list(on_loss.ranking.mean_ranks) == ["adam", "ga", "pcso", "random"]
    assert on_loss.sentence == "Adam ranks first and beats all the others. Every one beats random search."
    assert {run.curve.evaluations[-1] for run in comparison.runs} == {1500}
    assert 0.85 < np.median([found.scores["auc"] for _, found in comparison.finished("adam")]) < 0.92


@pytest.mark.parametrize(
    ("task", "method", "budget"),
    [
        ("weights", "adam", 1000),
        ("weights", "rmsprop", 1001),
        ("weights", "sgd", 1002),
        ("weights", "pcso-elite", 1001),
        ("features", "aco", 77),
        ("features", "gwo", 77),
        ("hyperparameters", "ber-printed", 9),
    ],
)
def test_a_trial_spends_its_budget_repeats_and_learns(task, method, budget):
    plan = make_plan(task, [method], budget)
    run, again = (run_trial(plan, cohort(), None, (method, 3)) for _ in range(2))
    assert run.curve.evaluations[-1] == budget
    assert run.curve.values == sorted(run.curve.values, reverse=True) == again.curve.values
    assert run.findings.scores["auc"] > 0.9
    assert run.findings.features == ([1, 4] if task == "features" else [])


def test_held_out_rows_take_no_part_in_training():
    plan, noise = make_plan(budget=3000, hidden=64), cohort(100, informative=False)
    runs = [run_trial(plan, noise, None, ("rmsprop", seed)) for seed in range(4)]
    assert max(run.curve.values[-1] for run in runs) < 0.2
    assert np.mean([run.findings.scores["auc"] for run in runs]) < 0.65


def test_rows_of_one_patient_stay_on_one_side():
    fields, X, y, _ = cohort(60)
    parts = split_cohort(Cohort(fields, np.tile(X, (3, 1)), np.tile(y, 3), np.tile(np.arange(60), 3)), seed=0)
    assert len(parts.test.y) >= 30
    assert not set(parts.train.X[:, 0]) & set(parts.test.X[:, 0])


def test_a_gradient_step_counts_as_three_evaluations(monkeypatch):
    passes, gradient = [], weights.DenseNetwork.gradient
    monkeypatch.setattr(weights.DenseNetwork, "gradient", lambda *given: passes.append(1) or gradient(*given))
    run_trial(make_plan(budget=30), cohort(), None, ("adam", 0))
    assert len(passes) == 10


@pytest.mark.parametrize("function", LANDSCAPES)
def test_a_test_function_is_zero_at_its_shifted_optimum(function):
    plan = make_plan("functions", function=function, dim=5)
    first, second = (TASKS["functions"].load()(plan, None, seed) for seed in (0, 1))
    assert first(first.optimum[None]) == approx([0], abs=1e-12)
    assert first(np.vstack([np.zeros(5), second.optimum])).min() > 0.5
    assert first.rotation @ first.rotation.T == approx(np.eye(5))
    assert np.abs(first.rotation).max() < 0.99


def test_test_functions_by_hand():
    y = np.array([[1.0, 2.0]])
    scales = {
        "sphere": 5.12,
        "ellipsoid": 5.12,
        "rosenbrock": 2.048,
        "rastrigin": 5.12,
        "ackley": 32.768,
        "griewank": 600,
    }
    values = [LANDSCAPES[name](y / scale)[0] for name, scale in scales.items()]
    assert values == approx([5, 4_000_001, 101, 5, 5.422132, 0.916993], abs=1e-6)


def test_a_budget_too_small_for_the_ant_colonys_pairs_is_pointed_out(cvd):
    done = cvd(
        "compare", "--task", "features", "--optimizers", "aco", "--budget", 20, "--seeds", 1, "--workers", 1
    )
    assert "first scores all 78 pairs of columns" in done.stderr


def test_a_failed_method_is_reported_and_the_others_are_still_ranked(cvd, monkeypatch):
    def broken(search):
        raise RuntimeError("a cell of the table")

    monkeypatch.setattr("cvd_core.optimizers.pso.run", broken)
    done = cvd("compare", "--task", "functions", "--optimizers", "pso,ga", "--budget", 900, "--workers", 1)
    assert done.returncode == 3
    assert "Genetic algorithm ranks first and beats random search." in done.stdout
    assert "Particle swarm failed on 10 of its seeds. It stopped on a RuntimeError." in done.stderr


def test_an_own_cohort_is_compared_exported_and_reopened_and_no_row_is_stored(cvd, table, tmp_path):
    options = [
        "--target",
        "ill",
        "--task",
        "features",
        "--optimizers",
        "aco,ga",
        "--budget",
        150,
        "--seeds",
        2,
    ]
    done = cvd("compare", table, *options, "--workers", 1, "-o", tmp_path / "out.json")
    assert done.returncode == 0, done.stderr
    exported = json.loads((tmp_path / "out.json").read_text())
    assert (exported["version"], exported["plan"]["methods"]) == (1, ["aco", "ga", "random"])
    assert exported["runs"][0]["features"].endswith("=1+1; <b>e</b>")
    assert "2 seeds are too few" in exported["rankings"][0]["sentence"]

    assert cvd("runs").stdout.startswith("1. Feature subset: own.csv")
    assert cvd("runs", 1, "-o", tmp_path / "out.csv").stdout == done.stdout
    rows = pd.read_csv(tmp_path / "out.csv")
    assert rows["best_value"].tolist() == approx([run["best_value"] for run in exported["runs"]])
    assert "'=1+1; <b>e</b>" in set(rows["features"])

    kept = RunStore().path.read_bytes()
    assert [cell for cell in table.read_text().splitlines()[1].split(",")[:-1] if cell.encode() in kept] == []
    assert [path.name for path in RunStore().path.parent.iterdir()] == ["runs.sqlite"]

    shares = tables.feature_shares(RunStore().load(1))
    assert shares["Ant colony"].tolist()[:2] == [1, 1]
    assert figures.features_chosen(shares).layout.yaxis.ticktext[:2] == ("=1+1", "&lt;b&gt;e&lt;/b&gt;")


def test_an_overlay_draws_both_comparisons_against_evaluations_and_time():
    both = [
        runner.compare(make_plan("functions", ["ga"], budget, seeds=3), RunStore(), workers=1)
        for budget in (60, 90)
    ]
    lines = [trace for trace in figures.convergence(both).data if trace.fill is None]
    names = ["Genetic algorithm (1)", "Random search (1)", "Genetic algorithm (2)", "Random search (2)"]
    for axis in ("x", "x2"):
        assert [line.name for line in lines if line.xaxis == axis] == names
    assert lines[0].y[-1] == np.median([run.curve.values[-1] for run, _ in both[0].finished("ga")])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--task", "flying"], "no task 'flying'"),
        (["--optimizers", "wolf"], "no optimizer 'wolf'"),
        (["--optimizers", "random"], "at least one optimizer"),
        (["--optimizers", "aco"], "only on the task 'features'"),
        (["--task", "functions", "--optimizers", "adam"], "only on the task 'weights'"),
        (["--budget", 10**10], "the limit is 1,000,000"),
        (["--budget", 0], "at least 1"),
        (["--seeds", 10**6], "the limit is 200"),
        (["--population", 2], "population of GWO must be a whole number of at least 3"),
        (["-o", "out.pdf"], ".json (everything) or .csv"),
        (["--target", "ill"], "Name its FILE too"),
    ],
)
def test_a_bad_plan_is_refused_before_anything_is_stored(cvd, options, words):
    done = cvd("compare", *options)
    assert done.returncode == 1
    assert words in done.stderr
    assert RunStore().comparisons() == []
