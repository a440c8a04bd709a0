"""The Cardiac MRI page in Chromium, the viewer's frame rate, and the measurements behind them."""

import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from playwright.sync_api import expect

from benchmarks.timing import command_seconds, result, seconds
from cvd_core.imaging.findings import findings
from cvd_core.imaging.phantom.scan import phantom_files
from cvd_core.imaging.readers import files_under, read_study
from cvd_core.imaging.reading import analyse, from_mask
from cvd_core.paths import public_data
from tests.browser import driver
from tests.mri_reading import page as mri

PLAYED_SECONDS = 3
_COUNT_FRAMES = """(canvas, seconds) => new Promise((done) => {
    let frames = 0, last = canvas.dataset.frame;
    const count = () => { frames += canvas.dataset.frame !== last; last = canvas.dataset.frame; };
    new MutationObserver(count).observe(canvas, { attributeFilter: ["data-frame"] });
    const start = performance.now();
    setTimeout(() => done((1000 * frames) / (performance.now() - start)), 1000 * seconds);
})"""


def measure() -> list[dict]:
    data = public_data()
    cine = data and data / "sunnybrook/SCD0000101.zip"
    rows = _python(analyse(read_study(files_under(cine) if cine else phantom_files())))
    with tempfile.TemporaryDirectory() as home, driver.serve(home) as (url, _), driver.chromium() as browser:
        page = driver.new_visitor(browser)
        page.goto(url)
        page.get_by_role("button", name="New case").wait_for()
        driver.go_to(page, "Cardiac MRI")
        demonstration = page.get_by_role("button", name="Demonstration study").click
        rows += _opening(page, "phantom, 240 images; first study after start", demonstration)
        if data:
            pair = sorted(data.glob("acdc/train/patient005/*_E[DS].nii.gz"))
            rows += _opening(page, "ACDC, 20 images", lambda: mri.uploader(page).set_input_files(pair))
            rows += _review(page, "ACDC, 20 images")
            rows += _opening(page, "DICOM zip, 240 images", lambda: mri.uploader(page).set_input_files(cine))
            rows += _training(data, Path(home))
        name = "DICOM zip, 240 images" if data else "phantom, 240 images"
        return rows + _review(page, name) + _playback(page, name)


def _python(reading):
    """The larger input has ten times the frames."""
    pixels, mask = (np.repeat(array, 10, axis=3) for array in (reading.study.pixels, reading.mask))
    geometry = replace(reading.study.geometry, frame_times_ms=None)
    larger = from_mask(replace(reading.study, pixels=pixels, geometry=geometry), mask, "repeated")
    rows = []
    for each in (reading, larger):
        size = f"{each.mask[0, 0].size:,} images"
        rows.append(
            result(
                "MRI measurements, checks and pattern", "python", size, seconds(lambda r=each: findings(r))
            )
        )
    pattern = findings(reading).pattern
    return [
        *rows,
        result(
            "MRI pattern's SHAP reasons", "python", "one study", seconds(lambda: replace(pattern).reasons)
        ),
    ]


def _training(data, home):
    arguments = data / "acdc/train", "--patients", data / "acdc/patients.csv", "-o", home / "pattern.json"
    return [
        result(
            "Train the MRI pattern", "command", "100 patients", command_seconds("train-pattern", *arguments)
        )
    ]


def _until(act, done):
    start = time.perf_counter()
    act()
    done()
    return time.perf_counter() - start


def _opening(page, name, act):
    page.get_by_role("button", name="New case").click()
    expect(mri.canvas(page)).to_have_count(0)
    driver.settle(page)
    taken = _until(act, lambda: (mri.canvas(page).wait_for(), mri.figure(page, "LV EDV").wait_for()))
    driver.settle(page)
    return [result("MRI page: upload to overlay and figures", "page", name, taken)]


def _review(page, name):
    edited = page.get_by_text("Edited", exact=True)
    mri.brush(page, height=0.2)
    stroke = _until(lambda: None, edited.wait_for)
    driver.settle(page)
    undo = _until(lambda: page.keyboard.press("Control+z"), lambda: edited.wait_for(state="detached"))
    driver.go_to(page, "Papers")
    link = page.get_by_test_id("stTopNavLink").filter(has_text="Cardiac MRI").first
    back = _until(link.click, mri.canvas(page).wait_for)
    driver.settle(page)
    times = {"end of a stroke to new figures": stroke, "undo": undo, "change of page to the viewer": back}
    for tab, sign in (
        ("Wall thickness", "text=/RV side|Septal/"),
        ("Tissue clusters", "[data-testid=stImage] img"),
    ):
        shown = page.locator(sign).first
        times[f"{tab.lower()} tab"] = _until(page.get_by_role("tab", name=tab).click, shown.wait_for)
    return [result(f"MRI page: {feature}", "page", name, taken) for feature, taken in times.items()]


def _playback(page, name):
    rows = []
    page.get_by_role("button", name="Play").click()
    for layout in ("one slice", "montage"):
        for asked in (30, 60):
            page.get_by_label("Frames a second").select_option(str(asked))
            rate = mri.canvas(page).evaluate(_COUNT_FRAMES, PLAYED_SECONDS)
            note = f"{rate:.1f} frames a second when set to {asked}"
            rows.append(result(f"MRI viewer: one frame, {layout}", "page", name, 1 / rate, note=note))
        page.get_by_role("button", name="Montage").click()
    return rows
