"""Who may use the page."""

import re
import time

import pytest

from hdatune.live.web import api
from hdatune.live.web.guard import Access
from hdatune.live.web.pages import PAGES
from tests.served import client_of

PASSWORD = "correct hörse"
ANSWER = {"start": "2026-03-03T10:00", "end": "2026-03-03T11:00", "activity": "Cooking"}
ROUTES = [
    *((method, "/" + name * (name != "now")) for name in PAGES for method in ("GET", "POST")),
    *((method, f"/api/{path}".format(id=1)) for method, path, *_ in api.CALLS),
    ("GET", "/export.zip"),
]


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "127.0.0.1.other.example:8321"},
        {"Host": "other.example@127.0.0.1"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:9999"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "no-cors"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Mode": "navigate", "Sec-Fetch-Dest": "iframe"},
    ],
)
def test_another_site_can_neither_read_nor_change(client, service, headers):
    assert {client.request(*route, headers=headers, json=ANSWER).status_code for route in ROUTES} == {403}
    assert service.household.answers.all() == []


def test_a_link_from_elsewhere_opens_the_page_but_a_form_does_not(client):
    headers = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate", "Sec-Fetch-Dest": "document"}
    assert [client.request(method, "/days", headers=headers).status_code for method in ("GET", "POST")] == [200, 403]


def test_the_names_under_which_it_is_served(service):
    def status(access, host, **more):
        return client_of(service, access).get("/static/icon.svg", headers={"Host": host, **more}).status_code

    assert {status(Access(), host) for host in ("localhost:8321", "[::1]:8321", "LOCALHOST")} == {200}
    assert [status(access, "192.0.2.7:8321") for access in (Access(), Access(PASSWORD))] == [403, 200]
    proxy = Access(proxies=["home.example:8443"])
    assert status(proxy, "home.example", Origin="https://home.example:8443") == 200
    assert status(proxy, "127.0.0.1:8321", Origin="https://home.example:8443") == 200
    assert status(proxy, "127.0.0.1:8321", Origin="https://home.example:9999") == 403


def test_nothing_is_shown_or_changed_without_the_password(service):
    client = client_of(service, Access(PASSWORD))
    for route in ROUTES:
        reply = client.request(*route, data={"confirmation": "delete"})
        assert (reply.status_code, "Sleeping" in reply.text, "my-home" in reply.text) == (401, False, False), route
    assert service.has_model
    assert client.get("/api/now", auth=("", PASSWORD)).status_code == 200
    assert PASSWORD.encode() not in service.household.store.path.read_bytes()


def test_a_login_lasts_through_a_restart_until_it_ends(service, monkeypatch):
    client = client_of(service, Access(PASSWORD))
    assert "not the password" in client.post("/days", data={"password": "wrong"}).text
    reply = client.post("/days", data={"password": PASSWORD})
    assert (reply.status_code, reply.url.path) == (200, "/days")
    cookie = reply.history[0].headers["set-cookie"]
    assert "HttpOnly" in cookie
    assert "Path" not in cookie

    def status(password, cookie):
        return client_of(service, Access(password)).get("/", headers={"Cookie": cookie.split(";")[0]}).status_code

    assert (status(PASSWORD, cookie), status("another one", cookie)) == (200, 401)
    assert status(PASSWORD, re.sub(r"=\d", "=9", cookie)) == 401
    assert client.post("/", data={"log_out": ""}).status_code == 401
    later = time.time() + 91 * 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    assert status(PASSWORD, cookie) == 401


def test_guessing_is_slowed_down(service):
    client = client_of(service, Access(PASSWORD))
    assert [client.get("/api/now", auth=("", str(guess))).status_code for guess in range(11)] == [401] * 10 + [429]
    assert client.post("/", data={"password": PASSWORD}).status_code == 429


def test_a_huge_body_is_refused(client):
    assert client.post("/api/answers", content=b" " * 2**17).status_code == 413
