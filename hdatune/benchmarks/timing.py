"""Timing hdatune itself: a whole command from outside, or the flow of batches."""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from hdatune.config import ExecutorOptions
from hdatune.errors import SearchError
from hdatune.executors.base import Results, Workload
from hdatune.executors.ray_tune.executor import RayExecutor
from hdatune.runs import journal, layout

HDATUNE = [sys.executable, "-m", "hdatune"]
SAMPLE_SECONDS = 0.1


class Command(NamedTuple):
    """``megabytes`` is the peak memory of the command's own process plus that of its Ray driver."""

    seconds: float
    first_candidate_seconds: float
    megabytes: float
    candidates: int
    test: float


def help_seconds() -> float:
    started = time.perf_counter()
    subprocess.run([*HDATUNE, "--help"], check=True, capture_output=True)
    return time.perf_counter() - started


def time_search(*options: str, source: Path | None = None) -> Command:
    """Run this hdatune, or the one whose ``source`` is in that folder."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as output:
        records, started, first = Path(folder, layout.CANDIDATES), time.perf_counter(), 0.0
        command = [*HDATUNE, "search", *options, "--out", folder]
        process = psutil.Popen(command, stdout=output, stderr=output, cwd=source)
        watched = [process]
        peaks: dict[int, int] = {}
        while process.poll() is None:
            with suppress(psutil.Error):
                watched = watched if len(watched) > 1 else [process, *process.children()]
                peaks |= {each.pid: max(each.memory_info().rss, peaks.get(each.pid, 0)) for each in watched}
            if not first and records.exists() and records.stat().st_size:
                first = time.perf_counter() - started
            time.sleep(SAMPLE_SECONDS)
        seconds = time.perf_counter() - started
        if process.returncode:
            output.seek(0)
            raise SearchError(f"A timed search failed: {output.read()[-500:]}")
        result = json.loads(Path(folder, layout.RESULT).read_bytes())
    return Command(seconds, first, sum(peaks.values()) / 1e6, result["tried"], result["test"])


def candidates_per_second(workload: Workload, n_workers: int) -> float:
    """Run the workload, and write its records as a search does. Count from when every worker has returned a batch."""
    workers: set[int | None] = set()
    executor, count = RayExecutor(ExecutorOptions(max_concurrent=n_workers)), 0
    with tempfile.TemporaryDirectory() as folder, closing(executor.run(workload)) as events:
        for results in (event for event in events if isinstance(event, Results)):
            journal.append(Path(folder, layout.CANDIDATES), results.trials)
            if results.process not in workers:
                workers.add(results.process)
                began, count = time.perf_counter(), 0
            else:
                ended, count = time.perf_counter(), count + len(results.trials)
    if len(workers) != n_workers or not count:
        raise SearchError("A timed search ended before all its workers had started. Leave out --quick.")
    return count / (ended - began)
