import io

from playwright.sync_api import expect
from pypdf import PdfReader

from cvd_core.case_file import case_to_bytes, read_case
from cvd_core.files import InputFile
from cvd_core.imaging.findings import case_findings
from tests.browser import driver
from tests.mri_reading import page as mri
from tests.report.cases import full_case


def download(page, button):
    with page.expect_download() as waiting:
        page.get_by_role("button", name=button).click()
    return waiting.value.path().read_bytes()


def test_a_saved_case_opens_on_every_page_downloads_unchanged_and_a_new_case_clears_it(page):
    case = full_case()
    driver.go_to(page, "Report")
    expect(page.get_by_text("nothing to report")).to_be_visible()
    upload = {"name": "kept.cvdcase", "mimeType": "application/zip", "buffer": case_to_bytes(case)}
    page.locator("input[type=file]").set_input_files(upload)
    expect(page.get_by_test_id("stImageContainer")).to_have_count(2)

    driver.go_to(page, "Patient")
    expect(page.get_by_role("spinbutton", name="Age")).to_have_value("56")
    driver.go_to(page, "Cardiac MRI")
    assert mri.number(page, "LV EDV") == round(case_findings(case).values["lv_edv_ml"])
    expect(page.locator(".st-key-case-bar")).to_contain_text("A-0042")

    driver.go_to(page, "Report")
    first, second = PdfReader(io.BytesIO(download(page, "Download the report"))).pages
    assert "A-0042" in first.extract_text() and "Slice 1 excluded" in second.extract_text()
    back = read_case(InputFile("back.cvdcase", download(page, "Download the case")))
    assert (back.record, back.risk_options) == (case.record, case.risk_options)
    assert (back.mri.mask == case.mri.mask).all()

    page.get_by_role("button", name="New case").click()
    expect(page.get_by_text("nothing to report")).to_be_visible()
