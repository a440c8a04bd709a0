from playwright.sync_api import expect

from cvd_core.claims.ledger import Ledger
from cvd_core.claims.papers import PAPERS
from cvd_core.training.shipped import FOLDER
from tests.browser import driver


def test_a_papers_claim_stands_beside_both_of_our_measurements(page):
    ledger, paper = Ledger.read(FOLDER), PAPERS[0]
    driver.go_to(page, "Papers")
    row = page.get_by_role("row").filter(has_text="PCSO-XAI")
    expect(row).to_be_in_viewport()
    expect(row).to_contain_text("99.72%")
    expect(row).to_contain_text(f"{ledger.estimates(paper.closest)['accuracy']:.1%}")
    expect(row).to_contain_text(f"{ledger.honest('pcso-xai').performance.estimates['accuracy']:.1%}")

    page.get_by_role("radio", name="PCSO-XAI").click()
    expect(page.get_by_role("row").filter(has_text="RMSprop")).to_contain_text("94.1%")
    page.get_by_role("tab", name="Learning curves").click()
    expect(page.locator(".xtitle").filter(has_text="Epoch")).to_have_count(4)
    page.get_by_role("tab", name="Time per stage").click()
    expect(page.locator(".ytick").filter(has_text="Information gain")).to_have_count(2)
