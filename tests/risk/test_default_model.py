from copy import copy
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import check_grad
from sklearn.linear_model import LogisticRegression

from cvd_core.evaluation import metrics
from cvd_core.evaluation.crossval import out_of_fold
from cvd_core.evaluation.splits import stratified_folds
from cvd_core.records.field import Field
from cvd_core.risk.default_model import CANDIDATES, DefaultRiskModel
from cvd_core.risk.joint_fit import JointFit
from cvd_core.risk.population import log_odds
from cvd_core.risk.ramps import Ramps
from cvd_core.risk.uncertainty import weight_spread


@pytest.fixture(scope="module")
def patients(cohort):
    """Real patients and implausible mixtures of them, with a further third of the cells blank."""
    rng = np.random.default_rng(0)
    rows = pd.concat([cohort.X, cohort.X.apply(rng.permutation)], ignore_index=True)
    return rows.mask(rng.random(rows.shape) < 0.3)


def along(model, patients, name, values):
    return np.array([model.predict(patients.assign(**{name: float(value)})) for value in values])


def test_cross_validation_reaches_the_cohorts_ceiling_and_is_calibrated(cohort):
    make = lambda: DefaultRiskModel(cohort.fields)  # noqa: E731
    found = metrics.all_metrics(
        cohort.y, out_of_fold(make, cohort.X, cohort.y, stratified_folds(cohort.y))[0]
    )
    assert 0.886 <= found["auc"] < 0.90
    assert found["brier"] <= 0.135
    assert 0.9 <= found["calibration_slope"] <= 1.1


def test_the_shipped_model_is_what_training_gives(cohort, model):
    trained = DefaultRiskModel(cohort.fields).fit(cohort.X, cohort.y)
    assert trained.predict_proba(cohort.X)[:, 1] == pytest.approx(model.predict(cohort.X), abs=0.005)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("age", range(18, 111, 2)),
        ("st_depression_mm", np.arange(-5, 10, 0.4)),
        ("calcified_vessels", range(4)),
    ],
)
def test_risk_never_falls_whatever_else_is_blank(model, patients, name, values):
    risks = along(model, patients, name, values)
    assert np.diff(risks, axis=0).min() >= -1e-12
    assert (risks[-1] > risks[0]).all()


def test_chest_pain_is_ordered(model, patients):
    none, non_anginal, atypical, typical = along(model, patients, "chest_pain", range(4))
    assert (none == non_anginal).all() and (non_anginal < atypical).all() and (atypical < typical).all()


def test_a_blank_is_the_average_over_its_plausible_values(model, patients):
    for row, risk in zip(patients.to_numpy()[::40], model.predict(patients)[::40], strict=True):
        for field in np.flatnonzero(np.isnan(row)):
            values, chances = model.estimator.plausible_values(row, field, risk)
            filled = np.where(np.arange(len(row)) == field, values[:, None], row)
            assert chances.min() > 0 and chances.sum() == pytest.approx(1)
            assert chances @ model.estimator.predict_proba(filled)[:, 1] == pytest.approx(risk, abs=1e-9)


def test_a_blank_lies_between_the_extremes(cohort, model, patients):
    for name in cohort.X:
        low, blank, high = along(model, patients, name, [cohort.X[name].min(), np.nan, cohort.X[name].max()])
        assert ((blank - low) * (high - blank) > 0).all(), name


def test_nothing_is_gained_from_the_real_pattern_of_blanks(cohort):
    """Shuffle each column's values among its filled cells, so that only the blanks say anything."""
    rng, noise = np.random.default_rng(0), cohort.X.to_numpy(copy=True)
    for column in noise.T:
        column[~np.isnan(column)] = rng.permutation(column[~np.isnan(column)])
    splits = stratified_folds(cohort.y, 3)
    ours = out_of_fold(lambda: DefaultRiskModel(cohort.fields), noise, cohort.y, splits)[0]
    from_blanks = out_of_fold(LogisticRegression, np.isnan(noise), cohort.y, splits)[0]
    assert metrics.auc(cohort.y, from_blanks) > 0.72
    assert metrics.auc(cohort.y, ours) == pytest.approx(0.5, abs=0.05)


def test_a_row_does_not_depend_on_the_others(model, patients):
    together = np.array(model.estimator.estimates(patients))
    assert np.array(model.estimator.estimates(patients[::-1]))[:, ::-1] == pytest.approx(together, abs=1e-6)
    assert np.array(model.estimator.estimates(patients[7:8]))[:, 0] == pytest.approx(together[:, 7], abs=1e-6)


def test_with_nothing_known_the_estimate_is_the_prevalence_and_its_binomial_interval(cohort, model):
    estimate = model.estimator.estimates(np.full((1, 13), np.nan))
    assert estimate.probability[0] == pytest.approx(508 / 918, abs=0.001)
    assert (estimate.low[0], estimate.high[0]) == pytest.approx((0.521, 0.585), abs=0.004)


def test_the_interval_is_near_the_delta_methods(cohort, model):
    estimator, rows, joint = model.estimator, cohort.X[::30], model.estimator.joint_
    fit = JointFit(cohort.X.to_numpy().T, cohort.y, joint.ramps, CANDIDATES[estimator.candidate_], True)
    moved, here, changes = copy(estimator), log_odds(model.predict(rows)), []
    for direction in weight_spread(fit, joint):
        moved.joint_ = replace(joint, weights=joint.weights + 1e-4 * direction.reshape(joint.weights.shape))
        changes.append((log_odds(moved.predict_proba(rows)[:, 1]) - here) / 1e-4)
    half_width = log_odds(estimator.estimates(rows).high) - here
    assert half_width == pytest.approx(1.96 * np.linalg.norm(changes, axis=0), rel=0.12)


def test_the_gradient_is_the_losss(cohort):
    columns = cohort.X.to_numpy().T[:5, ::5]
    fit = JointFit(
        columns, cohort.y[::5], Ramps.fit(columns, [1] * 5), CANDIDATES["curves, two factors"], True
    )
    weights = np.random.default_rng(0).normal(0, 0.3, np.prod(fit.shape))
    assert check_grad(lambda w: fit.loss(w)[0], lambda w: fit.loss(w)[1], weights) < 1e-5


def test_any_cohort_with_bends_unordered_levels_and_useless_columns():
    rng = np.random.default_rng(0)
    age, ward = rng.normal(size=1500), rng.integers(0, 8, 1500)
    truth = 1 / (1 + np.exp(0.8 - 1.2 * abs(age) + 1.5 * (ward % 2)))
    fields = (Field("age", "Age"), Field("ward", "Ward", levels=tuple("abcdefgh"), ordered=False))
    fields += (Field("constant", "Constant"), Field("empty", "Empty"))
    X = np.column_stack([age, ward, np.ones(1500), np.full(1500, np.nan)])
    trained = DefaultRiskModel(fields).fit(X, rng.random(1500) < truth)
    assert abs(trained.predict_proba(X)[:, 1] - truth).mean() < 0.05
    levels, _ = trained.plausible_values(np.array([0, np.nan, 1, np.nan]), 1, 0.3)
    assert set(levels[:4]) == {1, 3, 5, 7}
