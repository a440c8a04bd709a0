"""One contract for every system, then what is particular to each."""

import pickle
from functools import cache

import numpy as np
import pytest
from sklearn.base import clone, is_classifier
from sklearn.ensemble import AdaBoostClassifier, GradientBoostingClassifier, RandomForestClassifier
from sklearn.exceptions import NotFittedError
from sklearn.tree import DecisionTreeClassifier

from cvd_core.errors import InputError
from cvd_core.evaluation.metrics import auc
from cvd_core.systems.networks.training import loss_on
from cvd_core.systems.registry import SYSTEMS, make_system
from cvd_core.systems.storable import pack
from cvd_core.systems.trained import fit_model, load_model, save_model
from tests.systems.cohorts import BRIEF, FIELDS, cohort

NAMES = [name for name, entry in SYSTEMS.items() if entry.kind != "default"]
X, Y = cohort()
NEW_X, NEW_Y = cohort(seed=1)


@cache
def trained(name):
    return fit_model(name, FIELDS, X, Y, outcome="ill", name="mine", **BRIEF.get(name, {}))


def fitted(name, X=X, y=Y, **options):
    return make_system(name, FIELDS, **BRIEF.get(name, {}) | options).fit(X, y)


@pytest.mark.parametrize("name", NAMES)
class TestEverySystem:
    def test_learns_despite_blank_and_constant_columns(self, name):
        probabilities = trained(name).estimator.predict_proba(NEW_X)
        np.testing.assert_allclose(probabilities.sum(axis=1), 1)
        assert auc(NEW_Y, probabilities[:, 1]) > 0.82

    def test_a_clone_repeats_the_fit_with_any_labels(self, name):
        system = clone(trained(name).estimator)
        assert is_classifier(system)
        with pytest.raises(NotFittedError):
            system.predict(X)
        system.fit(X.to_numpy(), np.array(["no", "yes"])[Y])
        expected = trained(name).predict(NEW_X)
        assert np.array_equal(system.predict_proba(NEW_X[NEW_X.columns[::-1]])[:, 1], expected)
        assert np.array_equal(system.predict(NEW_X) == "yes", expected > 0.5)

    def test_survives_a_file_and_a_worker_process(self, name):
        save_model(trained(name))
        for copy in (load_model("mine"), pickle.loads(pickle.dumps(trained(name)))):
            assert np.array_equal(copy.predict(NEW_X), trained(name).predict(NEW_X))
            assert (copy.fields, copy.version, copy.system) == (FIELDS, trained(name).version, name)

    def test_holds_rows_only_if_it_says_so(self, name):
        arrays, estimator = {}, trained(name).estimator
        pack(estimator, arrays)
        stored = np.concatenate([array.ravel().astype(np.float32) for array in arrays.values()])
        own_values = [X["signal"].to_numpy(np.float32), estimator.encoder_(X.to_numpy())[:, 0]]
        assert (max(np.isin(values, stored).sum() for values in own_values) > 5) == trained(name).holds_rows

    def test_answers_for_no_rows_blank_rows_and_wild_values(self, name):
        assert trained(name).predict(X[:0]).shape == (0,)
        odd = trained(name).estimator.predict_proba(np.array([[np.nan] * 5, [1e300] * 5]))
        assert ((odd >= 0) & (odd <= 1)).all()


@pytest.mark.parametrize(
    ("name", "stages"),
    [
        ("pcso-xai", {"SMOTE", "Information gain", "Tuning", "Weight search"}),
        ("da-resbigru", {"Outliers", "Forward selection", "Tuning"}),
        ("efoa-pcnn", {"Chord distance"}),
        ("aco-dlenn", {"Ant colony", "Tuning"}),
        ("gwo-ann", {"Moments"}),
    ],
)
def test_both_efforts_run_every_stage(name, stages):
    for system in (trained(name).estimator, fitted(name, effort="paper")):
        assert set(system.stage_seconds_) == stages | {"Filling and scaling", "Training"}
        assert system.history_["train_loss"][-1] < system.history_["train_loss"][0]
        assert "signal" in getattr(system, "selected_", ["signal"])


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("pcso-xai", {"trainer": "rmsprop", "optimizer": "pcso-gwo", "oversample": False}),
        ("pcso-xai", {"trainer": "pcso", "weight_budget": 1200}),
        ("efoa-pcnn", {"trainer": "adam", "selection": "first", "n_features": 3}),
        ("efoa-pcnn", {"warm_start": True, "budget": 90, "trainer_options": {"weight": 1.0}}),
        ("aco-dlenn", {"loss": "cross-entropy", "tuner": None}),
        ("da-resbigru", {"head_budget": 120, "outliers": "none", "tuner_options": {"reading": "printed"}}),
    ],
)
def test_the_named_options_learn_too(name, options):
    assert auc(NEW_Y, fitted(name, **options).predict_proba(NEW_X)[:, 1]) > 0.8


