import json
import logging
import re
import traceback
from base64 import b64encode
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import quote_plus

import pytest

from hdatune import InputError, label_similarity
from hdatune.webdistance.distance import ngd
from hdatune.webdistance.providers import make_provider, web
from hdatune.webdistance.providers.serpapi import ASSUMED_PAGES
from tests.conftest import SECRET
from tests.count_server import CUT, HANG, Reply

PROVIDERS = WIKI, ELASTIC, SERP = ["wikipedia", "elasticsearch", "serpapi"]
TOO_MANY = Reply("You are making too many requests to the API.", 429, {"Retry-After": "7"})
SUCCESS = {"search_metadata": {"status": "Success"}}


def wiki_error(code, **headers):
    return Reply({"error": {"code": code, "info": "as the wiki words it"}}, headers=headers)


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The waits that providers ask for, which take no time here."""
    asked = []
    clock = SimpleNamespace(sleep=lambda seconds: seconds and asked.append(seconds), monotonic=lambda: sum(asked))
    monkeypatch.setattr(web, "time", clock)
    return asked


@pytest.fixture
def ask(cli, count_server):
    def run(provider, *labels, replies=()):
        # SerpApi alone is not asked for its size first.
        count_server.script.extend([None] * (provider != SERP and bool(replies)) + list(replies))
        return cli("ngd", *(labels or ("nap", "sleep")), *count_server.options(provider), "--json")

    return run


def assert_right(done, provider):
    assert done.status == 0, done.err
    assert json.loads(done.out)["pairs"][0]["ngd"] == ngd(5, 6, 5, ASSUMED_PAGES if provider == SERP else 100).value


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_second_look_up_makes_no_request_in_either_order(provider, ask, count_server):
    first = ask(provider)
    assert_right(first, provider)
    assert "Up to 3 requests" in first.err
    assert "3/3" in first.err
    assert count_server.counted == [["nap"], ["sleep"], ["nap", "sleep"]]
    count_server.requests.clear()
    for labels in [("nap", "sleep"), ("Sleep", "NAP")]:
        again = ask(provider, *labels)
        assert_right(again, provider)
        assert again.err == ""
    assert count_server.requests == []


@pytest.mark.parametrize("provider", PROVIDERS)
def test_no_hits_is_a_count_of_zero(provider, ask):
    assert [pair["status"] for pair in json.loads(ask(provider, "nap", "jog", "xyzzy").out)["pairs"]] == [
        "infinite",
        "unknown",
        "unknown",
    ]


PASSING = [
    *((provider, TOO_MANY, 7) for provider in PROVIDERS),
    *(
        (provider, reply, 0.5)
        for provider in PROVIDERS
        for reply in (CUT, Reply("<html>"), Reply([1]), Reply("busy", 503))
    ),
    (WIKI, wiki_error("maxlag", **{"Retry-After": 5, "X-Database-Lag": 9}), 5),
    (WIKI, wiki_error("cirrussearch-too-busy-error"), 0.5),
    (WIKI, wiki_error("cirrussearch-backend-error"), 0.5),
    (WIKI, wiki_error("ratelimited", **{"Retry-After": "soon"}), 0.5),
    (
        WIKI,
        Reply({"warnings": {"search": {"warnings": "Zeit abgelaufen"}}, "query": {"searchinfo": {"totalhits": 1}}}),
        0.5,
    ),
    (ELASTIC, Reply({"count": 1, "_shards": {"total": 2, "successful": 1, "failed": 1}}), 0.5),
    (ELASTIC, Reply({"count": 1, "_shards": {"total": 2, "successful": 1, "failed": 0}}), 0.5),
    (ELASTIC, Reply({"count": 1, "terminated_early": True}), 0.5),
    (SERP, Reply({"error": "You have exceeded your hourly throughput limit."}, 429), 0.5),
]


@pytest.mark.parametrize(("provider", "reply", "wait"), PASSING)
def test_a_passing_fault_is_waited_out(provider, reply, wait, ask, waits):
    assert_right(ask(provider, replies=[reply]), provider)
    assert waits == [wait]


@pytest.mark.parametrize(("provider", "reply", "wait"), PASSING)
def test_a_fault_that_lasts_is_given_up_and_not_cached(provider, reply, wait, ask, count_server):
    done = ask(provider, replies=[None, *[reply] * 5])
    assert (done.status, done.out) == (2, "")
    assert "Try again later" in done.err
    assert count_server.counted == [["nap"], *[["sleep"]] * 5]
    assert_right(ask(provider), provider)
    assert count_server.counted[6:] == [["sleep"], ["nap", "sleep"]]


@pytest.mark.parametrize(
    ("provider", "reply", "message"),
    [
        (WIKI, Reply("Please set a user-agent and respect our robot policy", 403), "HTTP 403: Please set.*--contact"),
        (WIKI, wiki_error("search-text-disabled"), "search-text-disabled: as the wiki words it"),
        (WIKI, wiki_error("cirrussearch-query-too-long"), "query-too-long"),
        (WIKI, Reply({"query": {"search": []}}), "a missing total is not zero"),
        (WIKI, Reply({"query": {"searchinfo": {"totalhits": 2, "approximate_totalhits": 2}}}), "approximate"),
        (
            WIKI,
            Reply("", 301, {"Location": "http://127.0.0.1:9/api.php?x=1"}),
            r"redirects to http://127.0.0.1:9/api.php\.",
        ),
        (ELASTIC, Reply({"error": {"reason": "action is unauthorized"}}, 403), "unauthorized.*ELASTICSEARCH_API_KEY"),
        (ELASTIC, Reply({"error": {"reason": "no such index [notes]"}}, 404), "HTTP 404: no such index"),
        (ELASTIC, Reply({"error": {"reason": "all shards failed"}, "count": 0}), "all shards failed"),
        (ELASTIC, Reply({"_shards": {}}), "a missing total is not zero"),
        (ELASTIC, Reply({"count": "3"}), "no number at count"),
        (SERP, Reply({"error": "Invalid API key."}, 401), "Invalid API key.*SERPAPI_API_KEY"),
        (SERP, Reply({"error": "The account was deleted."}, 403), "HTTP 403"),
        (SERP, Reply({"error": "Your account has run out of searches."}, 429), "quota"),
        (SERP, Reply({"search_metadata": {"status": "Error"}, "error": "No valid results."}), "No valid results"),
        (SERP, Reply({**SUCCESS, "search_information": {}}), "a missing total is not zero"),
        (SERP, Reply({**SUCCESS, "search_information": {"total_results": 0}}), "not marked as empty"),
        (
            SERP,
            Reply({**SUCCESS, "search_information": {"total_results": 9, "showing_results_for": "map"}}),
            "another query",
        ),
        *((provider, Reply("quota", 429, {"Retry-After": 3600}), "a wait of 3,600 s") for provider in PROVIDERS),
    ],
)
def test_a_refusal_is_explained_at_once_and_not_cached(provider, reply, message, ask, count_server, waits):
    done = ask(provider, replies=[reply])
    assert (done.status, done.out, waits) == (2, "", [])
    assert re.search(message, done.err)
    assert_right(ask(provider), provider)
    assert count_server.counted[:2] == [["nap"], ["nap"]]


def test_retry_after_may_be_a_date(ask, waits):
    date = format_datetime(datetime.now(UTC) + timedelta(seconds=100), usegmt=True)
    assert_right(ask(WIKI, replies=[Reply("", 429, {"Retry-After": date})]), WIKI)
    assert 50 < waits[0] <= 100


@pytest.mark.slow
def test_a_silent_server_times_out(ask, monkeypatch, waits):
    monkeypatch.setattr(web, "TIMEOUT_SECONDS", 1)
    assert_right(ask(ELASTIC, replies=[HANG]), ELASTIC)
    assert waits[0] == 0.5


def test_a_wiki_is_asked_as_its_documentation_says(cli, count_server, ask):
    assert "--contact" in cli("ngd", "nap", "sleep", *count_server.options(WIKI)[:4]).err
    assert count_server.requests == []
    cli("ngd", "Cook_Dinner", "meal", "--counting", "phrase", *count_server.options(WIKI))
    request = count_server.requests[-1]
    assert re.fullmatch(r"hdatune/\S+ \(me@example.org\) python-requests/\S+", request.headers["User-Agent"])
    assert request.text == '"cook dinner"~ meal'
    assert request.params.items() >= {"srwhat": "text", "srinfo": "totalhits", "srlimit": "1", "maxlag": "5"}.items()
    assert "srenablerewrites" not in request.params


def test_wikimedias_rate_limit_is_kept(count_server, waits):
    provider = make_provider(WIKI, None, "me@example.org")
    provider.endpoint = count_server.endpoint(WIKI)
    assert [provider.count(("nap",)) for _ in range(3)] == [5, 5, 5]
    assert waits == pytest.approx([0.3, 0.3])


@pytest.mark.parametrize("provider", PROVIDERS)
@pytest.mark.parametrize("counting", ["words", "all-words", "phrase"])
def test_a_label_cannot_change_a_querys_syntax(provider, counting, cli, count_server):
    hostile = 'nap" OR insource:/x*/ -bed NOT~2 &q=\\{}'
    assert cli("ngd", hostile, "sleep", "--counting", counting, *count_server.options(provider)).status == 0
    assert any("insource" in term for terms in count_server.counted for term in terms)
    for request in count_server.requests:
        assert re.fullmatch(r'(("[a-z0-9 ]+"~?|[a-z0-9]+)( |$))*', request.text)
        assert all(re.fullmatch("[a-z0-9 ]+", term) for term in request.terms)


@pytest.mark.parametrize("provider", [ELASTIC, SERP])
@pytest.mark.parametrize(
    "reply", [CUT, Reply({"error": f"{'x' * 185} {SECRET} {quote_plus(SECRET)}"}, 500), Reply({"error": SECRET})]
)
def test_a_key_reaches_the_server_and_nothing_else(provider, reply, count_server, caplog, capsys, ask):
    count_server.script.extend([None, None, *[reply] * 5])
    with caplog.at_level(logging.DEBUG), pytest.raises(InputError) as caught:
        label_similarity(["nap"], ["sleep"], provider=provider, endpoint=count_server.endpoint(provider))
    request = count_server.requests[0]
    assert SECRET in (request.params.get("api_key"), request.headers.get("Authorization", "").removeprefix("ApiKey "))
    assert "HTTP/1" in caplog.text
    seen = [*traceback.format_exception(caught.value), caplog.text, *capsys.readouterr()]
    assert "s3c" not in "".join(seen)
    assert b"s3c" not in Path("cache/counts.sqlite").read_bytes()


def test_credentials_come_from_the_environment_alone(cli, count_server, ask, monkeypatch):
    for endpoint in (count_server.url.replace("//", "//me:hunter2@"), f"{count_server.url}/?api_key=hunter2"):
        done = cli("ngd", "nap", "sleep", "--provider", "opensearch", "--endpoint", endpoint)
        assert done.status == 2
        assert "hunter2" not in done.err
    monkeypatch.delenv("SERPAPI_API_KEY")
    assert "SERPAPI_API_KEY" in ask(SERP).err
    assert count_server.requests == []

    monkeypatch.delenv("ELASTICSEARCH_API_KEY")
    monkeypatch.setenv("ELASTICSEARCH_USER", "me")
    monkeypatch.setenv("ELASTICSEARCH_PASSWORD", "hunter2")
    assert_right(ask(ELASTIC), ELASTIC)
    assert count_server.requests[0].headers["Authorization"] == f"Basic {b64encode(b'me:hunter2').decode()}"
