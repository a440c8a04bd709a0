"""Starts the dashboard and drives it in Chromium, for the browser tests and the benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = 90_000
expect.set_options(timeout=PATIENCE_MS)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serve(home, *options, port=None, env=None, program=None, **popen):
    """Yield the address and the process of a dashboard that stores its work in `home`."""
    port = port or free_port()
    command = [program or Path(sys.executable).with_name("cvd"), "app", "--port", str(port), *options]
    server = subprocess.Popen(command, env={**os.environ, "CVD_HOME": str(home), **(env or {})}, **popen)
    url = f"http://127.0.0.1:{port}"
    try:
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while not _answers(url):
            assert server.poll() is None and time.monotonic() < deadline, "the dashboard did not start"
            time.sleep(0.05)
        yield url, server
    finally:
        server.kill()
        server.wait()


def _answers(url):
    try:
        return urllib.request.urlopen(f"{url}/_stcore/health", timeout=5).status == 200
    except OSError:
        return False


def chromium_path():
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path())
        yield browser
        browser.close()


def new_visitor(browser, theme="light"):
    page = browser.new_context(viewport={"width": 1366, "height": 768}, color_scheme=theme).new_page()
    page.set_default_timeout(PATIENCE_MS)
    return page


def settle(page):
    """Wait until the page's script has finished and everything is drawn."""
    page.wait_for_timeout(300)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    expect(page.get_by_test_id("stSkeleton")).to_have_count(0)


def go_to(page, title):
    """Change page through the navigation bar, which keeps the visitor's session."""
    page.get_by_test_id("stTopNavLink").filter(has_text=title).first.click()
    settle(page)
