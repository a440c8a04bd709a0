import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as reference
from sklearn.linear_model import LogisticRegression

from cvd_core.evaluation import intervals, metrics


def patients(n, seed=0):
    rng = np.random.default_rng(seed)
    risk = rng.uniform(0.02, 0.98, n).round(2)
    return (rng.random(n) < risk).astype(int), risk


def test_a_confusion_table_worked_by_hand():
    y = [1] * 8 + [0] * 3 + [1] * 2 + [0] * 7
    found = metrics.all_metrics(y, [0.5] * 11 + [0.49] * 9)
    expected = {
        "accuracy": 15 / 20,
        "sensitivity": 8 / 10,
        "specificity": 7 / 10,
        "precision": 8 / 11,
        "npv": 7 / 9,
        "fpr": 3 / 10,
        "fnr": 2 / 10,
        "f1": 16 / 21,
        "g_measure": (0.8 * 8 / 11) ** 0.5,
        "mcc": 50 / (11 * 10 * 10 * 9) ** 0.5,
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected)
    assert list(found) == list(metrics.LABELS)


def test_weighted_metrics_agree_with_scikit_learn_on_tied_scores():
    y, risk = patients(300)
    weights = np.random.default_rng(1).poisson(1, (2, 300)).astype(float)
    found = metrics.probability_metrics(y, risk, weights)
    for row, w in enumerate(weights):
        line = LogisticRegression(C=np.inf, tol=1e-10).fit(np.log(risk / (1 - risk))[:, None], y, w)
        assert found["auc"][row] == pytest.approx(reference.roc_auc_score(y, risk, sample_weight=w))
        assert found["log_loss"][row] == pytest.approx(reference.log_loss(y, risk, sample_weight=w))
        assert found["brier"][row] == pytest.approx(reference.brier_score_loss(y, risk, sample_weight=w))
        assert found["mae"][row] == pytest.approx(reference.mean_absolute_error(y, risk, sample_weight=w))
        assert found["calibration_slope"][row] == pytest.approx(line.coef_[0, 0], abs=1e-5)


@given(st.integers(0, 1000), st.floats(0.2, 0.8))
def test_the_two_invariants_that_several_papers_break(seed, threshold):
    found = metrics.all_metrics(*patients(80, seed), threshold)
    for middle, ends in (("f1", ("precision", "sensitivity")), ("accuracy", ("sensitivity", "specificity"))):
        low, high = sorted(found[end] for end in ends)
        assert low - 1e-12 <= found[middle] <= high + 1e-12


def test_what_one_class_cannot_define_is_nan():
    found = intervals.metric_intervals([1, 1, 1], [0.2, 0.7, 0.9])
    assert all(np.isnan(found[name].value) for name in ("auc", "specificity", "calibration_slope"))
    assert f"{found['auc']:.2f}" == "not defined"
    assert found["sensitivity"].value == pytest.approx(2 / 3)


def test_dice_and_iou():
    a, b = np.array([1, 1, 1, 0], bool), np.array([0, 1, 1, 1], bool)
    assert (metrics.dice(a, b), metrics.iou(a, b)) == pytest.approx((2 / 3, 1 / 2))
    assert metrics.dice(a & ~a, b & ~b) == 1


def test_wilsons_interval_matches_scipy():
    from scipy.stats import binomtest

    for successes in (0, 23, 25):
        expected = binomtest(successes, 25).proportion_ci(method="wilson")
        assert intervals.proportion(successes, 25)[1:] == pytest.approx(tuple(expected), abs=1e-6)


def test_the_bootstrap_of_accuracy_matches_the_binomial_interval():
    y, risk = patients(900)
    found = intervals.metric_intervals(y, risk)["accuracy"]
    assert found == pytest.approx(intervals.proportion(round(found.value * 900), 900), abs=0.005)


def test_repeats_and_repeated_rows_of_a_patient_do_not_narrow_the_interval():
    y, risk = patients(200)
    once = intervals.metric_intervals(y, risk)["auc"]
    assert intervals.metric_intervals(y, [risk, risk])["auc"] == pytest.approx(once)
    doubled = intervals.metric_intervals(np.tile(y, 2), np.tile(risk, 2), patients=np.tile(np.arange(200), 2))
    assert doubled["auc"] == pytest.approx(once, abs=0.005)
