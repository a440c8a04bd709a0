import numpy as np
from playwright.sync_api import expect

from cvd_core.training.dataset import prepare_dataset
from cvd_core.training.validation import Protocol, validate
from tests.browser import driver
from tests.browser.training import metric, pick, upload
from tests.training.cohorts import ward_cohort

LEAK = "**days** to ![discharge](x)"


def test_a_cohort_is_screened_trained_and_saved_and_gets_a_form_of_its_own(page):
    table = ward_cohort()
    expected = validate(prepare_dataset(table, "event"), Protocol("svm")).performance.estimates["auc"]
    stay = np.random.default_rng(0).exponential(np.where(table["event"] == "yes", 2, 20)).round(1)
    driver.go_to(page, "Train")
    upload(page, table.assign(**{LEAK: stay}))
    pick(page, "Outcome column", "event")
    expect(page.get_by_text('Left out (identifier): "Patient ID"')).to_be_visible()
    expect(page.get_by_text(f'Possible leak: "{LEAK}"')).to_be_visible()
    page.get_by_role("button", name="Leave it out").click()
    expect(page.get_by_text("200 rows, 4 predictors")).to_be_visible()
    pick(page, "System", "Support vector machine")
    page.get_by_role("button", name="Train", exact=True).click()
    expect(metric(page, "AUC")).to_have_text(f"{expected.value:.3f}")

    driver.go_to(page, "Papers")
    driver.go_to(page, "Train")
    expect(page.get_by_text("200 rows, 4 predictors")).to_be_visible()
    page.get_by_label("Model name").fill("wards")
    page.get_by_role("button", name="Save model").click()
    expect(page.get_by_text("Not saved: this model holds patients' rows")).to_be_visible()
    page.get_by_text("Save it all the same").click()
    page.get_by_role("button", name="Save model").click()
    expect(page.get_by_text("Saved as wards")).to_be_visible()

    driver.go_to(page, "Patient")
    pick(page, "Model", "wards")
    expect(page.get_by_role("spinbutton", name="Marker ng ml")).to_be_visible()

    driver.go_to(page, "Train")
    page.get_by_text("Saved models").click()
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="Delete for good").click()
    expect(page.get_by_text("Saved models")).to_have_count(0)
