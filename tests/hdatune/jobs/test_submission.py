"""`submit` and `job`, against a stand-in for the Jobs API. test_cluster.py has the real one."""

import json
import re
import shutil
import tomllib
from pathlib import Path

import pandas as pd
import pytest

from hdatune import load_run, search
from hdatune.jobs import messages
from hdatune.jobs.dashboard import Dashboard
from hdatune.utils import versions
from tests.conftest import ROOT, assert_one_message, outcome, read_candidates
from tests.job_server import TOKEN

pytestmark = pytest.mark.usefixtures("tables", "quick_controls")
SEARCH = ["--method", "scp-ova", "--method", "lsdhtl-wia", "--candidates", 8, "--space", "quick.yaml"]
SPACE = """\
methods:
  scp-ova: {alpha_t: {loguniform: [0.1, 10]}}
  lsdhtl-wia: {lambda: {loguniform: [0.1, 10]}, max_iter: 2}
  lda: {shrinkage: [0.1, 0.4]}
"""


@pytest.fixture
def submit(cli, server):
    Path("quick.yaml").write_text(SPACE)

    def run(*flags, options=SEARCH, folder=Path(), url=server.url):
        data = ["--source", folder / "source.csv", "--target", folder / "target.csv"]
        return cli("submit", "--dashboard", url, "--out", "run", *flags, "--", "search", *data, *options)

    return run


def local():
    options = {"method": ["scp-ova", "lsdhtl-wia"], "candidates": 8, "space": "quick.yaml"}
    return search(source="source.csv", target="target.csv", progress=False, **options).path


@pytest.mark.slow
def test_a_job_is_collected_later_into_the_folder_of_a_local_search(submit, server, cli):
    expected = local()
    server.shown_lines = 20
    assert "hdatune job collect run" in submit("--no-wait").out
    status = json.loads(cli("job", "status", "run", "--json").out)
    assert status["status"] == "running"
    assert 0 < status["tried"] < status["planned"] == 50
    assert_one_message(cli("resume", "run"), "still running")
    assert_one_message(submit("--overwrite"), "a job that is not collected")
    assert_one_message(cli("predict", "run", "new.csv", "--out", "out.csv"), "hdatune job collect")

    closed = "http://127.0.0.1:9"
    Path("run/job.json").write_text(Path("run/job.json").read_text().replace(server.url, closed))
    assert_one_message(cli("resume", "run", "--dashboard", server.url), "still running")
    assert "is unreachable" in cli("resume", "run", "--dashboard", closed).err
    Path("run/job.json").write_text(Path("run/job.json").read_text().replace(closed, server.url))

    server.shown_lines = None
    Path("source.csv").unlink()
    assert json.loads(cli("job", "collect", "run", "--json").out) == load_run("run").result
    assert outcome("run") == outcome(expected)
    files = [{file.relative_to(run) for file in run.rglob("*")} for run in (Path("run"), expected)]
    assert files[0] == files[1] | {Path("job.json")}
    pd.testing.assert_frame_equal(load_run("run").predict("new.csv"), load_run(expected).predict("new.csv"))
    assert not any(TOKEN.encode() in file.read_bytes() for file in Path("run").glob("*.json"))

    server.jobs.clear()
    assert "succeeded and collected, 50 of 50" in cli("job", "status", "run").out
    assert cli("job", "collect", "run").status == 0


@pytest.mark.slow
def test_a_stopped_job_gives_its_best_model_so_far_and_can_go_on(submit, server, cli):
    server.shown_lines = 20
    submit("--no-wait")
    assert "has stopped" in cli("job", "stop", "run").out
    shutil.move("source.csv", "away.csv")
    assert "source.csv does not exist" in cli("job", "collect", "run").err
    shutil.move("away.csv", "source.csv")
    assert "An interruption ended the search" in cli("job", "collect", "run").out
    recorded, server.shown_lines = load_run("run").result["tried"], None
    assert cli("resume", "run", "--dashboard", server.url).status == 0
    assert load_run("run").result["nodes"] == {"there": 50 - recorded}
    assert outcome("run") == outcome(local())


@pytest.mark.slow
@pytest.mark.thorough
def test_a_lost_job_is_resumed_here(submit, server, cli):
    server.shown_lines = 20
    submit("--no-wait")
    assert read_candidates("run")
    server.jobs.clear()
    done = cli("resume", "run")
    assert "The job is taken as lost" in done.err
    assert outcome("run") == outcome(local())


@pytest.mark.slow
@pytest.mark.thorough
def test_data_that_lies_only_on_the_cluster(submit, server, cli, tmp_path):
    expected, there = local(), tmp_path / "there"
    assert_one_message(submit("--data-on-cluster"), "must be an absolute path")
    done = submit("--data-on-cluster", "--no-wait", folder=there)
    assert (done.status, f"{there}/source.csv does not exist" in done.err) == (2, True)

    there.mkdir()
    for name in ("source.csv", "target.csv"):
        shutil.move(name, there)
    assert submit("--data-on-cluster", folder=there).status == 0
    assert outcome("run") == outcome(expected)
    assert_one_message(cli("resume", "run", "--candidates", 10), "is on a cluster")
    assert cli("resume", "run", "--candidates", 10, "--dashboard", server.url).status == 0
    assert load_run("run").result["candidates"]["transfer"] == 10


