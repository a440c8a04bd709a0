import numpy as np
import pandas as pd
import pytest

from cvd_core.optimizers.space import Linear
from cvd_core.records.field import Field
from cvd_core.systems.balancing import blend, class_weights, repeat_to_parity, smote
from cvd_core.systems.encoding import Encoder
from cvd_core.systems.gwo_ann import moments
from cvd_core.systems.outliers import inliers, iqr_bounds
from cvd_core.systems.rows import Rows
from cvd_core.systems.tuning import Tuner

NAN = np.nan


def test_encoder_fills_one_hots_and_scales_by_the_training_rows():
    fields = Field("a", "A"), Field("b", "B", levels=tuple("wxyz"), ordered=False), Field("c", "C")
    encoder = Encoder.fit(np.array([[0, 0, 5], [1, 2, 5], [4, 2, 5], [NAN, 1, 5]]), fields, "min-max")
    new = np.array([[NAN, NAN, 9], [2, 3, 5]])
    np.testing.assert_allclose(encoder(new), [[0.25, 0, 0, 1, 0], [0.5, 0, 0, 0, 0]])
    np.testing.assert_allclose(encoder.keep([0, 3])(new), [[0.25, 1], [0.5, 0]])


def test_an_impossible_pressure_does_not_flatten_the_others():
    pressures = np.array([[110.0], [120], [130], [140], [16_020]])
    scaled = Encoder.fit(pressures, [Field("bp", "BP")], "min-max")(pressures)
    np.testing.assert_allclose(scaled.ravel(), np.array([0, 10, 20, 30, 130]) / 130, atol=1e-6)


def test_iqr_bounds_and_what_they_drop():
    assert iqr_bounds(np.array([1, 2, 3, 4, 100, NAN])) == (-1, 7)
    X = np.array([[1, 0], [2, 0], [3, 1], [4, 0], [100, 0], [NAN, 0]])
    assert inliers(X).tolist() == [True, True, False, True, False, True]
    assert inliers(X, spare_flat_columns=True).tolist() == [True, True, True, True, False, True]


def test_iqr_on_all_columns_leaves_the_papers_769_rows(data):
    (path,) = (data / "tables" / "copies").glob("kaggle1025*")
    assert inliers(pd.read_csv(path).to_numpy(float)).sum() == 769


def test_smote_blends_numbers_and_copies_categories():
    blended = blend(np.array([[1.0, 0]]), np.array([[3.0, 1]]), np.array([0.25]), np.array([False, True]))
    assert blended.tolist() == [[1.5, 0]]


def test_smote_reaches_parity_between_near_neighbours_of_the_same_class():
    rng = np.random.default_rng(0)
    numbers = np.concatenate([rng.uniform(40, 60, 60), rng.uniform(0, 1, 6), rng.uniform(100, 101, 6), [-50]])
    rows = Rows(np.column_stack([numbers, np.arange(73) % 2]), np.repeat([0, 1, 2], [60, 12, 1]))
    X, y = smote(rows, np.array([False, True]), rng)
    assert np.bincount(y).tolist() == [60, 60, 60]
    assert np.array_equal(X[:73], rows.X)
    assert set(X[y == 1, 0].astype(int)) == {0, 100}
    assert len(set(X[y == 1, 0])) == 60
    assert set(X[:, 1]) == {0, 1}


def test_class_weights_and_repetition():
    y = np.array([0, 0, 0, 1])
    np.testing.assert_allclose(class_weights(y), [4 / 6, 2])
    assert repeat_to_parity(Rows(np.arange(4)[:, None], y)).X.ravel().tolist() == [0, 1, 2, 3, 3, 3]


@pytest.mark.parametrize("row", [(1, 2, 3, 4, 10), (10, 3, 1, 4, 2)])
def test_moments(row):
    np.testing.assert_allclose(moments(np.array([row])), [[4, 10, 3.162278, 1.138420, -0.212]], atol=1e-6)


def test_moments_of_equal_values():
    np.testing.assert_allclose(moments(np.full((1, 3), 0.1)), [[0.1, 0, 0, 0, 0]], atol=1e-12)


def test_a_sample_grows_to_hold_a_rare_class():
    rows = Rows(np.zeros((20_000, 1)), np.repeat([0, 1], [19_600, 400]))
    assert np.bincount(rows.sample(1_000, 0).y).tolist() == [4_900, 100]


def test_tuning_spends_its_budget_and_leaves_given_settings_alone():
    trials = []

    def fitness(settings):
        trials.append(settings)
        return (settings["a"] - 8) ** 2

    space, usual = {"a": Linear(0, 10), "b": Linear(0, 1)}, {"a": 0, "b": 0, "c": 3}
    chosen = Tuner("ber", 40, 0).choose(fitness, space, usual, {"a": None, "b": 5})
    assert len(trials) == 40
    assert chosen == {"a": pytest.approx(8, abs=0.5), "b": 5, "c": 3}
    assert Tuner(None, 40, 0).choose(fitness, space, usual, {"b": 5}) == {"a": 0, "b": 5, "c": 3}
