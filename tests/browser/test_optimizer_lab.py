import json

from playwright.sync_api import expect

from tests.browser import driver


def enter(page, label, value):
    box = page.get_by_role("spinbutton", name=label)
    box.fill(str(value))
    box.press("Enter")
    expect(box).to_have_value(str(value))


def test_a_comparison_runs_live_survives_a_reload_and_can_be_cancelled_overlaid_and_exported(page):
    driver.go_to(page, "Optimizer lab")
    legend = page.locator(".legendtext")
    run = page.get_by_role("button", name="Run comparison")

    enter(page, "Evaluations", 1_000_000)
    run.click()
    expect(legend.first).to_have_text("PCSO")
    page.reload()
    expect(page.get_by_text("of 50 runs done")).to_be_visible()
    expect(legend.first).to_have_text("PCSO")
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("Cancelled after")).to_be_visible()

    enter(page, "Evaluations", 1500)
    run.click()
    expect(page.get_by_text("Adam ranks first and beats all the others")).to_be_visible()
    expect(legend).to_have_text(["PCSO", "GWO", "Genetic algorithm", "Adam", "Random search"])

    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Everything (JSON)").click()
    exported = json.loads(download.value.path().read_text())
    assert [each["evaluations"] for each in exported["runs"]] == [1500] * 50
    page.keyboard.press("Escape")

    cancelled = exported["number"] - 1
    page.get_by_role("combobox", name="Overlay").click()
    page.get_by_role("option", name=f"Comparison {cancelled}").click()
    expect(legend.filter(has_text=f"PCSO ({cancelled})")).to_be_visible()
