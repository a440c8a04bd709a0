import numpy as np
import pytest
from pytest import approx
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.preprocessing import scale

from cvd_core.evaluation.splits import stratified_folds
from cvd_core.systems.selectors import ant_colony, chord, forward, information_gain
from cvd_core.systems.selectors.subset_accuracy import SubsetAccuracy


def two_needed(rows=400, threshold=0.0):
    """Columns 2 and 7 decide the outcome; the other eight are noise."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, 10))
    return X, (X[:, 2] - X[:, 7] + 0.3 * rng.normal(size=rows) > threshold).astype(int)


def test_information_gain_by_hand():
    X, y = np.array([[0, 0, 1, 1], [0, 1, 0, 1], [0, 0, 0, 1], [7, 7, 7, 7]]).T, np.array([0, 0, 1, 1])
    assert information_gain.gains_bits(X, y) == approx([1, 0, 0.311278, 0], abs=1e-6)
    assert information_gain.select(X, y).tolist() == [0, 2]
    assert information_gain.select(X, y, threshold_bits=2).tolist() == [0, 2]


def test_numbers_go_into_five_bins():
    values = np.arange(100.0)
    assert information_gain.gains_bits(values[:, None], np.arange(100) // 10) == approx([np.log2(5)])


def test_a_column_that_is_mostly_one_value_keeps_its_information():
    column = np.r_[np.arange(10.0), np.full(90, 50.0)]
    assert information_gain.gains_bits(column[:, None], (column < 50).astype(int)) == approx(
        [0.468996], abs=1e-6
    )


def test_chord_distance_by_hand():
    X = np.array([[3, 0], [0, 1], [1, 1], [0, 0]]).T
    assert chord.distances(X, np.array([1, 0])) == approx([0, 1.414214, 0.765367, 1.414214], abs=1e-6)
    assert chord.select(X, np.array([1, 0]), keep=2).tolist() == [0, 2]


def test_subset_accuracy_is_that_of_scikit_learn():
    X, y = two_needed()
    masks = np.random.default_rng(1).random((8, 10)) < 0.5
    folds = stratified_folds(y, 3, seed=4)
    expected = [
        (cross_val_predict(LogisticRegression(tol=1e-8), scale(X[:, m]), y, cv=folds) == y).mean()
        for m in masks
    ]
    assert SubsetAccuracy(X, y, 3, seed=4)(masks) == approx(expected)


@pytest.mark.parametrize("selector", [forward, ant_colony])
def test_two_needed_features_are_found_among_eight_of_noise(selector):
    chosen = selector.select(*two_needed())
    assert {2, 7} <= set(chosen)
    assert len(chosen) <= 4


@pytest.mark.parametrize("selector", [forward, ant_colony])
def test_they_are_found_for_a_rare_outcome_and_for_three_classes(selector):
    X, rare = two_needed(1500, threshold=2.6)
    assert rare.mean() < 0.05
    assert selector.select(X, rare, at_most=2).tolist() == [2, 7]
    assert selector.select(X, np.where(X[:, 2] > 0.5, 2, X[:, 7] > 0), at_most=2).tolist() == [2, 7]


def test_forward_selection_takes_three_even_if_one_is_enough():
    X, _ = two_needed()
    X[:, 4] = X[:, 4] > 0
    assert len(forward.select(X, X[:, 4].astype(int))) == 3


@pytest.mark.parametrize(("at_least", "size"), [(6, 6), (50, 10)])
def test_no_ant_stops_early(at_least, size):
    assert len(ant_colony.select(*two_needed(), iterations=3, at_least=at_least)) == size


def test_ant_steps_by_hand():
    odds = ant_colony.move_probabilities(
        np.array([1, 2, 1, 9]), np.array([0.5, 0.5, 1, 9]), np.arange(4) == 3
    )
    assert odds == approx([0.2, 0.4, 0.4, 0])
    pheromone = ant_colony.deposit(np.ones((5, 5)), [[0, 2, 1, 4]], np.array([0.8]))
    expected = np.full((5, 5), 0.8)
    expected[[0, 2, 1, 2, 1, 4], [2, 1, 4, 0, 2, 1]] = 0.84
    assert pheromone == approx(expected)


def test_the_colony_scores_the_pairs_once_and_ants_stop_when_good_enough():
    asked = []

    def goodness(masks):
        asked.extend(masks.copy())
        return np.where(masks[:, 0], 0.9, 0.5)

    colony = ant_colony.Colony(goodness, 6, np.random.default_rng(0))
    assert len(asked) == 6 * 5 / 2 + 1
    masks, values = colony.iterate()
    assert values.tolist() == [0.9] * 6
    assert len(asked) == 16 + (masks.sum(axis=1) - 1).sum()
    assert masks.sum(axis=1).min() == 2
