"""Searches on a real cluster, whose nodes have networks and folders of their own."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from hdatune import load_run
from scripts import cluster as clusters
from tests import own_methods
from tests.conftest import (
    HDATUNE,
    QUICK_CONTROLS,
    is_running,
    outcome,
    partly_repeated_inline,
    read_candidates,
    wait_for,
)

pytestmark = [pytest.mark.cluster, pytest.mark.xdist_group("cluster")]
CANDIDATES = 1200
SEARCH = ["search", "--task", "fac-zer", "--method", "scp-ova", "--candidates", CANDIDATES, "--space", "space.yaml"]
SCP = "scp-ova: {alpha_t: {loguniform: [0.01, 100]}, tol: 0, max_iter: 50}"
SPACE = f"sampler: random\nmethods: {{{SCP}, {QUICK_CONTROLS}}}"


@pytest.fixture(scope="module")
def cluster():
    """The tests share it, and run in order: the worker node dies, and another takes its place."""
    tools = ("unshare", "nsenter", "ip")
    if not all(map(shutil.which, tools)) or subprocess.run(["unshare", "-n", "true"]).returncode:
        pytest.skip("needs ip, and the right to make a network namespace")
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as folder:
        started = clusters.start(Path(folder), workers=1, cpus=1, namespaces=True)
        yield started
        processes = [process for node in range(len(started.nodes)) for process in started.processes(node)]
        started.stop()
        wait_for(lambda: not any(map(is_running, processes)), seconds=30)


@pytest.fixture
def on_head(cluster):
    started = []

    def start(*arguments, **variables):
        with Path("errors.txt").open("w") as errors:
            command = [*cluster.inside(0), *HDATUNE, *map(str, arguments)]
            environment = cluster.environment() | variables
            started.append(subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=errors, text=True))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


def output(process, status=0):
    out, _ = process.communicate(timeout=300)
    assert process.returncode == status, Path("errors.txt").read_text()
    return out


def test_a_wrong_token_is_refused(cluster, on_head):
    output(
        on_head("submit", "--dashboard", cluster.dashboard, "--out", "run", "--", *SEARCH[:5], RAY_AUTH_TOKEN="no"), 2
    )
    assert "refuses the token" in Path("errors.txt").read_text()


def test_a_users_methods_are_submitted_resumed_and_used_though_some_raise_or_hang(cluster, on_head, tables, my_file):
    """Only the submitter has the package."""
    ours = {"PYTHONPATH": os.pathsep.join([str(own_methods.install_package()), os.environ.get("PYTHONPATH", "")])}
    own = "'my_file:Mine': {mood: [calm, angry, sleepy]}, theirs: {sharpness: {uniform: [1, 2]}}"
    Path("space.yaml").write_text(f"methods: {{{own}, {QUICK_CONTROLS}}}")
    data = ["--source", "source.csv", "--target", "target.csv", "--test-fraction", 0.3, "--space", "space.yaml"]
    methods = ["--method", "my_file:Mine", "--method", "theirs", "--candidates", 6, "--candidate-timeout", 3]
    output(on_head("submit", "--dashboard", cluster.dashboard, "--out", "run", "--", "search", *data, *methods, **ours))
    output(on_head("resume", "run", "--dashboard", cluster.dashboard, "--candidates", 8, "--trust", **ours))
    lines = [line for line in read_candidates("run") if line["role"] == "transfer"]
    errors = {line["params"]["mood"]: line["error"] for line in lines if line["status"] != "ok"}
    assert "not today" in errors.pop("angry") and "did not end within 3 seconds" in errors.pop("sleepy")
    assert (errors, sum(line["method"] == "theirs" for line in lines)) == ({}, 5)
    run = load_run("run", trust=True)
    assert {each["method"] for each in run.result["best_by_method"]} >= {"my_file:Mine", "theirs"}
    assert run.score("new.csv")["accuracy"] > 0.9


def test_a_job_uses_both_nodes_and_ends_as_a_local_search_though_one_is_killed(cluster, on_head):
    def lines():
        records = Path("run/candidates.jsonl")
        return records.read_text().count("\n") if records.exists() else 0

    Path("space.yaml").write_text(SPACE)
    following = on_head("submit", "--dashboard", cluster.dashboard, "--out", "run", "--", *SEARCH)
    wait_for(lambda: lines() > CANDIDATES / 3, seconds=240)
    cluster.kill(1)
    assert lines() < CANDIDATES
    output(following)
    assert list(load_run("run").result["nodes"]) == [cluster.ip(0), cluster.ip(1)]
    assert json.loads(output(on_head("job", "status", "run", "--json")))["status"] == "succeeded"
    assert outcome("run") == partly_repeated_inline("run")


@pytest.mark.thorough
def test_a_search_says_what_it_waits_for_and_takes_up_a_node_that_joins(cluster, on_head, tables):
    options = ["--method", "lda", "--out", "run", "--address", cluster.address, "--cpus-per-trial", 2]
    searching = on_head("search", "--target", "target.csv", *options)
    wait_for(lambda: "One needs 2 CPU on one node" in Path("errors.txt").read_text())
    cluster.add(cpus=2)
    output(searching)
    assert list(load_run("run").result["nodes"]) == [cluster.ip(len(cluster.nodes) - 1)]
