"""Who can reach the page."""

import json
import os
import stat
import webbrowser
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import psutil
import pytest
from labelling.support import PATIENCE, interview, wait_until


def call(page, path, content=None, token=None, **headers):
    address = urlsplit(page.address)
    prefix = address.path if token is None else token
    connection = HTTPConnection(address.netloc, timeout=PATIENCE)
    body = content if content is None or isinstance(content, str) else json.dumps(content)
    connection.request("GET" if body is None else "POST", prefix + path, body, headers)
    with connection.getresponse() as response:
        return response.status, response.read().decode()


def test_it_listens_on_loopback_only(page):
    port = urlsplit(page.address).port
    sockets = psutil.Process().net_connections()
    assert {one.laddr.ip for one in sockets if one.laddr.port == port} == {"127.0.0.1"}


def test_strangers_can_neither_read_nor_answer(page, serve):
    serve(asked := interview())
    turn = wait_until(lambda: json.loads(call(page, "news")[1])["view"].get("turn"))
    answer = {"action": "answer", "turn": turn, "name": "slow"}
    token = urlsplit(page.address).path
    for stranger in (
        {"token": "/"},
        {"token": token[:-2] + "/"},
        {"Host": "elsewhere.test"},
        {"Host": "localhost.elsewhere.test"},
        {"Origin": "http://elsewhere.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ):
        for path, content in (("", None), ("news", None), ("request", answer)):
            assert call(page, path, content, **stranger)[0] == 403, (stranger, path)
    assert asked.n_queries == 0

    forwarded = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}  # as by ssh -L
    assert call(page, "request", answer, **forwarded)[0] == 200
    assert asked.n_queries == 1


@pytest.mark.parametrize("body", ["{", "[1]"])
def test_a_malformed_request_is_refused(page, body):
    assert call(page, "request", body)[0] == 400


def test_a_huge_request_is_refused_unread(page):
    assert call(page, "request", "x", **{"Content-Length": "2000000"})[0] == 413


@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
def test_the_token_is_kept_off_the_browsers_command_line(page, tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr(webbrowser, "open", opened.append)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("BROWSER", "any")
    page.open_browser()
    file = Path(url2pathname(urlsplit(wait_until(lambda: opened)[0]).path))
    assert page.address in file.read_text()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    call(page, "news")
    assert not os.listdir(tmp_path)


def test_under_wsl_the_address_is_the_next_step(page, tmp_path, monkeypatch):
    for name, value in {"HOME": str(tmp_path), "BROWSER": "any", "WSL_DISTRO_NAME": "any"}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(webbrowser, "open", lambda address: None)
    page.open_browser()
    assert not os.listdir(tmp_path)  # Windows could not open it
    assert page.invitation.endswith(f"open this address in a browser: {page.address}")
