import pandas as pd
from playwright.sync_api import expect

from cvd_core.paths import asset
from cvd_core.training.shipped import shipped_validation
from tests.browser import driver
from tests.browser.training import metric, pick, upload


def test_a_models_held_out_figures_follow_the_threshold_and_an_upload_of_its_patients_is_called_out(page):
    performance = shipped_validation("gwo-ann").performance
    driver.go_to(page, "Models")
    pick(page, "Model", "GWO-ANN")
    expect(metric(page, "AUC")).to_have_text(f"{performance.estimates['auc'].value:.3f}")
    for title in ("ROC curve", "Precision and recall", "Calibration", "Decision curve"):
        expect(page.locator(".gtitle").filter(has_text=title)).to_be_in_viewport()

    page.get_by_role("tab", name="Confusion matrix").click()
    page.get_by_role("slider").press("Home")
    expect(metric(page, "Specificity")).to_have_text(f"{performance.at(0.01)['specificity'].value:.1%}")
    expect(page.get_by_text("Predicted 1% or more")).to_be_visible()
    page.get_by_role("tab", name="By sex, age and hospital").click()
    expect(page.locator(".ytick").filter(has_text="Hospital: Cleveland")).to_be_visible()
    page.get_by_role("tab", name="Model card").click()
    expect(page.get_by_text("Stages: Filling and scaling; Moments; Training.")).to_be_attached()

    page.get_by_role("radio", name="Uploaded cohort").click()
    upload(page, pd.read_csv(asset("cohort", "uci_heart_disease.csv")).head(120))
    expect(page.get_by_text("so the figures are no validation")).to_be_visible()
    expect(page.get_by_text("Scored: 120 rows")).to_be_visible()
