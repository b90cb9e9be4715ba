"""Fixtures for the tests of `serve`."""

import functools
import shutil
import time
from pathlib import Path

import pandas as pd
import pytest
from starlette.testclient import TestClient

from casas.simulation import EXAMPLE_SENSORS, EXAMPLE_ZONE
from hdatune.live.household.clock import DAY, Clock
from hdatune.live.learning import child
from hdatune.live.learning.learner import Learner
from hdatune.live.service import Service
from hdatune.live.web.app import make_app
from hdatune.live.web.guard import Access
from hdatune.runs.layout import live_folder

at = Clock(EXAMPLE_ZONE).read


@functools.cache
def _described(live_run):
    run = shutil.copytree(live_run, live_run.with_name("described"))
    live_folder(run).mkdir()
    child.work(run, is_live=False, fit=False)
    return run


@pytest.fixture
def run(live_run):
    """A copy of the shared run that has been served before."""
    return shutil.copytree(_described(live_run), Path("my-home").absolute())


@pytest.fixture
def by_hand(monkeypatch):
    """The learner does only the jobs that a test asks for, and in this process, which has its libraries loaded."""

    def run_here(learner, fit):
        child.work(learner._run, learner._archive is not None, fit, **learner._moved)
        return True

    monkeypatch.setattr(Learner, "start", lambda _: None)
    monkeypatch.setattr(Learner, "_run_child", run_here)
    monkeypatch.setattr("hdatune.tasks.homes.simulation.HOUSEHOLDS", 4)


@pytest.fixture
def service(run, by_hand):
    with Service(run) as service:
        yield service


def client_of(service, access=Access(), prefix=""):  # noqa: B008
    return TestClient(make_app(service, access, prefix), "http://127.0.0.1:8321")


@pytest.fixture
def client(service):
    return client_of(service)


def put_in_history(fake, log, seconds, shift=0):
    """Give a stand-in the last ``seconds`` of a log, moved by whole days so that it runs up to the present."""
    rows, now = pd.read_csv(log, dtype=str), time.time()
    times = (pd.to_datetime(rows["last_changed"]) - pd.Timestamp(0, tz="UTC")).dt.total_seconds() + shift
    times += ((now - times.max()) // DAY + 1) * DAY
    for entity in EXAMPLE_SENSORS:
        fake.add(entity)
        fake.set(entity, "0.2" if entity.startswith("sensor") else "off", now - seconds - 1)
    for entity, state, moment in zip(rows["entity_id"], rows["state"], times, strict=True):
        if now - seconds < moment < now:
            fake.set(entity, state, moment)
