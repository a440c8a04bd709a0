import pytest

from cvd_ui.server import UNEXPECTED
from tests.browser import driver


@pytest.fixture(scope="session")
def dashboard(tmp_path_factory):
    with driver.serve(tmp_path_factory.mktemp("home")) as (url, _):
        yield url


@pytest.fixture(scope="session")
def browser():
    if driver.chromium_path() is None:
        pytest.skip("Chromium is not on the PATH")
    with driver.chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, dashboard):
    """A new visitor on the first page. No request of theirs may leave the app's own address."""
    page = driver.new_visitor(browser)
    requested = []
    page.context.on("request", lambda request: requested.append(request.url))
    page.goto(dashboard)
    page.get_by_role("button", name="New case").wait_for()
    driver.settle(page)
    yield page
    crashes = page.get_by_text(UNEXPECTED).count()
    page.context.close()
    assert not crashes
    assert [url for url in requested if not url.startswith((dashboard, "data:", "blob:"))] == []
