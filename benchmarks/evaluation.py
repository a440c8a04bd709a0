"""Validation and training on a cohort of 1,000 rows and one of 10,000, and the pages that show them."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import Page, expect
from scipy.stats import bootstrap
from sklearn.metrics import roc_auc_score

from benchmarks.timing import command_seconds, result, seconds
from cvd_core.evaluation.intervals import metric_intervals
from cvd_core.files import InputFile
from cvd_core.records.reader import read_records
from cvd_core.records.tables import read_table
from cvd_core.training.dataset import prepare_dataset
from cvd_core.training.external import validate_externally
from cvd_core.training.validation import Protocol, train, validate
from tests.browser import driver
from tests.browser.training import metric, pick, upload
from tests.training.cohorts import ward_cohort

SIZES = (1_000, 10_000)
_PROTOCOL = Protocol("logistic")


def measure() -> list[dict]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rows = [row for size in SIZES for row in (*_python(size), *_commands(folder, size))]
        return [*rows, _intervals(), *_pages(folder)]


def _python(size: int) -> list[dict]:
    file = InputFile("cohort.csv", ward_cohort(size).to_csv(index=False).encode())
    table = read_table(file)
    dataset = prepare_dataset(table, "event")
    model = train(dataset, _PROTOCOL)
    records = read_records(file, fields=model.fields)
    work = {
        "Read and screen a cohort": lambda: prepare_dataset(read_table(file), "event"),
        "Cross-validate logistic regression": lambda: validate(dataset, _PROTOCOL),
        "Validate and train logistic regression": lambda: train(dataset, _PROTOCOL),
        "Validate on another cohort": lambda: validate_externally(model, records, table),
    }
    return [result(feature, "python", size, seconds(each, 1, warm=False)) for feature, each in work.items()]


def _commands(folder: Path, size: int) -> list[dict]:
    ward_cohort(size).to_csv(folder / "cohort.csv", index=False)
    arguments = "logistic", folder / "cohort.csv", "--target", "event", "-o", folder / "out"
    return [
        result(
            "Cross-validate logistic regression", "command", size, command_seconds("evaluate", *arguments)
        ),
        result(
            "Validate and train logistic regression", "command", size, command_seconds("train", *arguments)
        ),
    ]


def _intervals() -> dict:
    rng = np.random.default_rng(0)
    risk = rng.random(SIZES[0])
    y = (rng.random(SIZES[0]) < risk).astype(int)
    peer = seconds(
        lambda: bootstrap(
            (y, risk), roc_auc_score, n_resamples=1000, paired=True, method="percentile", rng=rng
        ),
        1,
    )
    ours = seconds(lambda: metric_intervals(y, risk))
    more = {"peer": "scipy.stats.bootstrap of the AUC alone", "peer_seconds": peer, "note": "1,000 resamples"}
    return result("Intervals of all 17 metrics", "python", SIZES[0], ours, **more)


def _pages(folder: Path) -> list[dict]:
    with driver.serve(folder / "home") as (url, _), driver.chromium() as browser:
        page = driver.new_visitor(browser)
        page.goto(url)
        page.get_by_role("button", name="New case").wait_for()
        _train(page, ward_cohort(200), "warm")
        return [*_browse(page), *(row for size in SIZES for row in _own_cohort(page, size))]


def _browse(page: Page) -> list[dict]:
    def show(title: str, last_chart: str) -> None:
        page.get_by_test_id("stTopNavLink").filter(has_text=title).first.click()
        page.locator(".gtitle").filter(has_text=last_chart).wait_for()

    def move_threshold() -> None:
        before = metric(page, "Specificity").inner_text()
        page.get_by_role("slider").press("PageUp")
        expect(metric(page, "Specificity")).not_to_have_text(before)

    work = {
        "Open the Papers page": lambda: show("Papers", "Accuracy, with"),
        "Open the Models page": lambda: show("Models", "Decision curve"),
        "Move the threshold": move_threshold,
    }
    return [
        result(feature, "page", "bundled cohort", seconds(each, 1, warm=False))
        for feature, each in work.items()
    ]


def _own_cohort(page: Page, size: int) -> list[dict]:
    training = _train(page, ward_cohort(size), f"wards {size}")
    driver.go_to(page, "Models")
    page.get_by_role("radio", name="Uploaded cohort").click()
    pick(page, "Model", f"wards {size}")
    other = ward_cohort(size, seed=1)
    scored = f"Scored: {len(prepare_dataset(other, 'event').y):,} rows"

    def validate_on_upload() -> None:
        upload(page, other)
        page.get_by_text(scored).wait_for()

    return [
        result("Validate and train logistic regression", "page", size, training),
        result("Validate on another cohort", "page", size, seconds(validate_on_upload, 1, warm=False)),
    ]


def _train(page: Page, table: pd.DataFrame, name: str) -> float:
    """Seconds from the button to the result. The model is then saved."""
    driver.go_to(page, "Train")
    upload(page, table)
    driver.settle(page)
    pick(page, "Outcome column", "event")
    pick(page, "System", "Logistic regression")

    def press() -> None:
        page.get_by_role("button", name="Train", exact=True).click()
        expect(page.get_by_text("earlier choices")).to_have_count(0)
        expect(page.get_by_role("progressbar")).to_have_count(0)
        metric(page, "AUC").wait_for()

    took = seconds(press, 1, warm=False)
    page.get_by_label("Model name").fill(name)
    page.get_by_role("button", name="Save model").click()
    page.get_by_text(f"Saved as {name}").wait_for()
    return took
