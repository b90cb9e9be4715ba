"""The one `Tuner.fit()` of an executor.

A trial of Tune's is a Worker that stays. Tune places those, runs them and notices their deaths.
A trial for each batch would cost 15 to 40 ms, and Tune cancels an actor that is still starting whenever another
falls free, so nodes would stand idle.
"""

from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from ray import tune
from ray.tune.search import Searcher

from hdatune.executors.ray_tune.worker_pool import WorkerPool


class WorkerSearcher(Searcher):
    """Asks for a trial whenever the pool is short of one."""

    def __init__(self, pool: WorkerPool) -> None:
        super().__init__()
        self._pool = pool

    def suggest(self, trial_id: str) -> dict[str, Any] | None:
        return {} if self._pool.admit(trial_id) else None

    def on_trial_complete(self, trial_id: str, result: dict[str, Any] | None = None, error: bool = False) -> None:
        """The Watcher hears of it too, with the cause."""

    def __getstate__(self) -> dict[str, Any]:
        # Tune pickles its searcher and callbacks for a restore that is never used.
        return {}

    def save(self, checkpoint_path: str) -> None:
        Path(checkpoint_path).touch()


class Watcher(tune.Callback):
    def __init__(self, pool: WorkerPool) -> None:
        self._pool = pool

    def __getstate__(self) -> dict[str, Any]:
        return {}

    def on_step_begin(self, **_: Any) -> None:
        self._pool.refresh()

    def on_trial_start(self, trial: Any, **_: Any) -> None:
        self._pool.on_placed(trial.trial_id)

    def on_trial_error(self, trial: Any, **_: Any) -> None:
        self._pool.on_loss(
            trial.trial_id, Path(trial.error_file).read_text(errors="replace") if trial.error_file else ""
        )


def run_tuner(pool: WorkerPool, exchange: Any, scratch: Path) -> None:
    """It runs until the process is ended."""
    cpus = pool.search.cpus_per_trial
    trainable = tune.with_parameters(resolve_name(pool.search.trainable), exchange=exchange, threads=cpus)
    tune.Tuner(
        tune.with_resources(trainable, {"cpu": cpus}),
        tune_config=tune.TuneConfig(
            search_alg=WorkerSearcher(pool), num_samples=-1, trial_dirname_creator=lambda trial: trial.trial_id
        ),
        run_config=tune.RunConfig(
            name="hdatune",
            storage_path=str(scratch / "tune"),
            verbose=0,
            callbacks=[Watcher(pool)],
            checkpoint_config=tune.CheckpointConfig(checkpoint_at_end=False),
        ),
    ).fit()
