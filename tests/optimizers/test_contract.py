"""What every method promises."""

from functools import cache

import numpy as np
import pytest

from cvd_core.errors import InputError, LimitError
from cvd_core.optimizers import METHODS, minimize
from tests.optimizers.problems import Watched, optimum, sphere

every_method = pytest.mark.parametrize("method", METHODS)
POPULATIONS = [name for name in METHODS if name not in ("random", "bayes")]


def short(method):
    """A budget that ends in the middle of an iteration."""
    return 14 if method == "bayes" else 217


@every_method
@pytest.mark.parametrize(
    ("budget", "population", "dim"), [(1, 30, 3), (7, 30, 1), (7, 6, 2), (None, 7, 1), (None, 30, 4)]
)
def test_the_budget_is_met_exactly_inside_the_box_and_the_best_point_is_returned(
    method, budget, population, dim
):
    budget, f = budget or short(method), Watched()
    result = minimize(f, dim, method=method, budget=budget, seed=1, population=population)
    values = sphere(f.points)
    assert f.points.shape == (budget, dim)
    assert np.abs(f.points).max() <= 1
    assert min(f.sizes) > 0
    np.testing.assert_array_equal(result.history, np.minimum.accumulate(values))
    assert result.best_value == values.min()
    np.testing.assert_array_equal(result.best_point, f.points[values.argmin()])


@every_method
def test_a_seed_repeats_a_run_and_another_seed_does_not(method):
    first, again, other = Watched(), Watched(), Watched()
    for f, seed in ((first, 0), (again, 0), (other, 1)):
        minimize(f, 3, method=method, budget=short(method), seed=seed)
    np.testing.assert_array_equal(first.points, again.points)
    assert not np.array_equal(first.points[-5:], other.points[-5:])


@every_method
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("share_failing", [0.5, 1])
def test_nan_counts_as_the_worst_value(method, share_failing):
    f = Watched(lambda points: np.where(points[:, 0] >= 1 - 2 * share_failing, np.nan, sphere(points)))
    result = minimize(f, 2, method=method, budget=short(method), population=6)
    assert len(f.points) == short(method)
    assert np.abs(f.points).max() <= 1
    assert result.best_value == np.fmin(f.objective(f.points), np.inf).min() == result.history[-1]


@every_method
def test_the_smallest_population_works_and_a_smaller_one_is_refused(method):
    least = METHODS[method].smallest_population
    assert len(minimize(sphere, 2, method=method, budget=short(method), population=least).history) == short(
        method
    )
    with pytest.raises(InputError, match=f"at least {least}"):
        minimize(sphere, 2, method=method, population=least - 1)


@every_method
def test_a_start_is_evaluated_first_and_never_lost(method):
    result = minimize(sphere, 4, method=method, budget=8, population=4, start=optimum(4))
    assert result.history.tolist() == [0] * 8


@pytest.mark.parametrize("method", POPULATIONS)
def test_a_whole_population_is_one_batch(method):
    f = Watched()
    minimize(f, 5, method=method, budget=600)
    assert f.sizes[0] == 30
    assert f.sizes[1] >= 29
    assert len(f.sizes) <= 45


@cache
def by_chance(seed):
    return minimize(sphere, 10, method="random", budget=6000, seed=seed).best_value


MEDIAN_BELOW = {"pcso": 0.01, "gwo": 1, "efoa": 0.1, "foa": 0.1, "hho": 1, "csa": 0.1, "ga": 0.01}


@pytest.mark.parametrize("method", POPULATIONS)
def test_a_population_beats_random_search_on_the_shifted_sphere(method):
    best = [minimize(sphere, 10, method=method, budget=6000, seed=seed).best_value for seed in range(20)]
    assert sum(value < by_chance(seed) for seed, value in enumerate(best)) >= 18
    assert np.median(best) < MEDIAN_BELOW.get(method, 1e-3)


def test_an_objective_that_works_in_place_changes_nothing():
    def careless(points):
        values = sphere(points)
        points[:] = 5
        return values

    np.testing.assert_array_equal(
        minimize(careless, 3, budget=300).history, minimize(sphere, 3, budget=300).history
    )


def test_the_callback_follows_each_batch_and_can_end_the_run():
    seen = []

    def follow(evaluations, value):
        seen.append((evaluations, value))
        if evaluations >= 90:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        minimize(sphere, 3, method="gwo", budget=300, callback=follow)
    history = minimize(sphere, 3, method="gwo", budget=300).history
    assert seen == [(count, history[count - 1]) for count in (30, 60, 90)]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"method": "wolf"}, "no method 'wolf'.*gwo"),
        ({"budget": 0}, "budget must be a whole number of at least 1; got 0"),
        ({"budget": 10.5}, "whole number"),
        ({"dim": 0}, "dimensions"),
        ({"seed": -1}, "seed"),
        ({"anchor": "crow"}, "self, elite"),
        ({"method": "gwo", "anchor": "elite"}, "no option 'anchor'"),
        ({"method": "efoa", "weight": 0}, "above 0"),
        ({"start": [0, 0]}, "points of 3 values"),
        ({"start": [0, 2, 0]}, r"\[-1, 1\]"),
        ({"f": lambda points: points.sum()}, "one value per row"),
    ],
)
def test_bad_arguments_are_named(arguments, words):
    with pytest.raises(InputError, match=words):
        minimize(**{"f": sphere, "dim": 3} | arguments)


@pytest.mark.parametrize(
    "arguments",
    [{"budget": 10**12}, {"dim": 10**12}, {"population": 10**9}, {"method": "bayes", "dim": 10**6}],
)
def test_limits_are_applied_before_allocating(arguments):
    with pytest.raises(LimitError):
        minimize(**{"f": sphere, "dim": 3} | arguments)
