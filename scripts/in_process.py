"""Searches without Ray, for tests and for scripts that run many. tests/test_ray.py shows that results are the same."""

import tempfile
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

import pandas as pd
from threadpoolctl import threadpool_limits

import hdatune
from hdatune.evaluation.cross_validation import Workbench
from hdatune.executors.base import Job, Results
from hdatune.studies import optimize


def run_in_process(job: Job, workers: int = 1) -> Generator[Results, None, None]:
    """Work through a job as Tune would."""
    schedule, bench = job.schedule(), Workbench(job.material)
    while not schedule.is_finished:
        batches = [batch for batch in (schedule.next_batch(workers) for _ in range(workers)) if batch]
        for batch in reversed(batches):
            records = batch.run(bench)
            schedule.record(batch, records)
            yield Results(batch.split, records, "here", 0)


@contextmanager
def without_ray() -> Iterator[None]:
    with patch.object(optimize, "run_job", run_in_process), threadpool_limits(1):
        yield


def search(*task: str, **options: Any) -> tuple[dict[str, Any], pd.DataFrame]:
    """Return the result, and the predictions for the first held-out part."""
    with tempfile.TemporaryDirectory() as run, without_ray():
        result = hdatune.search(*task, out=run, progress=False, **options).result
        return result, pd.read_csv(Path(run, "folds", "1", "predictions.csv"))