@pytest.mark.slow
def test_a_failed_search_is_a_failed_job(submit, cli):
    Path("space.yaml").write_text("methods: {scp-ecoc: {code: random, code_length: 1}}")
    done = submit(options=["--space", "space.yaml", "--method", "scp-ecoc"])
    assert (done.status, "Error: Every candidate failed" in done.err) == (1, True)
    assert json.loads(cli("job", "status", "run", "--json").out)["status"] == "failed"
    assert cli("job", "collect", "run").status == 1


@pytest.mark.slow
def test_a_missing_dependency_is_named_before_the_search_and_the_old_run_stays(submit, server):
    search(target="target.csv", method="lda", out="run", progress=False)
    server.prelude = "have = versions.installed(); versions.installed = lambda: have | {'optuna': None}"
    done = submit("--no-wait", "--overwrite")
    assert (done.status, "Error: The cluster lacks optuna." in done.err) == (2, True)
    assert load_run("run").result["method"] == "lda"
    assert not Path("run/replacement.partial").exists()


@pytest.mark.slow
def test_what_is_wrong_is_said_before_anything_is_sent(submit, server, monkeypatch, cli):
    assert_one_message(submit(options=["--method", "scp"]), "Unknown method")
    assert_one_message(submit(folder=Path("nowhere")), "does not exist")
    assert_one_message(submit(options=["--address", "auto"]), "--address goes with")
    assert_one_message(cli("submit", "--dashboard", server.url, "--out", "run", "--", "ngd"), "give `search`")
    assert_one_message(submit(url="http://127.0.0.1:9"), "is unreachable")
    assert_one_message(submit(url="http://[::1:9"), "is unreachable")
    assert_one_message(submit(url="ray://127.0.0.1:9"), "takes the address of Ray's dashboard")
    with monkeypatch.context() as patch:
        patch.setattr("hdatune.jobs.package.UPLOAD_LIMIT", 2**20)
        assert_one_message(submit(), "upload limit is 1 MiB. Copy the data")
    server.ray_version = "2.9.3"
    assert_one_message(submit(), "other versions: ray 2.9.3 (here 2.")
    monkeypatch.setenv("RAY_AUTH_TOKEN", "wrong")
    assert_one_message(submit(), "refuses the token")
    monkeypatch.delenv("RAY_AUTH_TOKEN")
    assert_one_message(submit(), "asks for a token")
    Path(".ray").mkdir()
    Path(".ray/auth_token").write_text(f"{TOKEN}\r\n", encoding="utf-8-sig")
    assert_one_message(submit(), "other versions")
    assert not server.packages
    assert not Path("run").exists()


def test_other_numerical_libraries_are_only_a_warning():
    ours = versions.installed()
    assert versions.compare(ours, ours | {"rich": "1.0"}, "It") == []
    assert "numpy 2.0.0 (here" in versions.compare(ours, ours | {"numpy": "2.0.0"}, "It")[0]


def test_the_cluster_is_asked_for_every_dependency_but_that_of_the_command_line():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert {re.match(r"[\w-]+", each)[0] for each in declared} - set(versions.NEEDED) == {"matplotlib", "typer"}


def test_a_log_writes_only_the_files_of_a_run(tmp_path):
    Path("from").mkdir()
    Path("from/best.yaml").write_text("text")
    (packed,) = messages.pack(Path("from")).values()
    messages.unpack({"best.yaml": packed, "../outside": packed}, Path("to"), ["best.yaml"])
    assert Path("to/best.yaml").read_text() == "text"
    assert not Path("outside").exists()


@pytest.mark.slow
def test_the_token_goes_to_no_address_that_someone_else_wrote_into_a_run(submit, server, cli):
    server.shown_lines = 20
    submit("--no-wait")
    job, elsewhere = json.loads(Path("run/job.json").read_text()), "http://127.0.0.2:9"
    Path("run/job.json").write_text(json.dumps(job | {"dashboard": elsewhere}))
    assert_one_message(cli("job", "status", "run"), "name it with --dashboard")
    assert cli("job", "status", "run", "--dashboard", server.url).status == 0
    Path("run/job.json").write_text(json.dumps(job | {"dashboard": elsewhere, "seal": Dashboard(elsewhere).seal}))
    assert_one_message(cli("job", "status", "run"), "is unreachable")


@pytest.mark.slow
def test_a_cluster_without_authentication_is_sent_no_token(submit, server, cli, monkeypatch):
    monkeypatch.delenv("RAY_AUTH_TOKEN")
    Path(".ray").mkdir()
    Path(".ray/auth_token").write_text("left by some earlier Ray")
    server.token, server.shown_lines = None, 3
    assert submit("--no-wait", options=["--method", "scp-ova", "--candidates", 2]).status == 0
    assert "running" in cli("job", "status", "run").out


def test_a_job_that_was_sent_without_a_token_is_asked_without_one(server):
    assert Dashboard.stored("http://127.0.0.2:9", seal=None)._headers == {}
    assert Dashboard.stored(server.url, seal=None).ray_version() == server.ray_version


def test_a_failure_of_tls_is_called_one(submit, server):
    assert_one_message(submit(url=server.url.replace("http:", "https:")), "TLS with the Ray dashboard at https://127")


@pytest.mark.slow
def test_the_message_of_a_job_that_crashed_is_short_and_has_its_last_words(submit, server):
    server.prelude = (
        """print('hdatune-job-1 {"kind": "x", "files": "' + 'A' * 30_000 + '"}'); sys.exit('word ' * 900)"""
    )
    done = submit()
    message = done.err[done.err.index("Error: The job failed") :]
    assert (done.status, "word word" in message, "AAAA" in message) == (1, True, False)
    assert len(message) < 500
