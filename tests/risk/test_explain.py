import numpy as np
import pandas as pd
import pytest
import shap

from cvd_core.figures import explanations
from cvd_core.records.field import Field
from cvd_core.risk.explain import explain, shapley_values
from cvd_core.risk.options import RiskOptions
from cvd_core.risk.population import Population, population_for
from cvd_core.risk.reasons import Reason, driving_sentence, percent
from cvd_core.systems.trained import fit_model


def test_the_default_models_values_are_exact(cohort, model):
    population, rows = population_for(model, RiskOptions(prevalence=0.15)), cohort.X.iloc[[0, 400, 700]]
    peer = shap.KernelExplainer(
        lambda X: population.adjust(model.estimator.predict_proba(X)[:, 1]), np.full((1, 13), np.nan)
    )
    every_coalition = peer.shap_values(rows.to_numpy(), nsamples=2**13, l1_reg=False, silent=True)
    found = explain(model, rows, population)
    assert found.values == pytest.approx(every_coalition, abs=1e-9)
    assert found.base == pytest.approx(0.15, abs=0.001)


def test_values_add_up_and_a_blanks_is_zero(cohort, model):
    population = Population("a site", -1.0, 0.8)
    found = explain(model, cohort.X, population)
    assert found.probabilities == pytest.approx(population.adjust(model.predict(cohort.X)), abs=1e-9)
    assert (found.values[cohort.X.isna()] == 0).all()


def test_another_model_adds_up_alike_alone_and_in_a_batch(cohort):
    other = fit_model("tree", cohort.fields, cohort.X, cohort.y, outcome="disease")
    population, rows = Population("a clinic", -2.0), cohort.X[::20]
    found = explain(other, rows, population)
    assert found.probabilities == pytest.approx(population.adjust(other.predict(rows)), abs=1e-6)
    assert explain(other, rows[5:6], population).values[0] == pytest.approx(found.values[5], abs=1e-6)


def test_a_wide_cohort_is_sampled_and_still_adds_up():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(200, 18))).add_prefix("x").mask(rng.random((200, 18)) < 0.05)
    y = X["x3"].fillna(0) + rng.normal(0, 0.5, 200) > 0
    wide = fit_model("default", [Field(name, name) for name in X], X, y, outcome="event")
    found = explain(wide, X[:20])
    assert found.probabilities == pytest.approx(wide.predict(X[:20]), abs=1e-9)
    assert (found.values[X[:20].isna()] == 0).all()
    assert explanations.by_importance(found)[0] == 3


def test_a_linear_function_gets_its_known_values_and_the_global_generator_is_left_alone():
    rng = np.random.default_rng(0)
    weights, rows, background = rng.normal(size=12), rng.normal(size=(2, 12)), rng.normal(size=(5, 12))
    before = np.random.get_state()[1].copy()  # noqa: NPY002
    base, values = shapley_values(lambda X: X @ weights, rows, background)
    assert base == pytest.approx(background.mean(axis=0) @ weights)
    assert values == pytest.approx((rows - background.mean(axis=0)) * weights)
    assert (np.random.get_state()[1] == before).all()  # noqa: NPY002


def test_points_carry_their_rows(cohort, model):
    found = explain(model, cohort.X)
    (trace,) = explanations.dependence(found, "cholesterol_mg_dl").data
    rows = [details[0] for details in trace.customdata]
    assert list(trace.x) == list(cohort.X["cholesterol_mg_dl"].iloc[rows])
    assert len(rows) == cohort.X["cholesterol_mg_dl"].count()
    top = explanations.beeswarm(found).data[0]
    assert top.x == pytest.approx(100 * found.values[[details[0] for details in top.customdata], 2])


def test_the_waterfall_gathers_the_rest_and_keeps_names_as_text():
    reasons = [Reason("<b>Ward</b>", "a", 0.2), Reason("B", "b", -0.05), Reason("C", "c", 0.01)]
    figure = explanations.waterfall(0.3, reasons, most=2)
    assert figure.layout.yaxis.ticktext[1:3] == ("&lt;b&gt;Ward&lt;/b&gt;: a", "2 other findings")
    assert figure.data[0].text == ("30%", "+20.0", "−4.0", "46%")


def test_words():
    assert list(map(percent, (0.0001, 0.042, 0.0999, 0.87, 0.999))) == ["<0.1%", "4.2%", "10%", "87%", ">99%"]
    reasons = [Reason("Sex", "female", -0.2), Reason("ST slope", "flat", 0.05), Reason("Age", "50", 0.001)]
    assert driving_sentence(0.55, reasons) == (
        "From a starting point of 55%, the estimate is lowered most by sex (female), "
        "and raised most by ST slope (flat)."
    )
