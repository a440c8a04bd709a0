import numpy as np
import pytest
from pytest import approx

from cvd_core.lab.bands import band
from cvd_core.lab.ranking import holm, rank
from cvd_core.lab.results import Curve
from cvd_core.lab.verdict import sentence

TITLES = {"a": "Adam", "b": "particle swarm", "c": "GWO", "random": "random search"}
SEEDS = np.arange(1.0, 11)
ZIGZAG = (-1) ** SEEDS * SEEDS / 100


def test_holms_correction_by_hand():
    assert holm(np.array([0.04, 0.01, 0.03, 0.6])) == approx([0.09, 0.04, 0.09, 0.6])
    assert holm(np.array([0.7, 0.6])).tolist() == [1, 1]


def test_ranks_and_tests_by_hand():
    ranking = rank({"c": 3 * SEEDS, "a": SEEDS, "b": 2 * SEEDS})
    assert list(ranking.mean_ranks.items()) == [("a", 1), ("b", 2), ("c", 3)]
    assert ranking.friedman_p == approx(np.exp(-10))
    assert ranking.pairs[0] == ("a", "b", 10, 0, approx(2 / 1024), approx(6 / 1024), True)
    assert ranking.seeds_needed == 7


def test_one_lost_seed_has_the_tabled_p():
    (pair,) = rank({"a": np.zeros(10), "b": np.r_[-3, 1, 2, 4:11]}).pairs
    assert (pair.wins, pair.losses, pair.p) == (9, 1, approx(10 / 1024))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("losses", "words"),
    [
        (
            {"a": SEEDS, "b": 2 * SEEDS, "random": 3 * SEEDS},
            "Adam ranks first and beats all the others. Every one beats random search.",
        ),
        (
            {"b": SEEDS, "a": SEEDS + ZIGZAG + 0.03, "c": 3 * SEEDS + ZIGZAG, "random": 3 * SEEDS},
            "Particle swarm ranks first and beats GWO and random search, but cannot be told from Adam. "
            "Random search cannot be told from GWO.",
        ),
        (
            {"a": SEEDS, "random": 2 * SEEDS, "c": 3 * SEEDS},
            "Adam ranks first and beats all the others. Random search beats GWO.",
        ),
        ({"a": 2 * SEEDS, "random": SEEDS}, "Random search ranks first and beats Adam."),
        (
            {"a": SEEDS, "c": SEEDS, "random": SEEDS},
            "Adam, GWO and random search rank first, but no two optimizers can be told apart over 10 seeds.",
        ),
        (
            {"a": SEEDS[:5], "random": 2 * SEEDS[:5]},
            "Adam ranks first, but 5 seeds are too few to show a difference; that takes at least 6.",
        ),
    ],
)
def test_the_sentence_says_what_differs_and_what_does_not(losses, words):
    assert sentence(rank(losses), TITLES) == words


def test_a_band_is_the_quartiles_of_step_curves():
    curves = [
        Curve([10, 20], [0.1, 0.2], [4, 2]),
        Curve([5, 20], [0.1, 0.4], [8, 0]),
        Curve([10, 15, 20], [0.05, 0.3, 0.9], [6, 1, 1]),
    ]
    by_evaluations, by_time = band(curves, "evaluations"), band(curves, "seconds")
    assert [part.tolist() for part in by_evaluations] == [[10, 15, 20], [5, 2.5, 0.5], [6, 4, 1], [7, 6, 1.5]]
    assert (by_time.x[0], by_time.x[-1], by_time.median[0], by_time.median[-1]) == (0.1, 0.4, 6, 1)
