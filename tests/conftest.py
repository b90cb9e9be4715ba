import functools
import gc
import http.server
import json
import os
import re
import shutil
import subprocess
import sys
import threading
import time
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from hypothesis import HealthCheck, settings
from threadpoolctl import threadpool_limits

from hdatune import resume
from hdatune.cli import main
from hdatune.executors import EXECUTORS
from hdatune.models.home.model import HomeModel
from hdatune.models.registry import METHODS
from tests import executors, own_methods, simulated
from tests.count_server import CountServer
from tests.job_server import TOKEN, JobServer

pytest_plugins = ["tests.link_fixtures", "tests.served"]
settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=30, suppress_health_check=list(HealthCheck)
)
settings.register_profile("long", settings.get_profile("seeded"), derandomize=False, max_examples=3000)
settings.load_profile("seeded")

HDATUNE = [sys.executable, "-m", "hdatune"]
SECRET = "s3cret/key+=="
NUMBERED = {"bed": "S4", "shower": "S1", "stove": "S5", "flush": "S2", "sofa": "S3"}
# For the space of a search in another process, which `quick_controls` cannot reach.
QUICK_CONTROLS = "lda: , kernel-ridge: , logistic: , tb: , extra-trees: {trees: 2}"
TABLE_METHODS = [name for name, method in METHODS.items() if "tables" in method.kinds]
DEFAULT_TABLE_METHODS = [name for name in TABLE_METHODS if METHODS[name].default_on]
ROOT = Path(__file__).parents[1]
OUTSIDE_DATA = Path(os.environ.get("HDATUNE_TEST_DATA", ROOT.parent / "shared" / "data"))


