import http.client
import logging
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import anyio
import psutil
import pytest
from starlette.datastructures import Headers
from starlette.formparsers import MultiPartParser

from cvd_core.paths import dashboard_root
from cvd_ui import privacy
from tests.browser import driver

AUTH = "[auth]\n" + "".join(
    f'{key} = "x"\n'
    for key in ("redirect_uri", "cookie_secret", "client_id", "client_secret", "server_metadata_url")
)


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    folder = tmp_path_factory.mktemp("elsewhere")
    with driver.serve(folder, cwd=folder) as (url, process):
        yield urlsplit(url).port, process


@pytest.fixture
def protected(monkeypatch):
    monkeypatch.setattr(MultiPartParser, "spool_max_size", MultiPartParser.spool_max_size)
    privacy.protect()


def test_it_listens_on_loopback_only(started):
    port, process = started
    sockets = psutil.Process(process.pid).net_connections()
    assert [tuple(each.laddr) for each in sockets if each.status == "LISTEN"] == [("127.0.0.1", port)]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "localhost"}, 200),
        ({"Host": "cvd.example"}, 403),
        ({"Origin": "http://a.example"}, 403),
    ],
)
def test_without_sign_in_only_a_loopback_name_is_answered(started, headers, status):
    connection = http.client.HTTPConnection("127.0.0.1", started[0])
    connection.request("GET", "/", headers=headers)
    assert connection.getresponse().status == status


@pytest.mark.parametrize(
    ("secrets", "message"),
    [
        ("", "Refusing to listen on 0.0.0.0"),
        (AUTH, "list of e-mail addresses"),
        ('[access]\nallowed = ["a@example.org"]', "lacks redirect_uri"),
    ],
)
def test_serving_beyond_loopback_without_whole_sign_in_is_refused(cvd_program, tmp_path, secrets, message):
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / ".streamlit/secrets.toml").write_text(secrets)
    command = [cvd_program, "app", "--address", "0.0.0.0", "--port", str(driver.free_port())]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert done.returncode == 1 and message in done.stderr and "Traceback" not in done.stderr


def test_streamlits_own_command_is_refused_too(tmp_path):
    options = [
        "--server.address=0.0.0.0",
        "--browser.serverAddress=localhost",
        f"--server.port={driver.free_port()}",
    ]
    command = [sys.executable, "-m", "streamlit", "run", dashboard_root() / "app.py", *options]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert done.returncode != 0 and "Refusing to listen" in done.stderr


def test_a_large_upload_stays_in_memory(protected):
    async def body():
        yield b'--x\r\nContent-Disposition: form-data; name="f"; filename="f"\r\n\r\n'
        yield os.urandom(3_000_000) + b"\r\n--x--\r\n"

    parser = MultiPartParser(Headers({"content-type": "multipart/form-data; boundary=x"}), body())
    with ThreadPoolExecutor() as pool:  # Playwright may be running a loop in this thread.
        upload = pool.submit(anyio.run, parser.parse).result()["f"]
    assert upload.size == 3_000_000 and upload.file.name is None


def test_an_unexpected_error_is_logged_without_its_message(protected, caplog, monkeypatch):
    from streamlit import config, error_util

    monkeypatch.setattr(config, "get_option", lambda name: False)
    monkeypatch.setattr(logging.getLogger("streamlit.error_util"), "handlers", [caplog.handler])
    name = "Patient" + "Name"
    try:
        float(name)
    except ValueError as error:
        error_util.handle_user_script_exception(error, lambda _: True)
    assert "ValueError at" in caplog.text and name not in caplog.text


def test_the_core_never_imports_streamlit():
    sources = list((dashboard_root() / "cvd_core").rglob("*.py"))
    assert sources and [path for path in sources if "import streamlit" in path.read_text()] == []
    assert [
        path for path in sources if "from streamlit" in path.read_text() or "cvd_ui" in path.read_text()
    ] == []
