"""The built wheel, in an environment of its own that borrows only the dependencies from this one."""

import csv
import json
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from playwright.sync_api import expect

from cvd_core.imaging.phantom.scan import known_lv_volumes_ml, phantom_files
from cvd_core.paths import dashboard_root
from tests.browser import driver


def run(*command, cwd):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=dashboard_root())
    run(sys.executable, "-m", "venv", "--without-pip", "env", cwd=folder)
    python = folder / "env/bin/python"
    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "--no-deps",
        *folder.glob("*.whl"),
        cwd=folder,
    )
    packages = Path(run(python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))", cwd=folder))
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    root = run(python, "-c", "from cvd_core.paths import dashboard_root; print(dashboard_root())", cwd=folder)
    assert Path(root).is_relative_to(folder.resolve())
    return folder / "env/bin/cvd"


def test_risk_and_segment_work(program, tmp_path):
    (tmp_path / "in.csv").write_text("age,sex,chest_pain\n60,male,typical angina\n")
    run(program, "risk", "in.csv", "-o", "out.csv", cwd=tmp_path)
    [row] = csv.DictReader((tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines())
    assert 0.8 < float(row["probability"]) < 0.92

    (tmp_path / "study").mkdir()
    for number, file in enumerate(phantom_files()):
        (tmp_path / "study" / f"{number}.dcm").write_bytes(file.data)
    run(program, "segment", "study", "-o", "result", cwd=tmp_path)
    measured = json.loads((tmp_path / "result/measurements.json").read_text())
    assert measured["lv_edv_ml"] == pytest.approx(max(known_lv_volumes_ml()), rel=0.1)


def test_every_page_draws_in_the_theme_and_no_request_leaves(program, browser, tmp_path):
    with driver.serve(tmp_path, program=program, cwd=tmp_path) as (url, _):
        page, requested = driver.new_visitor(browser, "dark"), []
        page.context.on("request", lambda request: requested.append(request.url))
        page.goto(url)
        links = page.get_by_test_id("stTopNavLink")
        expect(links).to_have_count(8)
        expect(page.get_by_test_id("stApp")).to_have_css("background-color", "rgb(17, 23, 30)")
        for title in links.all_inner_texts():
            driver.go_to(page, title.strip())
            expect(page.get_by_test_id("stAlertContentError")).to_have_count(0)
        page.context.close()
    assert requested and [each for each in requested if not each.startswith((url, "data:", "blob:"))] == []
