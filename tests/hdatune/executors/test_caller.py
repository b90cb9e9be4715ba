"""When the calling process fits candidates itself."""

import math
import threading
from dataclasses import replace
from multiprocessing import Pipe
from pathlib import Path
from types import SimpleNamespace

import pytest

from hdatune.config import ExecutorOptions, SearchOptions
from hdatune.executors.base import Notice, Workload
from hdatune.executors.ray_tune import caller
from hdatune.executors.ray_tune.caller import Caller
from hdatune.executors.ray_tune.process import Driver
from hdatune.studies.study import create_study


@pytest.fixture
def workload(tables, monkeypatch):
    monkeypatch.setattr(caller.joblib, "cpu_count", lambda: 4)
    study = create_study(SearchOptions(target="target.csv", method=["lda", "logistic"], candidates=4))
    return Workload(study.fitter(), study.plan, [{}], math.inf)


def role(workload, estimated_seconds=1, **options):
    found = Caller.of(workload, ExecutorOptions(**options), estimated_seconds)
    return found.methods, found.stays


def test_it_stays_only_in_a_short_search_with_a_core_to_spare(workload):
    assert role(workload) == ({"lda", "logistic"}, True)
    assert role(workload, estimated_seconds=1000) == role(workload, cpus_per_trial=4) == ({"lda", "logistic"}, False)


def test_it_leaves_dear_candidates_and_a_users_code_to_the_workers(workload):
    dear = replace(workload, plan=[workload.plan[0], replace(workload.plan[1], seconds=100)])
    assert role(dear) == ({"lda"}, False)
    workload.fitter.own_methods = {"lda": None}
    assert role(workload) == ({"logistic"}, False)


def test_it_runs_nothing_under_a_limit(workload):
    limited = [role(workload, max_concurrent=2), role(workload, candidate_timeout=5), role(workload, address="auto")]
    assert [*limited, role(replace(workload, time_limit=5))] == [(set(), False)] * 4


def test_workers_are_fed_while_it_fits():
    ours, theirs = Pipe()
    was_heard, scheduler = threading.Event(), SimpleNamespace(is_finished=False)

    def handle(news):
        was_heard.set()
        return [Notice(each) for each in news]

    def fit(_):
        theirs.send(["a worker waits"])
        return [was_heard.wait(30)]

    scheduler.next_batch = lambda *_, **__: SimpleNamespace(run=fit, split=0)
    scheduler.tell = lambda *_: setattr(scheduler, "is_finished", True)
    dispatcher = SimpleNamespace(handle=handle, n_workers=2)
    notice, results = Caller(None, {"lda"}, stays=True).work(Driver(Path(), ours, None), dispatcher, scheduler)
    assert (notice.text, results.trials) == ("a worker waits", [True])
