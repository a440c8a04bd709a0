"""Drives the Cardiac MRI page, for the browser tests and the benchmark."""

import re

from tests.browser import driver


def canvas(page):
    """The viewer's canvas, once it has drawn an image."""
    return page.locator("canvas[data-slice]")


def uploader(page):
    return page.locator("input[type=file]").first


def upload(page, files):
    uploader(page).set_input_files(files)
    canvas(page).wait_for()
    driver.settle(page)


def figure(page, label):
    return page.get_by_test_id("stMetric").filter(has_text=label).get_by_test_id("stMetricValue")


def number(page, label):
    return int(re.match(r"\d+", figure(page, label).inner_text())[0])


def brush(page, height):
    """Paint LV cavity across the middle half of the image, `height` of the way down."""
    page.get_by_role("button", name="LV", exact=True).click()
    box = canvas(page).bounding_box()
    y = box["y"] + height * box["height"]
    page.mouse.move(box["x"] + 0.25 * box["width"], y)
    page.mouse.down()
    page.mouse.move(box["x"] + 0.75 * box["width"], y, steps=3)
    page.mouse.up()