def pytest_collection_finish():
    """The libraries and the collected tests stay to the end, so each collection of garbage need not go through them."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(autouse=True)
def isolated(request, tmp_path, monkeypatch):
    """No test reaches the real archive, the user's cache or the working folder, or starts Ray without its marker."""
    uses_ray = any(request.node.get_closest_marker(name) for name in ("ray", "cluster"))
    monkeypatch.setenv("HDATUNE_EXECUTOR", "ray" if uses_ray else "inline")
    monkeypatch.setenv("HDATUNE_CASAS_URL", "http://127.0.0.1:9/labeled_data.zip")
    monkeypatch.setenv("HDATUNE_REVIEWS_URL", "http://127.0.0.1:9/cls-acl10-processed.tar.gz")
    monkeypatch.setenv("HDATUNE_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True, scope="session")
def one_thread():
    """Here and in the processes that tests start. Threads that compete for two cores make small fits crawl."""
    with threadpool_limits(1), pytest.MonkeyPatch.context() as patch:
        patch.setenv("OMP_NUM_THREADS", "1")
        yield


@pytest.fixture(autouse=True, scope="session")
def few_households():
    """The number travels to workers, but a command in a process of its own simulates them all."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("hdatune.tasks.homes.simulation.HOUSEHOLDS", 10)
        yield


@pytest.fixture
def outside_data():
    """Find a file of real data that may not be redistributed."""

    def find(name):
        if not (OUTSIDE_DATA / name).exists():
            pytest.skip(f"{name} may not be redistributed; set HDATUNE_TEST_DATA to a folder that has it")
        return OUTSIDE_DATA / name

    return find


@pytest.fixture
def use_executor(monkeypatch):
    """Make a class the inline executor, for searches that a command starts."""

    def use(executor):
        monkeypatch.setattr(executors, "chosen", executor, raising=False)
        monkeypatch.setitem(EXECUTORS, "inline", "tests.executors:chosen")

    return use


@pytest.fixture
def no_search(use_executor):
    use_executor(executors.Forbidden)


@pytest.fixture
def cli(monkeypatch, capsys):
    def run(*arguments):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["hdatune", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        return SimpleNamespace(status=stop.value.code or 0, out=out, err=err)

    return run


@pytest.fixture
def tables():
    """source.csv, target.csv and new.csv in the working folder, and a space that is quick to search."""
    simulated.table(0, 40, 7).to_csv("source.csv", index=False)
    simulated.table(1, 20, 4, labelled=8).to_csv("target.csv", index=False)
    simulated.table(2, 30, 4).to_csv("new.csv", index=False)


@pytest.fixture
def my_file(monkeypatch):
    """my_file.py in the working folder has the methods Mine and Plain. Later tests know nothing of it."""
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    own_methods.write_file()
    yield
    own_methods.forget()


@pytest.fixture
def homes():
    """Write the simulated homes old and new, and return the true spans of new, whose labelled day has no shower."""
    simulated.home("old", 0)
    return simulated.home("new", 1, labelled=[1], sensors=NUMBERED, unseen=["Shower"])


@pytest.fixture
def quick_controls(monkeypatch):
    """Leave out or shrink the dearer controls and a home's further forests, where a test is about something else."""
    monkeypatch.setattr("hdatune.tuning.plan.DEAREST_SECONDS", 0)
    small = replace(METHODS["home-alone"], build=lambda seed, **params: HomeModel(**{"trees": 6} | params))
    monkeypatch.setitem(METHODS, "home-alone", small)
    for forests in ("simulated", "own"):
        monkeypatch.setattr(f"hdatune.models.home.{forests}.FORESTS", 1)
    monkeypatch.setattr("hdatune.models.home.blind_spots.ROWS", 500)


@pytest.fixture
def small_budget(monkeypatch):
    """Give each method few candidates by default, where a test is not about the best score."""
    for name in ("FULL_BUDGET", "SMALL_BUDGET"):
        monkeypatch.setattr(f"hdatune.tuning.plan.{name}", (1.0, 1, 3))


@pytest.fixture
def web_folder(tmp_path):
    """A folder that a loopback server serves; ``requests`` lists what it was asked for."""
    folder, requests = tmp_path / "served", []
    folder.mkdir()

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requests.append(self.path)

        def log_error(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield SimpleNamespace(folder=folder, url=f"http://127.0.0.1:{server.server_port}", requests=requests)
        server.shutdown()


@pytest.fixture
def count_server(monkeypatch):
    monkeypatch.setenv("SERPAPI_API_KEY", SECRET)
    monkeypatch.setenv("ELASTICSEARCH_API_KEY", SECRET)
    with CountServer() as server:
        yield server
        server.released.set()
        server.shutdown()


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("RAY_AUTH_TOKEN", TOKEN)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("RAY_AUTH_TOKEN_PATH", raising=False)
    with JobServer(tmp_path / "cluster") as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def wait_for(condition, seconds=120):
    give_up = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.05)


def run_on_loopback_alone(command, environment, seconds=300):
    """Run a command in a namespace with a home folder of its own, and fail if it tries any other address."""
    if not all(map(shutil.which, ("unshare", "ip", "strace"))) or subprocess.run(["unshare", "-n", "true"]).returncode:
        pytest.skip("needs strace, ip, and the right to make a network namespace")
    trace = ["strace", "-f", "--seccomp-bpf", "-qq", "-e", "trace=connect,bind,sendto,sendmmsg", "-o", "trace.txt"]
    inside = ["unshare", "-n", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    (home := Path("home").absolute()).mkdir()
    subprocess.run([*inside, *trace, *command], check=True, timeout=seconds, env={**environment, "HOME": str(home)})
    calls = Path("trace.txt").read_text(errors="replace")
    addresses = set(re.findall(r'inet_(?:addr\(|pton\(AF_INET6, )"([^"]+)"', calls))
    assert "127.0.0.1" in addresses
    assert addresses <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
    assert "htons(53)" not in calls
    return home


def assert_one_message(done, expected):
    assert (done.status, done.out) == (2, "")
    assert done.err.startswith("Error: ")
    assert done.err.count("\n") == 1
    assert expected in done.err


def read_candidates(folder):
    """The records of a run, without their timings."""
    lines = Path(folder, "candidates.jsonl").read_text().splitlines()
    return [{key: value for key, value in json.loads(line).items() if "seconds" not in key} for line in lines]


def outcome(folder):
    """All of a run that must not depend on where it ran, or on how often it was resumed."""
    result = json.loads(Path(folder, "result.json").read_text())
    timeless = {key: value for key, value in result.items() if key not in ("seconds", "workers", "nodes")}
    folds = [read_candidates(file.parent) for file in sorted(Path(folder).glob("folds/*/candidates.jsonl"))]
    return timeless, read_candidates(folder), folds, Path(folder, "model.json").read_text()


def partly_repeated_inline(folder):
    """Return the outcome of a copy of the run, after every tenth candidate has been run again inline."""
    copy = shutil.copytree(folder, Path("repeated"))
    lines = (copy / "candidates.jsonl").read_text().splitlines(keepends=True)
    (copy / "candidates.jsonl").write_text("".join(line for number, line in enumerate(lines) if number % 10))
    assert resume(copy, executor="inline", progress=False).result["nodes"]["127.0.0.1"] >= len(lines) // 10
    return outcome(copy)
