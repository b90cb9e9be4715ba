"""What a large cluster costs the processes that feed it, measured on workers that only wait."""

import math
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import psutil

from hdatune.benchmarks.waiting_worker import WORKERS_PER_TRIAL
from hdatune.config import ExecutorOptions, SearchOptions
from hdatune.executors.base import Event, Results, Workload
from hdatune.executors.ray_tune.executor import RayExecutor
from hdatune.runs.folder import RunFolder
from hdatune.studies.optimize import Usage, begin, record
from hdatune.studies.progress import ProgressReporter
from hdatune.studies.study import create_study

TRIALS = 2
WORKERS = TRIALS * WORKERS_PER_TRIAL
ENDLESS = 10**9
# Words in the command of each process that a search has only one of. The stand-ins are left out.
ROLES = {"ray_tune.driver": "driver", "ray::Exchange": "exchange", "raylet/raylet": "raylet", "gcs_server": "GCS"}


class Load(NamedTuple):
    """In so many ``seconds``, the workers returned ``work_seconds`` of candidates, for these ``cpu_seconds``."""

    seconds: float
    work_seconds: float
    cpu_seconds: dict[str, float]


class WaitingExecutor(RayExecutor):
    trainable = "hdatune.benchmarks.waiting_worker:WaitingWorker"


def time_waiting_workers(task: str, method: str, candidate_seconds: float, seconds: float) -> Load:
    """Run an endless random search, with its journal and its progress bar, and time a stretch of it."""
    study = create_study(SearchOptions(task=task, method=method))
    (budget,) = (each for each in study.plan if each.method == method)
    per_fit = candidate_seconds / len(study.task.splits[0].problem.folds)
    endless = replace(budget, adaptive=False, count=ENDLESS, ids=(range(ENDLESS),), seconds=per_fit)
    workload, loads = Workload(study.fitter(), [endless], [{}], math.inf), list[Load]()

    def for_a_while(events: Iterator[Event]) -> Iterator[Event]:
        # The stretch begins once there have been twice as many batches as workers, so that all are under way.
        batches = 0
        while batches < 2 * WORKERS:
            yield (event := next(events))
            batches += isinstance(event, Results)
        began, before, candidates = time.monotonic(), _cpu_seconds(), 0
        while time.monotonic() < began + seconds:
            yield (event := next(events))
            candidates += len(event.trials) if isinstance(event, Results) else 0
        used = {role: cpu - before[role] for role, cpu in _cpu_seconds().items()}
        loads.append(Load(time.monotonic() - began, candidates * candidate_seconds, used))

    with (
        tempfile.TemporaryDirectory() as path,
        RunFolder.create(Path(path), False, task) as folder,
        closing(WaitingExecutor(ExecutorOptions(max_concurrent=TRIALS)).run(workload)) as events,
        ProgressReporter(shown=True) as reporter,
    ):
        begin(study, folder)
        reporter.follow(study.settings() | {"planned": None})
        record(for_a_while(events), folder, reporter, Usage())
    return loads[0]


def _cpu_seconds() -> dict[str, float]:
    seconds = {"caller": time.process_time()}
    for process in psutil.Process().children(recursive=True):
        for words, role in ROLES.items():
            if words in " ".join(process.cmdline()[:3]):
                seconds[role] = sum(process.cpu_times()[:2])
    return seconds
