"""One `Tuner.fit()` that works through a Scheduler.

A trial of Tune's is a Worker that stays. Tune places those, steps them and notices their deaths.
A trial for each batch would cost 15 to 40 ms, and Tune cancels an actor that is still starting whenever another
falls free, so nodes would stand idle.
"""

import pickle
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ray
from ray import tune
from ray.tune.search import Searcher

from hdatune.config import ExecutorOptions
from hdatune.executors.base import Event, Notice, Results, Workload
from hdatune.executors.ray_tune.trainable import Worker
from hdatune.executors.ray_tune.worker_pool import WorkerPool
from hdatune.tuning.batch import Batch
from hdatune.tuning.scheduler import Scheduler

# Ray tells the loss of a node from that of a worker only in these words.
NODE_LOSS = re.compile("ActorUnavailableError|its node has died|node was terminated")
# By default, a candidate has hung after so many times its estimated cost, and at least so many seconds.
TIMEOUT_FACTOR, LEAST_TIMEOUT_SECONDS = 100, 600

Send = Callable[[Event | None], None]


@dataclass
class Assignment:
    """``trial`` is Tune's. A batch that is ``overdue`` has had its worker killed."""

    batch: Batch
    trial: Any
    seconds: float
    since: float
    overdue: bool = False


class WorkerSearcher(Searcher):
    """Asks for a trial whenever the pool is short of one."""

    def __init__(self, pool: WorkerPool) -> None:
        super().__init__()
        self._pool = pool

    def suggest(self, trial_id: str) -> dict[str, Any] | None:
        if not self._pool.needs_another:
            return None
        self._pool.asked.add(trial_id)
        return {}

    def on_trial_complete(self, trial_id: str, result: dict[str, Any] | None = None, error: bool = False) -> None:
        """The Dispatcher hears of it too, with the cause."""

    def __getstate__(self) -> dict[str, Any]:
        # Tune pickles its searcher and callbacks for a restore that is never used.
        return {}

    def save(self, checkpoint_path: str) -> None:
        Path(checkpoint_path).touch()


class Dispatcher(tune.Callback):
    """Gives each trial its next batch before Tune steps it again: calls to an actor keep their order."""

    def __init__(self, workload: Workload, options: ExecutorOptions, send: Send) -> None:
        self.pool = WorkerPool(options, workload.n_remaining, lambda text: send(Notice(text)))
        self.scheduler, self._timeout, self._send = workload.scheduler(), options.candidate_timeout, send
        self._assignments: dict[str, Assignment] = {}

    def __getstate__(self) -> dict[str, Any]:
        return {}

    def on_step_begin(self, **_: Any) -> None:
        self.pool.refresh()
        now = time.monotonic()
        for each in self._assignments.values():
            if now > each.since + each.seconds and not each.overdue:
                each.overdue = True
                ray.kill(each.trial.temporary_state.ray_actor)

    def on_trial_start(self, trial: Any, **_: Any) -> None:
        self.pool.on_start(trial.trial_id)
        self._assign(trial)

    def on_trial_result(self, trial: Any, result: dict[str, Any], **_: Any) -> None:
        assignment = self._assignments.pop(trial.trial_id, None)
        trials = pickle.loads(result["trials"]) if assignment else []
        if assignment:
            self.scheduler.tell(assignment.batch, trials)
        if not (assignment and assignment.overdue):
            self._assign(trial)
        if assignment:
            self._send(Results(assignment.batch.split, trials, result["node_ip"], result["pid"]))

    def on_trial_error(self, trial: Any, **_: Any) -> None:
        error = Path(trial.error_file).read_text(errors="replace") if trial.error_file else ""
        if assignment := self._assignments.pop(trial.trial_id, None):
            cause = "it killed its worker twice; it may need more memory than a worker has"
            if assignment.overdue:
                cause = f"it did not end within {assignment.seconds:g} seconds, the --candidate-timeout"
            with_its_node = bool(NODE_LOSS.search(error)) and not assignment.overdue
            if failed := self.scheduler.lose(assignment.batch, cause, with_its_node):
                self._send(Results(assignment.batch.split, failed, None, None))
        self.pool.on_loss(trial.trial_id, error.strip().rpartition("\n")[2])

    def _assign(self, trial: Any) -> None:
        if batch := self.scheduler.next_batch(max(self.pool.wanted, len(self.pool.started))):
            trial.temporary_state.ray_actor.assign.remote(pickle.dumps(batch))
            seconds = self._timeout or max(LEAST_TIMEOUT_SECONDS, round(TIMEOUT_FACTOR * batch.seconds))
            self._assignments[trial.trial_id] = Assignment(batch, trial, seconds, time.monotonic())


class WhenFinished(tune.Stopper):
    """Reports the end at once, since Tune's own clearing up takes seconds and serves nothing."""

    def __init__(self, scheduler: Scheduler, send: Send) -> None:
        self._scheduler, self._send = scheduler, send

    def __getstate__(self) -> dict[str, Any]:
        return {}

    def __call__(self, trial_id: str, result: dict[str, Any]) -> bool:
        return False

    def stop_all(self) -> bool:
        if is_finished := self._scheduler.is_finished:
            self._send(None)
        return is_finished


def run_tuner(workload: Workload, options: ExecutorOptions, scratch: Path, send: Send) -> None:
    dispatcher, cpus = Dispatcher(workload, options, send), options.cpus_per_trial
    trainable = tune.with_parameters(Worker, fitter=workload.fitter, threads=cpus)
    tune.Tuner(
        tune.with_resources(trainable, {"cpu": cpus}),
        tune_config=tune.TuneConfig(
            search_alg=WorkerSearcher(dispatcher.pool),
            num_samples=-1,
            trial_dirname_creator=lambda trial: trial.trial_id,
        ),
        run_config=tune.RunConfig(
            name="hdatune",
            storage_path=str(scratch / "tune"),
            verbose=0,
            callbacks=[dispatcher],
            stop=WhenFinished(dispatcher.scheduler, send),
            checkpoint_config=tune.CheckpointConfig(checkpoint_at_end=False),
        ),
    ).fit()
