"""Starting the dashboard, changing page, ten visitors at once, and the report."""

import statistics
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser, Page, expect

from benchmarks.timing import command_seconds, result, seconds
from cvd_core.case_file import case_to_bytes, read_case
from cvd_core.files import InputFile
from cvd_core.imaging.reading import analyse
from cvd_core.report.pdf import report_pdf
from cvd_ui.server import UNEXPECTED
from tests.browser import driver
from tests.report.cases import full_case

VISITORS = 10
_WARM_UP_MS = 8000
_CHANGE_PAGE = """async title => {
  const app = document.querySelector('[data-testid=stApp]');
  const state = wanted => new Promise(done => {
    const watch = new MutationObserver(() => {
      if (app.dataset.testScriptState === wanted) { watch.disconnect(); done(); }
    });
    watch.observe(app, {attributes: true});
  });
  const start = performance.now(), finished = state('notRunning');
  const links = [...document.querySelectorAll('[data-testid=stTopNavLink]')];
  links.find(link => link.innerText.trim() === title).click();
  await finished;
  do await new Promise(requestAnimationFrame); while (document.querySelector('[data-testid=stSkeleton]'));
  return (performance.now() - start) / 1000;
}"""


def _page_changes(page: Page) -> list[dict]:
    titles = [title.strip() for title in page.get_by_test_id("stTopNavLink").all_inner_texts()]
    times: dict[str, list[float]] = {title: [] for title in titles}
    for title in [*titles[1:], titles[0]] * 4:
        times[title].append(page.evaluate(_CHANGE_PAGE, title))
        page.wait_for_timeout(400)
    return [
        result(
            f"Change to {title}",
            "page",
            "empty case",
            statistics.median(later),
            note=f"first visit {first:.2f} s",
        )
        for title, (first, *later) in times.items()
    ]


def _crowd(browser: Browser, url: str) -> dict:
    pages = [driver.new_visitor(browser) for _ in range(VISITORS)]
    for page in pages:
        page.goto(url, wait_until="commit")
    for page in pages:
        page.locator("input[type=file]").first.wait_for(state="attached")
    start = time.perf_counter()
    for number, page in enumerate(pages):
        record = f"id,age,sex,chest_pain\nvisitor-{number},{40 + number},male,typical angina\n".encode()
        page.locator("input[type=file]").first.set_input_files(
            {"name": "a.csv", "mimeType": "text/csv", "buffer": record}
        )
    for number, page in enumerate(pages):
        expect(page.locator(".st-key-waterfall")).to_contain_text(f"Age: {40 + number} years")
    taken = time.perf_counter() - start
    errors = sum(page.get_by_text(UNEXPECTED).count() for page in pages)
    for page in pages:
        page.context.close()
    return result(
        "Each uploads a record and sees their own risk",
        "page",
        f"{VISITORS} visitors at once",
        taken,
        note=f"{errors} errors",
    )


def _report(page: Page, folder: Path) -> list[dict]:
    usual = full_case()
    long_study = replace(usual.mri.study, pixels=np.tile(usual.mri.study.pixels, (1, 1, 1, 10)), source=None)
    long_study = replace(long_study, geometry=replace(long_study.geometry, frame_times_ms=None))
    rows = []
    for case in (usual, replace(usual, mri=analyse(long_study))):
        given = f"{case.mri.mask[0, 0].size:,} images"
        saved = folder / "case.cvdcase"
        saved.write_bytes(case_to_bytes(case))
        page.get_by_role("button", name="New case").click()
        driver.go_to(page, "Report")

        def open_and_preview(saved: Path = saved) -> None:
            page.locator("input[type=file]").set_input_files(saved)
            expect(page.get_by_test_id("stImageContainer")).to_have_count(2)

        rows += [
            result("Report", "python", given, seconds(lambda case=case: report_pdf(case))),
            result(
                "Report from a case file",
                "command",
                given,
                command_seconds("report", saved, "-o", folder / "r.pdf"),
            ),
            result(
                "Open a case and preview its report", "page", given, seconds(open_and_preview, 1, warm=False)
            ),
            result(
                "Save and reopen a case",
                "python",
                given,
                seconds(lambda case=case: read_case(InputFile("", case_to_bytes(case))), 1),
            ),
        ]
    return rows


def measure() -> list[dict]:
    rows = [result("`cvd --help`", "command", "", command_seconds("--help", repeats=5))]
    with tempfile.TemporaryDirectory() as folder, driver.chromium() as browser:
        page, start = driver.new_visitor(browser), time.perf_counter()
        with driver.serve(folder) as (url, _):
            page.goto(url, wait_until="commit")
            page.wait_for_function("document.querySelector('input[aria-label^=Age]')")
            rows.append(result("From `cvd app` to the drawn form", "page", "", time.perf_counter() - start))
            page.wait_for_timeout(_WARM_UP_MS)
            return [*rows, *_page_changes(page), _crowd(browser, url), *_report(page, Path(folder))]
