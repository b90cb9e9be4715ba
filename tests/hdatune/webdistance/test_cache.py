import json
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from tests.conftest import HDATUNE, assert_one_message, wait_for
from tests.count_server import HANG, Reply

LABELS = ["cook", "dinner", "meal", "sleep", "nap", "bed", "run", "jog"]
N_COUNTS = 8 + 28
CACHE = Path("cache/counts.sqlite")


@pytest.fixture
def wiki(count_server):
    return count_server.options("wikipedia")


def listed(cli, *options):
    return [
        (each["provider"], each["documents"], each["counts"])
        for each in json.loads(cli("counts", "list", "--json", *options).out)
    ]


@pytest.mark.slow
def test_a_killed_fetch_loses_no_count_and_goes_on(cli, count_server, wiki):
    count_server.script.extend([None] * 21 + [HANG])
    with subprocess.Popen([*HDATUNE, "ngd", *LABELS, *wiki], stderr=subprocess.DEVNULL) as process:
        wait_for(lambda: len(count_server.requests) == 22)
        process.kill()
    assert listed(cli) == [("wikipedia", 100, 20)]
    before = count_server.counted[:20]
    count_server.requests.clear()
    count_server.documents.append("an index that grows a little keeps its counts")
    assert "Up to 16 requests" in cli("ngd", *LABELS, *wiki).err
    assert len(count_server.counted) == 16
    assert not any(terms in before for terms in count_server.counted)
    assert listed(cli) == [("wikipedia", 100, N_COUNTS)]


@pytest.mark.slow
def test_eight_processes_share_one_new_cache(cli, wiki):
    commands = [[*HDATUNE, "ngd", *LABELS[turn:], *LABELS[:turn], *wiki, "--json"] for turn in range(8)]
    processes = [
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) for command in commands
    ]
    outputs = [process.communicate(timeout=120) for process in processes]
    assert [process.returncode for process in processes] == [0] * 8, outputs
    answers = [
        {frozenset((pair["a"], pair["b"])): pair["ngd"] for pair in json.loads(out)["pairs"]} for out, _ in outputs
    ]
    assert all(answer == answers[0] for answer in answers)
    assert listed(cli) == [("wikipedia", 100, N_COUNTS)]


@pytest.mark.parametrize(
    "damage", [lambda _: b"no database" * 99, lambda good: good[:5000], lambda good: good[:4096] + b"\xff" * len(good)]
)
def test_a_damaged_cache_is_explained_and_left_alone(damage, cli, wiki):
    cli("ngd", *LABELS, *wiki)
    content = damage(CACHE.read_bytes())
    CACHE.write_bytes(content)
    for command in (["ngd", *LABELS, *wiki], ["counts", "list"], ["counts", "clear"]):
        assert_one_message(cli(*command), "is damaged")
    assert CACHE.read_bytes() == content


def test_other_databases_are_refused(cli, wiki):
    cli("ngd", *LABELS, *wiki)
    for path, statement, message in [
        ("mine.db", "CREATE TABLE mine (x)", "not a cache"),
        (CACHE, "PRAGMA user_version = 2", "has format 2"),
    ]:
        with closing(sqlite3.connect(path)) as database:
            database.execute(statement)
        assert_one_message(cli("ngd", *LABELS, *wiki, "--cache", path), message)
    assert_one_message(cli("ngd", *LABELS, *wiki, "--cache", "."), "Cannot use the cache")


def test_offline_never_connects_and_names_what_is_missing(cli, count_server, wiki):
    online = cli("ngd", "nap", "sleep", *wiki)
    count_server.requests.clear()
    assert cli("ngd", "nap", "sleep", *wiki[:4], "--offline").out == online.out
    assert_one_message(cli("ngd", "nap", "sleep", "bed", *wiki, "--offline"), ": bed, bed + nap, bed + sleep.")
    assert count_server.requests == []


