import re

from playwright.sync_api import expect

from cvd_core.risk.assessment import assess
from cvd_core.risk.options import RiskOptions
from cvd_core.risk.reasons import percent
from tests.browser import driver

HEADINGS = "id,age,sex,chest_pain,resting_bp_mmhg,st_depression_mm\n"
MAN = {"age": 60, "sex": 1, "chest_pain": 3}


def figure(record, **options):
    return percent(assess(record, RiskOptions(**options)).probability)


def upload(page, rows):
    file = {"name": "clinic.csv", "mimeType": "text/csv", "buffer": (HEADINGS + rows).encode()}
    page.locator("input[type=file]").first.set_input_files(file)


def answer(page, question, word):
    page.get_by_test_id("stButtonGroup").filter(has_text=question).get_by_text(word, exact=True).click()
    driver.settle(page)


def type_in(page, label, text):
    box = page.get_by_role("spinbutton", name=label)
    box.fill(text)
    box.press("Enter")


def test_an_uploaded_record_shows_its_risk_and_waterfall(page):
    risk = page.get_by_test_id("risk")
    upload(page, "A-17,60,male,typical angina,145,2.0\n")
    record = MAN | {"resting_bp_mmhg": 145, "st_depression_mm": 2}
    expect(risk).to_have_text(figure(record))
    expect(page.locator(".st-key-case-bar")).to_contain_text("A-17")
    waterfall = page.locator(".st-key-waterfall")
    expect(waterfall).to_contain_text("Chest pain: typical angina")
    expect(waterfall).to_contain_text("ST depression: 2 mm")

    answer(page, "Setting", "Outpatient clinic")
    expect(risk).to_have_text(figure(record, setting="outpatient"))
    expect(page.get_by_text("for an outpatient clinic (prevalence 8.8%)")).to_be_visible()

    upload(page, "B-2,45,female,non-anginal,1450,\n")
    expect(page.get_by_text("This record gets no probability")).to_be_visible()
    expect(risk).to_have_count(0)

    page.get_by_role("button", name="New case").click()
    expect(page.get_by_role("spinbutton", name="Age")).to_have_value("")
    expect(page.get_by_text("clinic.csv")).to_have_count(0)


def test_a_typed_record_survives_a_change_of_page_and_acute_symptoms_end_it(page):
    risk = page.get_by_test_id("risk")
    type_in(page, "Age", "60")
    answer(page, "Sex", "Male")
    answer(page, "Chest discomfort", "Yes")
    answer(page, "Constricting", "Yes")
    answer(page, "Brought on", "Yes")
    expect(page.get_by_text("Enter chest pain")).to_be_visible()
    answer(page, "Eased by", "No")
    expect(risk).to_have_text(figure(MAN | {"chest_pain": 2}))

    driver.go_to(page, "Papers")
    driver.go_to(page, "Patient")
    expect(page.get_by_role("spinbutton", name="Age")).to_have_value("60")
    answer(page, "Eased by", "Yes")
    expect(risk).to_have_text(figure(MAN))

    type_in(page, "Age", "600")
    expect(page.get_by_text("Age must lie between 18 and 110 years, not 600.")).to_be_visible()
    expect(risk).to_have_count(0)
    type_in(page, "Age", "60")
    answer(page, "Acute symptoms", "Yes")
    expect(page.get_by_text(re.compile("Acute symptoms need urgent assessment"))).to_be_visible()
    expect(risk).to_have_count(0)


def test_a_click_on_a_cohorts_point_opens_that_patient(page):
    answer(page, "Setting", "Outpatient clinic")
    driver.go_to(page, "Cohort")
    page.get_by_role("tab", name="Explanations").click()
    point = page.locator("[class*=dependence] .scatterlayer .point").first
    expect(point).to_be_attached()
    driver.settle(page)
    point.hover(force=True)
    hint = page.locator(".hovertext").first.text_content()
    point.click(force=True)
    finding, effect = re.fullmatch(r"(.*?)([+−][\d.]+) points", hint).groups()
    expect(page.locator(".st-key-waterfall")).to_contain_text(finding)
    expect(page.locator(".st-key-waterfall")).to_contain_text(effect)
    expect(page.get_by_text("for an outpatient clinic")).to_be_visible()
