import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

from cvd_core.errors import InputError
from cvd_core.evaluation import splits
from cvd_core.evaluation.crossval import out_of_fold

Y = np.array([1] * 20 + [0] * 80)


def test_every_repeat_tests_each_row_once_with_the_classes_in_proportion():
    made = splits.stratified_folds(Y, folds=5, repeats=2)
    assert [Y[test].sum() for _, test in made] == [4] * 10
    assert sorted(np.concatenate([test for _, test in made[5:]])) == list(range(100))
    assert not any(set(train) & set(test) for train, test in made)
    assert set(made[0][1]) != set(made[5][1])


def test_no_patient_is_on_both_sides():
    patients = np.arange(100) // 2
    for train, test in splits.stratified_folds(Y, repeats=2, patients=patients):
        assert not set(patients[train]) & set(patients[test])


def test_a_holdout_keeps_the_prevalence():
    train, test = splits.holdout(Y, 0.3)
    assert (len(test), Y[test].sum(), len(set(train) | set(test))) == (30, 6, 100)


def test_too_few_events_for_the_folds_is_refused():
    with pytest.raises(InputError, match="rarest has 3"):
        splits.stratified_folds(Y[17:])


def test_out_of_fold_probabilities_land_on_their_rows():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 2)) + Y[:, None], index=range(500, 600))
    made = splits.stratified_folds(Y, folds=4, repeats=2)
    found = out_of_fold(LogisticRegression, X, Y, made)
    expected = cross_val_predict(LogisticRegression(), X, Y, cv=made[4:], method="predict_proba")[:, 1]
    assert found.shape == (2, 100)
    assert found[1] == pytest.approx(expected)