def test_unordered_levels_are_not_treated_as_ordered():
    risks = trained("logistic").estimator.predict_proba(np.array([[0, 100, site, 0, 7] for site in range(3)]))
    assert risks[1, 1] > max(risks[0, 1], risks[2, 1]) + 0.3


def test_smote_does_not_inflate_a_rare_outcomes_probability():
    rare = cohort(800, shift=-6)
    restored, balanced = (
        fitted("pcso-xai", *rare, restore_prevalence=choice).predict_proba(rare[0])[:, 1].mean()
        for choice in (True, False)
    )
    assert restored == pytest.approx(rare[1].mean(), abs=0.03)
    assert balanced > 2 * rare[1].mean()


def test_pcso_xai_tells_several_classes_apart():
    grades = np.digitize(X["signal"], [-0.5, 0.5])
    system = fitted("pcso-xai", X, grades, epochs=20)
    assert np.mean(system.predict(NEW_X) == np.digitize(NEW_X["signal"], [-0.5, 0.5])) > 0.85


def test_dlenn_reports_every_400_epochs_up_to_2400():
    system = make_system("aco-dlenn", FIELDS, "paper", tuner=None, select_features=False).fit(X[:60], Y[:60])
    assert system.history_["epoch"] == [400, 800, 1200, 1600, 2000, 2400]


def test_gwo_ann_has_78_weights():
    assert len(fitted("gwo-ann", inputs="moments", budget=60).network_.weights) == 78


def test_attention_is_shared_among_the_selected_fields():
    system = trained("da-resbigru").estimator
    attention = system.attention(NEW_X[5:9])
    assert (list(attention.index), list(attention.columns)) == ([5, 6, 7, 8], system.selected_)
    np.testing.assert_allclose(attention.sum(axis=1), 1, atol=1e-5)


def test_outliers_stay_when_they_are_the_disease():
    y = np.arange(len(X)) < 12
    marked = X.assign(signal=X["signal"] + 50 * y)
    assert fitted("da-resbigru", marked, y, tuner=None, epochs=1).n_outliers_ == 0
    assert fitted("da-resbigru", marked, Y, tuner=None, epochs=1).n_outliers_ >= 8


def test_searching_the_head_lowers_the_whole_networks_loss():
    system = fitted("da-resbigru", tuner=None, epochs=1, learning_rate=1e-4)
    rows = system._encoded(X, Y)
    before, system.head_budget = loss_on(system.network_, rows), 200
    assert system._refine_head(rows, rows)
    assert loss_on(system.network_, rows) < before


def test_stored_trees_answer_as_scikit_learns_do():
    inputs, new = (trained("forest").estimator.encoder_(table.to_numpy()) for table in (X, NEW_X))
    forest = RandomForestClassifier(max_depth=12, min_samples_leaf=5, random_state=0)
    boosting = GradientBoostingClassifier(
        learning_rate=0.05, subsample=0.7, min_samples_leaf=5, random_state=0
    )
    for name, original in (("forest", forest), ("boosting", boosting)):
        expected = original.fit(inputs, Y).predict_proba(new)[:, 1]
        np.testing.assert_allclose(trained(name).predict(NEW_X), expected, atol=1e-5)
    adaboost = AdaBoostClassifier(DecisionTreeClassifier(max_depth=1, min_samples_leaf=5), random_state=0)
    assert np.array_equal(trained("adaboost").estimator.predict(NEW_X), adaboost.fit(inputs, Y).predict(new))


def test_a_large_cohorts_svm_keeps_a_fixed_number_of_rows():
    system = fitted("svm", *cohort(3_100))
    assert len(system.support_) == 200
    assert auc(NEW_Y, system.predict_proba(NEW_X)[:, 1]) > 0.9


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: make_system("resnet", FIELDS), "no system 'resnet'"),
        (lambda: make_system("mlp", FIELDS, "huge"), "no effort 'huge'"),
        (lambda: make_system("mlp", FIELDS, depth=3), "no option of mlp 'depth'"),
        (lambda: fitted("mlp", X, np.ones(len(X))), "at least two outcomes"),
        (lambda: fitted("svm", X, np.arange(len(X)) % 3), "exactly two outcomes"),
        (lambda: fitted("mlp", X, np.where(Y, np.nan, 0)), "none may be blank"),
        (lambda: fitted("mlp", X.drop(columns="site")), "lacks the model's columns site"),
        (lambda: fitted("mlp", X.assign(noise=np.inf)), "infinite value"),
        (lambda: fitted("pcso-xai", dropout=1.0), "dropout"),
        (lambda: fitted("da-resbigru", width=10), "multiple of 4"),
    ],
)
def test_refusals(attempt, message):
    with pytest.raises(InputError, match=message):
        attempt()
