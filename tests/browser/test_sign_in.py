import oidc_provider_mock
import pytest
from playwright.sync_api import expect

from tests.browser import driver

SECRETS = """
[auth]
redirect_uri = "http://127.0.0.1:{port}/oauth2callback"
cookie_secret = "only-for-this-test-only-for-this-test"
client_id = "cvd"
client_secret = "secret"
server_metadata_url = "http://127.0.0.1:{provider}/.well-known/openid-configuration"

[access]
allowed = ["First@example.org", "second@example.org", "unverified@example.org"]
"""
UNVERIFIED = oidc_provider_mock.User(
    sub="unverified", claims={"email": "unverified@example.org", "email_verified": False}
)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A dashboard on every interface, with a local provider. The first visitor has a saved model."""
    from cvd_core.systems.trained import fit_model, save_model
    from cvd_core.training.dataset import bundled_dataset

    folder, port, cohort = tmp_path_factory.mktemp("site"), driver.free_port(), bundled_dataset()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CVD_HOME", str(folder))
        patch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
        model = fit_model("logistic", cohort.fields, cohort.X, cohort.y, outcome="Event", name="wards")
        save_model(model, "first@example.org")
        with oidc_provider_mock.run_server_in_thread(user_claims=[UNVERIFIED]) as provider:
            (folder / ".streamlit").mkdir()
            (folder / ".streamlit/secrets.toml").write_text(SECRETS.format(port=port, provider=provider.port))
            with driver.serve(folder, "--address", "0.0.0.0", port=port, cwd=folder) as (url, _):
                yield url


def sign_in(browser, site, who, path=""):
    page = driver.new_visitor(browser)
    page.route(lambda url: not url.startswith("http://127.0.0.1"), lambda route: route.abort())
    page.goto(f"{site}/{path}")
    expect(page.get_by_role("button", name="Sign in")).to_be_visible()
    expect(page.get_by_test_id("stTopNavLink")).to_have_count(0)
    page.get_by_role("button", name="Sign in").click()
    page.get_by_placeholder("sub").fill(who)
    page.get_by_role("button", name="Authorize").click()
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()
    return page


@pytest.mark.parametrize("who", ["stranger@example.org", "unverified"])
def test_someone_off_the_list_or_unverified_sees_no_page(browser, site, who):
    page = sign_in(browser, site, who, "cohort")
    expect(page.get_by_text("is not on the list")).to_be_visible()
    expect(page.get_by_test_id("stTopNavLink")).to_have_count(0)
    page.context.close()


def test_two_visitors_at_once_share_no_case_model_or_run(browser, site):
    first, second = (sign_in(browser, site, f"{who}@example.org") for who in ("first", "second"))
    record = b"id,age,sex,chest_pain\nSECRET-1,60,male,typical angina\n"
    upload = {"name": "one.csv", "mimeType": "text/csv", "buffer": record}
    first.locator("input[type=file]").first.set_input_files(upload)
    expect(first.locator(".st-key-case-bar")).to_contain_text("SECRET-1")
    for page, own in ((first, 1), (second, 0)):
        page.get_by_role("combobox", name="Model").fill("wards")
        expect(page.get_by_role("listbox")).to_be_visible()
        expect(page.get_by_role("option").filter(has_text="wards")).to_have_count(own)
        page.keyboard.press("Escape")

    driver.go_to(first, "Optimizer lab")
    first.get_by_role("button", name="Run comparison").click()
    expect(first.get_by_role("combobox", name="Comparison")).to_be_visible()
    driver.go_to(second, "Optimizer lab")
    expect(second.get_by_role("button", name="Run comparison")).to_be_visible()
    expect(second.get_by_role("combobox", name="Comparison")).to_have_count(0)
    expect(second.get_by_text("SECRET-1")).to_have_count(0)
    for page in (first, second):
        page.context.close()
