"""Searches on real Ray."""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import joblib
import psutil
import pytest

from hdatune import SearchError, load_run, resume, search
from hdatune.config import ExecutorOptions, SearchOptions
from hdatune.executors.base import Results, Workload
from hdatune.executors.inline import InlineExecutor
from hdatune.executors.ray_tune import executor
from hdatune.executors.ray_tune.startup import driver_environment
from hdatune.studies.study import create_study
from tests import poison
from tests.conftest import (
    HDATUNE,
    QUICK_CONTROLS,
    is_running,
    outcome,
    partly_repeated_inline,
    read_candidates,
    run_on_loopback_alone,
    wait_for,
)

pytestmark = pytest.mark.ray
LONG_SEARCH = [*HDATUNE, "search", "--task", "fac-zer", "--method", "scp-ova", "--space", "quick.yaml", "--out", "run"]


@pytest.fixture(autouse=True)
def quick_space():
    Path("quick.yaml").write_text(f"methods: {{scp-ova: {{alpha_t: {{loguniform: [0.01, 100]}}}}, {QUICK_CONTROLS}}}")


@pytest.fixture
def start_search():
    started = []

    def start(candidates):
        started.append(
            subprocess.Popen(
                [*LONG_SEARCH, "--candidates", str(candidates), "--max-concurrent", "1"],
                stderr=subprocess.PIPE,
                text=True,
            )
        )
        wait_for(lambda: Path("run/candidates.jsonl").exists() and Path("run/candidates.jsonl").stat().st_size)
        return started[-1], psutil.Process(started[-1].pid).children(recursive=True)

    yield start
    for process in started:
        process.kill()
        process.communicate()


def test_a_private_ray_reaches_nothing_but_loopback(tables):
    command = [*HDATUNE, "search", "--target", "target.csv", "--method", "lda", "--out", "run", "--max-concurrent", "1"]
    assert not any(run_on_loopback_alone(command, os.environ).iterdir())


