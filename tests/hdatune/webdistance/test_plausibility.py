"""Totals that cannot all be right are asked for again, and are neither used nor kept."""

import json
import sqlite3
from contextlib import closing

import pytest

from hdatune.webdistance.plausibility import contradictions
from tests.conftest import ROOT, assert_one_message
from tests.count_server import Reply

REPORT = ROOT / "tests" / "reports" / "12-serpapi-implausible-total"
COOK, KITCHEN, BOTH = ("cook",), ("kitchen",), ("cook", "kitchen")
TRUE = {COOK: 1_840_000_000, KITCHEN: 3_120_000_000, BOTH: 612_000_000}
WRONG = [(COOK, 10), (BOTH, 24_600_000_000), (BOTH, 10), (BOTH, 0)]
PROVIDERS = ["wikipedia", "elasticsearch", "serpapi"]


def cached():
    with closing(sqlite3.connect("cache/counts.sqlite")) as database:
        return {tuple(json.loads(query)): count for query, count in database.execute("SELECT query, count FROM counts")}


def overwrite(query, count):
    """Leave a count as release 0.1 would have."""
    with closing(sqlite3.connect("cache/counts.sqlite")) as database, database:
        database.execute("UPDATE counts SET count = ? WHERE query = ?", (count, json.dumps(query)))


@pytest.fixture
def ngd(cli, count_server):
    def run(*arguments, provider="serpapi"):
        return cli("ngd", *arguments, *count_server.options(provider), "--json")

    count_server.totals = {query: [count] for query, count in TRUE.items()}
    return run


def assert_right(done):
    (pair,) = json.loads(done.out)["pairs"]
    assert (round(pair["ngd"], 3), round(pair["similarity"], 2), pair["clamped"]) == (0.493, 0.51, False)
    assert cached() == TRUE


@pytest.mark.parametrize("name", ["replies-handful.json", "replies-pair-above-single.json"])
def test_the_reported_replies(name, ngd, count_server):
    replies = json.loads((REPORT / name).read_text()).values()
    count_server.script.extend(Reply(each[0]) for each in replies)
    assert_right(ngd(*BOTH))
    assert all(request.params["no_cache"] == "true" for request in count_server.requests)
    count_server.requests.clear()
    assert_right(ngd(*BOTH))
    assert count_server.requests == []


@pytest.mark.parametrize(("query", "count"), WRONG)
def test_a_total_that_stays_implausible_stops_the_fetch(query, count, ngd, count_server):
    count_server.totals[query] = [count] * 3 + [TRUE[query]]
    done = ngd(*BOTH)
    assert (done.status, done.out) == (2, "")
    assert f"{count:,} for '{' + '.join(query)}'" in done.err.splitlines()[-1]
    assert query not in cached()
    assert_right(ngd(*BOTH))


@pytest.mark.parametrize(("query", "count"), [*WRONG, (COOK, 0)])
def test_a_cached_contradiction_is_refused_offline_and_mended_online(query, count, ngd):
    ngd(*BOTH)
    overwrite(query, count)
    assert_one_message(ngd(*BOTH, "--offline"), f"{count:,} for '{' + '.join(query)}'")
    assert_right(ngd(*BOTH))


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_wrong_count_of_an_earlier_command_is_found_out(provider, ngd, count_server):
    count_server.totals = {("nap",): [1, 5]}
    assert ngd("nap", "jog", provider=provider).status == 0
    assert ngd("nap", "sleep", provider=provider).status == 0
    assert cached() == {("nap",): 5, ("jog",): 4, ("sleep",): 6, ("jog", "nap"): 0, ("nap", "sleep"): 5}


def test_a_count_that_another_pair_contradicts_is_not_used(ngd):
    for other in ("sleep", "jog"):
        right = ngd("nap", other)
    overwrite(("nap",), 1)
    assert_one_message(ngd("nap", "jog", "--offline"), "5 for 'nap + sleep', but 1 for 'nap'")
    assert ngd("nap", "jog").out.partition('"pairs"')[2] == right.out.partition('"pairs"')[2]
    assert cached()["nap",] == 5


def test_a_fetch_that_fails_keeps_no_contradiction(ngd, count_server):
    count_server.totals[COOK] = [10]
    count_server.script.extend([None] * 4 + [Reply("no", 403)])
    assert ngd(*BOTH, "sleep").status == 2
    assert cached() == {KITCHEN: TRUE[KITCHEN], ("sleep",): 6}


def test_refresh_asks_again_too(ngd, cli, count_server):
    ngd(*BOTH)
    count_server.totals[COOK] = [10, TRUE[COOK]]
    assert cli("counts", "refresh", *count_server.options("serpapi")).status == 0
    assert cached() == TRUE


def test_a_rough_estimate_is_clamped_without_another_request(ngd, count_server):
    count_server.totals[BOTH] = [2 * TRUE[COOK]]
    assert json.loads(ngd(*BOTH).out)["pairs"][0]["clamped"]
    assert len(count_server.counted) == 3


def test_terms_of_an_exact_index_may_shun_each_other():
    assert contradictions(TRUE | {BOTH: 0}, 50_000_000_000, TRUE, are_estimates=False) == []


def test_any_query_with_fewer_terms_is_a_part():
    counts = {("a", "c"): 10, ("a", "b", "c"): 41, ("a", "d"): 1}
    (found,) = contradictions(counts, 1000, counts, are_estimates=False)
    assert str(found) == "41 for 'a + b + c', but 10 for 'a + c'"