def test_counts_belong_to_their_provider_endpoint_and_size(cli, count_server, wiki):
    cli("ngd", "nap", "sleep", *wiki)
    assert cli("ngd", "nap", "sleep", *count_server.options("elasticsearch"), "--offline").status == 2
    assert cli("ngd", "nap", "sleep", *wiki[:3], f"{count_server.url}/other", "--offline").status == 2
    count_server.documents *= 2
    count_server.requests.clear()
    assert json.loads(cli("ngd", "nap", "bed", *wiki, "--json").out)["documents"] == 200
    assert count_server.counted == [["nap"], ["bed"], ["bed", "nap"]]
    assert json.loads(cli("ngd", "nap", "sleep", *wiki, "--json", "--offline").out)["documents"] == 100


def test_refresh_keeps_the_old_counts_until_it_has_all_the_new(cli, count_server, wiki):
    old = cli("ngd", "nap", "sleep", *wiki).out
    count_server.documents += ["sleep"] * 50
    count_server.script.extend([None, None, Reply("no", 403)])
    assert cli("counts", "refresh", *wiki).status == 2
    assert cli("ngd", "nap", "sleep", *wiki, "--offline").out == old
    assert "Refreshed 3 counts" in cli("counts", "refresh", *wiki).out
    assert listed(cli) == [("wikipedia", 150, 3)]
    assert cli("ngd", "nap", "sleep", *wiki, "--offline").out != old


def test_an_interrupted_refresh_of_a_growing_wiki_goes_on_with_the_oldest(cli, count_server, wiki):
    cli("ngd", "nap", "sleep", *wiki)
    with closing(sqlite3.connect(CACHE)) as database, database:
        database.execute("UPDATE counts SET date = '2001-01-01T00:00:00Z'")
    count_server.requests.clear()
    for _ in range(2):
        count_server.documents.append("another")
        count_server.script.extend([None, None, Reply("no", 403)])
        assert "The query was" in cli("counts", "refresh", *wiki).err
    first, refused, second, _ = count_server.counted
    assert first != refused == second
    assert listed(cli) == [("wikipedia", 100, 3)]


@pytest.mark.slow
def test_export_import_and_clear(cli, count_server, wiki):
    online = cli("ngd", *LABELS, "睡眠", *wiki, "--json").out
    cli("ngd", "nap", "sleep", *count_server.options("elasticsearch"))
    assert count_server.endpoint("wikipedia") in cli("counts", "list").out
    assert cli("counts", "export", "all.json").status == 0
    for _ in range(2):
        assert cli("counts", "import", "all.json", "--cache", "far.sqlite").status == 0
    assert cli("ngd", *LABELS, "睡眠", *wiki, "--json", "--offline", "--cache", "far.sqlite").out == online

    assert "Deleted 3 counts" in cli("counts", "clear", "--provider", "opensearch").out
    assert listed(cli) == [("wikipedia", 100, N_COUNTS + 1)]
    assert cli("counts", "export", CACHE, "--overwrite").status == 2
    cli("counts", "clear")
    assert listed(cli) == []


def test_an_import_keeps_later_counts_and_is_all_or_nothing(cli, wiki):
    before = cli("ngd", "nap", "sleep", *wiki).out
    cli("counts", "export", "all.json")
    export = json.loads(Path("all.json").read_text())
    counts = export["snapshots"][0]["counts"]
    counts[0] |= {"count": 99, "date": "2001-01-01T00:00:00+02:00"}
    Path("old.json").write_text(json.dumps(export), encoding="utf-8-sig")
    assert cli("counts", "import", "old.json").status == 0
    assert cli("ngd", "nap", "sleep", *wiki).out == before

    counts[-1]["count"] = -1
    Path("bad.json").write_text(json.dumps(export))
    assert_one_message(cli("counts", "import", "bad.json", "--cache", "new.sqlite"), "snapshots.0.counts.2.count")
    assert listed(cli, "--cache", "new.sqlite") == []