def test_the_default_search_on_the_digits():
    command = [*HDATUNE, "search", "--task", "zer-fac", "--candidates", "40", "--json"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert re.fullmatch(r"Searched [^\n]* best validation[^\n]*\n", done.stderr)
    assert result["test"] >= 0.904
    assert len({best["method"] for best in result["best_by_method"]}) == 10
    assert result["workers"] >= min(2, joblib.cpu_count())

    assert partly_repeated_inline("runs/zer-fac") == outcome("runs/zer-fac")


def test_one_ray_serves_many_searches_and_the_caller_works_until_it_is_relieved_or_beside_a_worker(tables, monkeypatch):
    def processes(**options):
        """Return who ran the batches of a search, once its trials are seen to be those of the inline executor."""
        study = create_study(SearchOptions(target="target.csv", **{"method": "lda", "candidates": 6} | options))
        workload = Workload(study.fitter(), study.plan, [{}], study.time_limit)
        on_ray, inline = ([each for each in one.run(workload) if isinstance(each, Results)] for one in executors)
        trials = [
            {each.id: replace(each, seconds=0) for some in run for each in some.trials} for run in (on_ray, inline)
        ]
        assert trials[0] == trials[1]
        return {each.process for each in on_ray}

    monkeypatch.setattr(executor.joblib, "cpu_count", lambda: 1)
    Path("mine.py").write_text("from sklearn.naive_bayes import GaussianNB\nclass Mine(GaussianNB): ...")
    with executor.RayExecutor(ExecutorOptions()) as on_ray:
        executors = [on_ray, InlineExecutor(ExecutorOptions())]
        assert processes() == {None}
        (worker,) = processes(method="mine:Mine", candidates=None)
        assert processes(seed=1) == processes(method="logistic") == {worker}
        monkeypatch.setattr(executor.joblib, "cpu_count", lambda: 2)
        assert processes(method="logistic", candidates=30) == {worker, os.getpid()}
        worker = psutil.Process(worker)
        assert worker.pid != os.getpid()
    assert not is_running(worker)


CALLER = """
import os, sys, ray
from pathlib import Path
from hdatune import search
from hdatune.executors.ray_tune.startup import start_private

start_private(2, 0, Path(sys.argv[1]))
kept, environment = ray.put("kept"), dict(os.environ)
options = dict(source="source.csv", target="target.csv", method="scp-ova", space="quick.yaml", candidates=30)
options |= dict(test_fraction=0.2, max_concurrent=1)
search(**options, out="private")
assert len(ray._private.state.jobs()) == 1
search(**options, out="joined", address=ray.get_runtime_context().gcs_address)
assert len(ray._private.state.jobs()) == 2
assert ray.get(kept) == "kept" and dict(os.environ) == environment
ray.shutdown()
"""


@pytest.mark.thorough
def test_a_callers_ray_is_left_alone_and_can_be_joined(tables):
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as scratch:
        subprocess.run(
            [sys.executable, "-c", CALLER, scratch], env=driver_environment(private=True), check=True, timeout=400
        )
    assert read_candidates("joined") == read_candidates("private")


@pytest.mark.parametrize("signal_number", [signal.SIGTERM, pytest.param(signal.SIGKILL, marks=pytest.mark.thorough)])
def test_an_interrupted_search_leaves_nothing_running_and_is_resumed(signal_number, start_search):
    process, descendants = start_search(200)
    scratch = Path(descendants[0].cwd())
    assert any(each.name() == "raylet" for each in descendants)
    wait_for(lambda: '"transfer"' in Path("run/candidates.jsonl").read_text())
    process.send_signal(signal_number)
    assert "Traceback" not in process.communicate(timeout=60)[1]
    wait_for(lambda: not scratch.exists() and not any(map(is_running, descendants)), seconds=30)
    if signal_number == signal.SIGTERM:
        assert (process.returncode, load_run("run").result["method"]) == (143, "scp-ova")
    assert len(read_candidates("run")) < 200
    whole = search("fac-zer", method="scp-ova", space="quick.yaml", candidates=200, executor="inline", progress=False)
    assert outcome(resume("run", executor="inline", progress=False).path) == outcome(whole.path)


def test_crashes_and_hangs_cost_only_the_candidates_that_always_cause_them(tables, monkeypatch, tmp_path):
    values = [1, 2, 3, 4, 5, 6, poison.CRASH, poison.HANG, poison.CRASH_ONCE]
    Path("space.yaml").write_text(f"methods: {{scp-ova: {{alpha_t: {values}}}}}")
    monkeypatch.setenv("POISON_FOLDER", str(tmp_path))
    on_ray = {"executor": poison.ray_with(poison.Poisoned), "candidate_timeout": 2, "max_concurrent": 2}
    search(target="target.csv", space="space.yaml", out="run", progress=False, **on_ray)
    errors = {line["params"]["alpha_t"]: line["error"] for line in read_candidates("run")}
    assert "killed its worker twice" in errors.pop(poison.CRASH)
    assert "did not end within 2 seconds" in errors.pop(poison.HANG)
    assert errors == dict.fromkeys([1, 2, 3, 4, 5, 6, poison.CRASH_ONCE])
    assert Path("crashed").exists()


@pytest.mark.thorough
def test_workers_that_cannot_start_end_the_search_with_the_cause(tables):
    with (
        pytest.warns(UserWarning, match="could not start"),
        pytest.raises(SearchError, match=r"No worker.*on no worker"),
    ):
        search(
            target="target.csv",
            method="lda",
            executor=poison.ray_with(poison.Unusable),
            max_concurrent=1,
            progress=False,
        )


def test_a_port_that_is_not_rays_is_given_up(tables, web_folder, monkeypatch, cli):
    monkeypatch.setattr(executor, "JOIN_PATIENCE_SECONDS", 0.1)
    monkeypatch.setattr(executor, "JOIN_SECONDS", 0.2)
    done = cli("search", "--target", "target.csv", "--address", web_folder.url.removeprefix("http://"))
    assert (done.status, "slow to answer" in done.err, "Could not join" in done.err) == (2, True, True)
