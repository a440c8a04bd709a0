import json

import numpy as np
import pandas as pd
import pytest

from cvd_core.evaluation import curves
from cvd_core.evaluation.intervals import metric_intervals
from cvd_core.evaluation.performance import Performance, measure
from cvd_core.evaluation.subgroups import find_subgroups
from cvd_core.figures import performance as figures
from tests.evaluation.test_metrics import patients

Y, RISK = patients(2000)


@pytest.fixture(scope="module")
def performance():
    return Performance.from_json(json.loads(json.dumps(measure(Y, RISK).as_json(), allow_nan=False)))


@pytest.mark.parametrize("threshold", [0.07, 0.29, 0.58])
def test_the_stored_counts_give_the_metrics_of_the_rows_at_any_threshold(performance, threshold):
    found, expected = performance.at(threshold), metric_intervals(Y, RISK, threshold)
    for name in ("accuracy", "sensitivity", "specificity", "mcc"):
        assert found[name].value == pytest.approx(expected[name].value)
        assert found[name] == pytest.approx(expected[name], abs=0.008)


def test_true_probabilities_lie_on_the_diagonal(performance):
    groups = curves.calibration(performance)
    assert (len(groups.rows), groups.rows.sum()) == (10, 2000)
    assert groups.observed == pytest.approx(groups.predicted, abs=0.07)
    assert groups.rows @ groups.observed == pytest.approx(Y.sum())


def test_net_benefit_worked_by_hand():
    curve = curves.decision(measure(np.array([1, 1, 0, 0, 0]), np.array([0.9, 0.1, 0.3, 0.1, 0.1])))
    assert curve.by_model[20] == pytest.approx(1 / 5 - 1 / 5 * 0.25)
    assert curve.acting_on_all[20] == pytest.approx(2 / 5 - 3 / 5 * 0.25)


def test_the_figures_show_the_threshold(performance):
    called = RISK >= 0.3
    dot = figures.roc(performance, 0.3).data[-1]
    assert (dot.x[0], dot.y[0]) == pytest.approx((called[Y == 0].mean(), called[Y == 1].mean()))
    assert (
        f"<b>{(called & (Y == 0)).sum()}</b><br>false positives"
        in figures.confusion_matrix(performance, 0.3).data[0].text[1]
    )


def test_subgroups_are_measured_on_their_own_rows_and_tiny_ones_are_withheld():
    site = np.array(["tiny"] * 5 + ["A"] * 95 + ["B"] * 200)
    groups = find_subgroups(
        pd.DataFrame({"Centre": site, "AGE": np.resize([49, 50, 59, 60, *range(65, 76)], 300) * 1.0})
    )
    found = measure(Y[:300], RISK[:300], groups).subgroups
    assert list(found["Hospital"]) == ["A", "B"]
    assert found["Hospital"]["B"].estimates["brier"].value == pytest.approx(np.mean((Y - RISK)[100:300] ** 2))
    assert sum(each.n_rows for each in found["Age"].values()) == 300


def test_age_bands_fit_years_and_days():
    years = pd.Series(np.arange(40, 70))
    assert find_subgroups(years.to_frame("age"))["Age"].value_counts().to_dict() == {
        "under 50": 10,
        "50 to under 60": 10,
        "60 or over": 10,
    }
    assert find_subgroups((365 * years).to_frame("age"))["Age"].value_counts().min() >= 9
