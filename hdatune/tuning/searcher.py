"""One `Tuner.fit()` that works through a Schedule."""

import os
import pickle
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ray import tune
from ray.tune.search import Searcher

from hdatune.models.candidate import FAILED, Record
from hdatune.tuning.job import Job
from hdatune.tuning.rounds import Batch, Schedule
from hdatune.tuning.trial import BatchTrial

# Called with a split's number, its new records, and the worker that made them.
Report = Callable[[int, list[Record], str | None], None]


class BatchSearcher(Searcher):
    def __init__(self, schedule: Schedule, workers: int, report: Report) -> None:
        super().__init__()
        self._schedule, self._workers, self._report = schedule, workers, report
        self._running: dict[str, Batch] = {}

    def suggest(self, trial_id: str) -> dict[str, Any] | str:
        if self._schedule.all_issued:
            return Searcher.FINISHED
        batch = self._schedule.next_batch(self._workers)
        if batch is None:
            # Tune ends an actor that has no trial, and a new one takes seconds to start.
            return {"batch": None}
        self._running[trial_id] = batch
        return {"batch": pickle.dumps(batch)}

    def on_trial_complete(self, trial_id: str, result: dict[str, Any] | None = None, error: bool = False) -> None:
        batch = self._running.pop(trial_id, None)
        if batch is None:
            return
        if error or result is None:
            cause = "its worker died or could not start, twice; it may have run out of memory"
            records, worker = [Record.of(candidate, FAILED, error=cause) for candidate in batch.candidates], None
        else:
            records, worker = pickle.loads(result["records"]), f"{result['node_ip']}:{result['pid']}"
        self._schedule.record(batch, records)
        self._report(batch.split, records, worker)

    def __getstate__(self) -> dict[str, Any]:
        # Tune pickles its searcher for a restore that is never used.
        return {}

    def save(self, checkpoint_path: str) -> None:
        Path(checkpoint_path).touch()


def run_tuner(job: Job, workers: int, scratch: Path, report: Report) -> None:
    schedule = Schedule(job.plan, job.folds, job.material.seed, job.deadline - time.time())
    key = f"hdatune/{os.urandom(8).hex()}/".encode()
    trainable = tune.with_parameters(BatchTrial, material=job.material, workers=workers, search_key=key)
    tune.Tuner(
        trainable,
        tune_config=tune.TuneConfig(
            search_alg=BatchSearcher(schedule, workers, report),
            num_samples=-1,
            max_concurrent_trials=workers,
            reuse_actors=True,
            trial_dirname_creator=lambda trial: trial.trial_id,
        ),
        run_config=tune.RunConfig(
            name="hdatune",
            storage_path=str(scratch / "tune"),
            verbose=0,
            checkpoint_config=tune.CheckpointConfig(checkpoint_at_end=False),
            failure_config=tune.FailureConfig(max_failures=1),
        ),
    ).fit()
    if not schedule.all_issued:
        raise RuntimeError("Tune ended before the search did")
