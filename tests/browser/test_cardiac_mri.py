import io
import json

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from cvd_core.imaging.display import grey_window, to_bytes
from cvd_core.imaging.readers import files_under, read_study
from tests.browser import driver
from tests.mri_reading import page as mri

SEEN_EVERY_FRAME = "canvas => (window.seen ??= new Set()).add(canvas.dataset.frame).size === 24"
ORANGE_RED = (213, 94, 0)


@pytest.fixture
def opened(page, data):
    driver.go_to(page, "Cardiac MRI")
    mri.upload(page, [data / f"acdc/train/patient045/patient045_{phase}.nii.gz" for phase in ("ED", "ES")])
    return page


def lv_contour_pixels(page):
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    screen = np.asarray(Image.open(io.BytesIO(mri.canvas(page).screenshot())).convert("RGB"), dtype=int)
    return (np.abs(screen[:-40] - ORANGE_RED).max(axis=2) < 45).sum()


def test_an_acdc_study_shows_its_overlay_and_ejection_fraction(opened):
    assert mri.number(opened, "LV ejection fraction") == pytest.approx(29.7, abs=5)
    assert mri.number(opened, "LV EDV") == pytest.approx(225.7, abs=15)
    assert lv_contour_pixels(opened) > 300
    opened.get_by_role("button", name="Off").click()
    assert lv_contour_pixels(opened) == 0

    mri.canvas(opened).hover()
    opened.mouse.wheel(0, 100)
    opened.keyboard.press("ArrowRight")
    expect(opened.get_by_text("Slice 5/8 · Frame 2/2 (ES)")).to_be_visible()

    opened.get_by_text("Female", exact=True).click()
    expect(opened.get_by_text("normal 51–71")).to_be_visible()
    opened.get_by_role("tab", name="Wall thickness").click()
    expect(opened.get_by_text("RV side")).to_have_count(2)
    driver.go_to(opened, "Patient")
    expect(opened.get_by_role("radio", name="Female")).to_be_checked()


def test_edits_change_the_volume_survive_a_change_of_page_and_are_undone(opened):
    edv, before = mri.figure(opened, "LV EDV"), mri.number(opened, "LV EDV")
    mri.brush(opened, height=0.2)
    expect(edv).not_to_have_text(f"{before} mL")
    painted = mri.number(opened, "LV EDV")
    assert painted - before == pytest.approx(7, abs=3)
    expect(opened.get_by_text("Edited", exact=True)).to_be_visible()

    opened.keyboard.press("x")
    expect(opened.get_by_text("no contour on slice 4")).to_be_visible()
    driver.go_to(opened, "Report")
    driver.go_to(opened, "Cardiac MRI")
    expect(opened.get_by_role("button", name="Include slice")).to_be_visible()
    opened.get_by_role("button", name="Undo").click()
    expect(edv).to_have_text(f"{painted} mL")

    driver.settle(opened)
    opened.get_by_role("button", name="Export or load").click()
    with opened.expect_download() as download:
        opened.get_by_role("button", name="Measurements (JSON)").click()
    saved = json.loads(download.value.path().read_bytes())
    assert (round(saved["lv_edv_ml"]), saved["edited"]) == (painted, True)

    opened.get_by_role("button", name="Undo").click()
    expect(edv).to_have_text(f"{before} mL")
    expect(opened.get_by_text("Edited", exact=True)).to_have_count(0)


def test_a_picture_gives_areas_once_its_pixel_size_is_given(page, data):
    study = read_study(files_under(data / "acdc/train/patient045"))
    picture = io.BytesIO()
    Image.fromarray(to_bytes(study.pixels[:, :, 3, 0], grey_window(study.pixels)).T).save(picture, "PNG")
    driver.go_to(page, "Cardiac MRI")
    mri.upload(page, {"name": "slice.png", "mimeType": "image/png", "buffer": picture.getvalue()})
    expect(page.get_by_test_id("stMetric")).to_have_count(0)
    page.get_by_label("Pixel size").fill("1.5625")
    page.get_by_role("button", name="Apply").click()
    assert mri.number(page, "LV area") == pytest.approx(32, abs=3)


def test_the_demonstration_plays_without_calling_the_server(page):
    driver.go_to(page, "Cardiac MRI")
    page.get_by_role("button", name="Demonstration study").click()
    expect(page.get_by_text("Synthetic phantom")).to_be_visible()
    expect(page.get_by_text("Not validated")).to_be_visible()
    driver.settle(page)
    page.evaluate("window.sent = 0; WebSocket.prototype.send = () => { window.sent += 1 }; null")
    page.get_by_role("button", name="Play").click()
    page.get_by_role("button", name="Montage").click()
    page.wait_for_function(SEEN_EVERY_FRAME, arg=mri.canvas(page).element_handle())
    assert page.evaluate("window.sent") == 0


def test_a_picture_of_noise_has_no_heart_and_a_bad_file_is_named(page):
    noise = io.BytesIO()
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (200, 200), np.uint8)).save(noise, "PNG")
    driver.go_to(page, "Cardiac MRI")
    mri.uploader(page).set_input_files({"name": "cut.nii.gz", "mimeType": "text/plain", "buffer": b"12"})
    expect(page.get_by_role("alert")).to_contain_text("cut.nii.gz")
    mri.upload(page, {"name": "noise.png", "mimeType": "image/png", "buffer": noise.getvalue()})
    expect(page.get_by_text("No heart found")).to_be_visible()
    expect(page.get_by_test_id("stMetric")).to_have_count(0)
