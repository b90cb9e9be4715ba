"""Searches on real Ray."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import joblib
import psutil
import pytest

from hdatune import search
from hdatune.tuning import conduct
from hdatune.tuning.ray_setup import driver_environment
from tests.conftest import HDATUNE, read_candidates, run_in_process, wait_for

LONG_SEARCH = [*HDATUNE, "search", "--task", "fac-zer", "--method", "scp-ova", "--out", "run", "--candidates"]


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.fixture
def start_search():
    started = []

    def start(candidates):
        started.append(subprocess.Popen([*LONG_SEARCH, str(candidates)], stderr=subprocess.PIPE, text=True))
        wait_for(lambda: Path("run/candidates.jsonl").exists() and Path("run/candidates.jsonl").stat().st_size)
        return started[-1], psutil.Process(started[-1].pid).children(recursive=True)

    yield start
    for process in started:
        process.kill()
        process.communicate()


def test_a_private_ray_reaches_nothing_but_loopback(tables, tmp_path):
    if not all(map(shutil.which, ("unshare", "ip", "strace"))) or subprocess.run(["unshare", "-n", "true"]).returncode:
        pytest.skip("needs strace, ip, and the right to make a network namespace")
    trace = ["strace", "-f", "--seccomp-bpf", "-qq", "-e", "trace=connect,bind,sendto,sendmmsg", "-o", "trace.txt"]
    command = [*HDATUNE, "search", "--target", "target.csv", "--method", "lda", "--out", "run"]
    home = tmp_path / "home"
    home.mkdir()
    inside = ["unshare", "-n", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    subprocess.run([*inside, *trace, *command], check=True, timeout=300, env={**os.environ, "HOME": str(home)})
    calls = Path("trace.txt").read_text(errors="replace")
    addresses = set(re.findall(r'inet_(?:addr\(|pton\(AF_INET6, )"([^"]+)"', calls))
    assert "127.0.0.1" in addresses
    assert addresses <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
    assert "htons(53)" not in calls
    assert not any(home.iterdir())


def test_the_default_search_on_the_digits(monkeypatch):
    done = subprocess.run(
        [*HDATUNE, "search", "--task", "zer-fac", "--json"], capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert re.fullmatch(r"Searched [^\n]* best validation[^\n]*\n", done.stderr)
    assert result["test"] >= 0.904
    assert len({best["method"] for best in result["best_by_method"]}) == 7
    assert result["workers"] >= min(2, joblib.cpu_count())

    monkeypatch.setattr(conduct, "run_job", run_in_process)
    assert read_candidates(search("zer-fac", progress=False).path) == read_candidates("runs/zer-fac")


CALLER = """
import os, sys, ray
from pathlib import Path
from hdatune import search
from hdatune.tuning.ray_setup import start_private

start_private(2, 0, Path(sys.argv[1]))
kept, environment = ray.put("kept"), dict(os.environ)
options = dict(source="source.csv", target="target.csv", method="scp-ova", candidates=30, test_fraction=0.2)
search(**options, out="private")
assert len(ray._private.state.jobs()) == 1
search(**options, out="joined", address=ray.get_runtime_context().gcs_address)
assert len(ray._private.state.jobs()) == 2
assert ray.get(kept) == "kept" and dict(os.environ) == environment
ray.shutdown()
"""


def test_a_callers_ray_is_left_alone_and_can_be_joined(tables):
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as scratch:
        subprocess.run(
            [sys.executable, "-c", CALLER, scratch], env=driver_environment(private=True), check=True, timeout=400
        )
    assert read_candidates("joined") == read_candidates("private")


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_search_keeps_its_records_and_leaves_nothing_running(signal_number, start_search):
    process, descendants = start_search(100_000)
    scratch = Path(descendants[0].cwd())
    assert any(each.name() == "raylet" for each in descendants)
    process.send_signal(signal_number)
    assert "Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode in (130, -signal.SIGKILL)
    wait_for(lambda: not scratch.exists() and not any(map(is_running, descendants)), seconds=30)
    assert read_candidates("run")


def test_a_killed_worker_costs_no_candidate(start_search):
    process, descendants = start_search(200)
    next(each for each in descendants if re.match("ray::(BatchTrial|_Inner)", " ".join(each.cmdline()))).kill()
    _, errors = process.communicate(timeout=300)
    assert process.returncode == 0, errors
    statuses = [line["status"] for line in read_candidates("run") if line["role"] == "transfer"]
    assert len(statuses) == 200
    assert "failed" not in statuses
