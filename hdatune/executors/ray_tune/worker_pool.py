"""How many workers an executor should have, as searches and nodes come and go."""

import re
import time
from collections.abc import Callable

import ray

from hdatune.errors import SearchError
from hdatune.executors.ray_tune.messages import Loss, News, Remark, Search, Wanted

LOOK_SECONDS = 1.0
PATIENCE_SECONDS, REMINDER_SECONDS = 10.0, 60.0
FATAL_FAILED_STARTS, LONGEST_PAUSE_SECONDS = 3, 60.0
# Ray tells the loss of a node from that of a worker only in these words.
NODE_LOSS = re.compile("ActorUnavailableError|its node has died|node was terminated")


class WorkerPool:
    """A worker is asked for, is placed on a node, and has started once it has loaded a fitter. It then stays."""

    def __init__(self, is_cluster: bool, tell: Callable[[News], None]) -> None:
        self.search, self._is_cluster, self._tell = Search(0), is_cluster, tell
        self._asked: set[str] = set()
        self._placed: set[str] = set()
        self._started: set[str] = set()
        self._wanted = self._failed_starts = 0
        self._next_look = self._next_start = self._next_reminder = 0.0

    def begin(self, search: Search) -> None:
        self._next_reminder = time.monotonic() + PATIENCE_SECONDS
        self.search, self._wanted, self._next_look = search, 0, 0

    def admit(self, worker: str) -> bool:
        """Whether to start this one too."""
        self.refresh()
        if is_needed := len(self._asked) < self._wanted and time.monotonic() >= self._next_start:
            self._asked.add(worker)
        return is_needed

    def refresh(self) -> None:
        """Want one worker for each place, unless the user names a number, which an autoscaler may then provide."""
        now, search = time.monotonic(), self.search
        if now < self._next_look:
            return
        self._next_look = now + LOOK_SECONDS
        sizes = [int(node["Resources"].get("CPU", 0)) for node in ray.nodes() if node["Alive"]]
        places = sum(size // search.cpus_per_trial for size in sizes)
        if (wanted := min(search.max_concurrent or max(places, 1), search.most_workers)) != self._wanted:
            self._wanted = wanted
            self._tell(Wanted(wanted))
        if self._placed or not wanted:
            self._next_reminder = now + PATIENCE_SECONDS
        elif now >= self._next_reminder and self._is_cluster:
            self._next_reminder = now + REMINDER_SECONDS
            text = (
                f"At {time.strftime('%H:%M:%S')} no worker runs. One needs {search.cpus_per_trial} CPU on one node. "
                f"The cluster has {sum(sizes)}, at most {max(sizes, default=0)} on a node, and "
                f"{ray.available_resources().get('CPU', 0):g} are free. The search waits for more."
            )
            self._tell(Remark(text))

    def on_placed(self, worker: str) -> None:
        self._placed.add(worker)

    def on_answer(self, worker: str) -> None:
        if worker in self._asked and worker not in self._started:
            self._started.add(worker)
            self._failed_starts = 0

    def on_loss(self, worker: str, error: str) -> None:
        self._asked.discard(worker)
        self._placed.discard(worker)
        self._next_look = 0
        self._tell(Loss(worker, bool(NODE_LOSS.search(error))))
        if worker in self._started:
            self._started.remove(worker)
            return
        self._failed_starts += 1
        cause = error.strip().rpartition("\n")[2]
        if not self._asked and self._failed_starts >= FATAL_FAILED_STARTS:
            raise SearchError(f"No worker can start: {cause}")
        self._next_start = time.monotonic() + min(2.0 ** min(self._failed_starts, 10), LONGEST_PAUSE_SECONDS)
        self._tell(Remark(f"A worker could not start, and is tried again: {cause}"))
