"""How many workers a search should have, as nodes come and go."""

import time
from collections.abc import Callable

import ray

from hdatune.config import ExecutorOptions
from hdatune.errors import SearchError

LOOK_SECONDS = 1.0
PATIENCE_SECONDS, REMINDER_SECONDS = 10.0, 60.0
FATAL_FAILED_STARTS, LONGEST_PAUSE_SECONDS = 3, 60.0


class WorkerPool:
    """``asked`` holds the ids of the trials that have not ended, and ``started`` those of them that run."""

    def __init__(self, options: ExecutorOptions, most: int, notify: Callable[[str], None]) -> None:
        self._options, self._most, self._notify = options, most, notify
        self.asked: set[str] = set()
        self.started: set[str] = set()
        self._places = self._failed_starts = 0
        self._next_look = self._next_start = 0.0
        self._next_reminder = time.monotonic() + PATIENCE_SECONDS

    @property
    def wanted(self) -> int:
        """One for each place on the cluster, unless the user names a number, which an autoscaler may then provide."""
        return min(self._options.max_concurrent or max(self._places, 1), self._most)

    @property
    def needs_another(self) -> bool:
        return len(self.asked) < self.wanted and time.monotonic() >= self._next_start

    def refresh(self) -> None:
        now, cpus = time.monotonic(), self._options.cpus_per_trial
        if now < self._next_look:
            return
        self._next_look = now + LOOK_SECONDS
        sizes = [int(node["Resources"].get("CPU", 0)) for node in ray.nodes() if node["Alive"]]
        self._places = sum(size // cpus for size in sizes)
        if self.started:
            self._next_reminder = now + PATIENCE_SECONDS
        elif now >= self._next_reminder and self._options.address is not None:
            self._next_reminder = now + REMINDER_SECONDS
            self._notify(
                f"At {time.strftime('%H:%M:%S')} no worker runs. One needs {cpus} CPU on one node. The cluster has "
                f"{sum(sizes)}, at most {max(sizes, default=0)} on a node, and "
                f"{ray.available_resources().get('CPU', 0):g} are free. The search waits for more."
            )

    def on_start(self, trial_id: str) -> None:
        self.started.add(trial_id)
        self._failed_starts = 0

    def on_loss(self, trial_id: str, cause: str) -> None:
        self.asked.discard(trial_id)
        self._next_look = 0
        if trial_id in self.started:
            self.started.remove(trial_id)
            return
        self._failed_starts += 1
        if not self.started and not self.asked and self._failed_starts >= FATAL_FAILED_STARTS:
            raise SearchError(f"No worker can start: {cause}")
        self._next_start = time.monotonic() + min(2.0 ** min(self._failed_starts, 10), LONGEST_PAUSE_SECONDS)
        self._notify(f"A worker could not start, and is tried again: {cause}")
