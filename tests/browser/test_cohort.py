import pandas as pd
import pytest
from playwright.sync_api import expect

from cvd_core.records.cohort import load_cohort
from cvd_core.records.reader import Records
from cvd_core.risk.options import RiskOptions
from cvd_core.risk.scoring import score_records
from tests.browser import driver

CODED = "id,Alter,sex,cp,chol\n=1+1,61,1,4,250\n008,48,0,2,210\n009,300,0,3,210\n"


def choose(page, label, option):
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option, exact=True).click()
    driver.settle(page)


def downloaded(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    return pd.read_csv(download.value.path(), dtype={"id": str})


def test_the_bundled_worklist_filters_downloads_and_opens_a_patient(page):
    driver.go_to(page, "Cohort")
    for tab, text in {
        "Class balance": "508 (55%)",
        "Missing values": "Long Beach",
        "Correlations": "0.28",
    }.items():
        page.get_by_role("tab", name=tab).click()
        expect(page.locator(".main-svg").get_by_text(text, exact=True).first).to_be_visible()
    page.get_by_role("tab", name="Worklist").click()
    page.get_by_label("Identifier contains").fill("uci-00")
    page.keyboard.press("Enter")
    expect(page.get_by_text("9 of 918 patients")).to_be_visible()
    driver.settle(page)
    scores = score_records(Records.of(load_cohort().head(9)), RiskOptions())
    assert downloaded(page)["probability"].tolist() == pytest.approx(scores["probability"].tolist())

    likeliest = scores["id"][scores["probability"].idxmax()]
    page.get_by_test_id("stDataFrame").click(position={"x": 17, "y": 50})
    page.get_by_role("button", name=f"Open patient {likeliest}").click()
    age = load_cohort().set_index("id").loc[likeliest, "age"]
    expect(page.get_by_role("spinbutton", name="Age")).to_have_value(f"{age:g}")


def test_an_upload_is_mapped_confirmed_and_kept_over_a_change_of_page(page):
    driver.go_to(page, "Cohort")
    page.get_by_role("radio", name="Uploaded").click()
    file = {"name": "clinic.csv", "mimeType": "text/csv", "buffer": CODED.encode()}
    page.locator("input[type=file]").set_input_files(file)
    choose(page, "Column for age", "Alter")
    expect(page.get_by_role("button", name="Confirm")).to_be_disabled()
    page.get_by_text("as its data use them").click()
    page.get_by_role("button", name="Confirm").click()
    expect(page.get_by_text("1 without a probability")).to_be_visible()

    page.get_by_text("How the columns are read").click()
    choose(page, "Change column", "cp")
    choose(page, "2 means", "atypical angina")
    driver.go_to(page, "Papers")
    driver.go_to(page, "Cohort")
    table = downloaded(page)
    assert table["id"].tolist() == ["'=1+1", "008", "009"]
    assert table["chest_pain"].tolist() == ["typical angina", "atypical angina", "atypical angina"]
    assert table["probability"].notna().tolist() == [True, True, False]


def test_a_click_on_a_shap_point_opens_that_patient(page):
    driver.go_to(page, "Cohort")
    page.get_by_role("tab", name="Explanations").click()
    point = page.locator("[class*='beeswarm'] .point").first
    point.wait_for()
    driver.settle(page)
    point.click(force=True)
    expect(page.get_by_role("spinbutton", name="Age")).not_to_have_value("")
    expect(page.locator(".st-key-case-bar")).to_contain_text("UCI-")
