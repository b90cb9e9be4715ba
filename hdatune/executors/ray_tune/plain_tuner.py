"""Ray Tune used plainly, with a trial for each setting on reused actors. `benchmark speed` times it."""

import json
import pickle
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from hdatune.errors import SearchError
from hdatune.executors.ray_tune.startup import driver_environment, start_private
from hdatune.utils.locks import scratch_folder

WORK_FILE, TIMES_FILE = "work.pickle", "times.json"


def time_trials(objective: Callable[[Any], float], settings: list[Any], cpus: int) -> list[tuple[float, float]]:
    """Return when each trial began and ended, in seconds from the start of a new process."""
    with scratch_folder() as scratch:
        (scratch / WORK_FILE).write_bytes(pickle.dumps((objective, settings, cpus)))
        started = time.time()
        command = [sys.executable, "-m", __name__, str(scratch)]
        done = subprocess.run(command, env=driver_environment(private=True), capture_output=True, text=True)
        if done.returncode:
            raise SearchError(f"Ray Tune failed: {done.stderr[-500:]}")
        return [(began - started, ended - started) for began, ended in json.loads((scratch / TIMES_FILE).read_bytes())]


def _tune(scratch: Path) -> None:
    objective, settings, cpus = pickle.loads((scratch / WORK_FILE).read_bytes())
    start_private(cpus, (scratch / WORK_FILE).stat().st_size, scratch)
    from ray import tune

    def trial(config: dict[str, Any], objective: Callable[[Any], float]) -> dict[str, float]:
        began = time.time()
        return {"score": objective(settings[config["number"]]), "began": began, "ended": time.time()}

    results = tune.Tuner(
        tune.with_parameters(trial, objective=objective),
        param_space={"number": tune.grid_search(range(len(settings)))},
        tune_config=tune.TuneConfig(reuse_actors=True, max_concurrent_trials=cpus),
        run_config=tune.RunConfig(storage_path=str(scratch / "tune"), verbose=0),
    ).fit()
    (scratch / TIMES_FILE).write_text(json.dumps([(each.metrics["began"], each.metrics["ended"]) for each in results]))


if __name__ == "__main__":
    _tune(Path(sys.argv[1]))
