"""Which worker has which batch, and for how long. It runs in the caller, and knows of Ray only through messages."""

import heapq
import pickle
import time
from collections.abc import Callable
from typing import NamedTuple

from hdatune.executors.base import Event, Notice, Results
from hdatune.executors.ray_tune.messages import Answer, Assign, Joined, Kill, Loss, News, Order, Remark, Wanted
from hdatune.tuning.batch import Batch
from hdatune.tuning.scheduler import Scheduler

# By default, a candidate has hung after so many times its estimated cost, and at least so many seconds.
TIMEOUT_FACTOR, LEAST_TIMEOUT_SECONDS = 100, 600
# How often the clocks are looked at while nothing happens.
TICK_SECONDS = 0.1


class Assignment(NamedTuple):
    batch: Batch
    seconds: float
    deadline: float


class Dispatcher:
    """Feeds the workers that answer for the ``search`` of this number, which may share it ``with_caller``."""

    def __init__(
        self,
        scheduler: Scheduler,
        search: int,
        timeout: float | None,
        send: Callable[[Order], None],
        with_caller: bool = False,
    ) -> None:
        self._scheduler, self._search, self._timeout, self._send = scheduler, search, timeout, send
        self.has_joined = self.has_workers = False
        self._wanted, self._with_caller = 1, with_caller
        self._idle: list[str] = []
        self._lost: set[str] = set()
        self._assignments: dict[str, Assignment] = {}
        self._deadlines: list[tuple[float, str]] = []

    @property
    def n_workers(self) -> int:
        """Among so many the work is shared, once all have started."""
        return max(self._wanted, len(self._idle) + len(self._assignments)) + self._with_caller

    def handle(self, news: list[News]) -> list[Event]:
        """Take in what has happened, end what is overdue, and give work to every worker that can have some."""
        events = [event for each in news if (event := self._take_in(each))] + self._end_overdue()
        workers, batches = self.n_workers, {}
        while self._idle and (batch := self._scheduler.next_batch(workers)):
            worker = self._idle.pop()
            seconds = self._timeout or max(LEAST_TIMEOUT_SECONDS, round(TIMEOUT_FACTOR * batch.seconds))
            self._assignments[worker] = Assignment(batch, seconds, time.monotonic() + seconds)
            heapq.heappush(self._deadlines, (self._assignments[worker].deadline, worker))
            batches[worker] = pickle.dumps(batch)
        if batches:
            self._send(Assign(batches))
        return events

    def _take_in(self, news: News) -> Event | None:
        match news:
            case Answer() if news.search == self._search and news.worker not in self._lost:
                self.has_workers = True
                self._idle.append(news.worker)
                if news.trials is not None:
                    batch, trials = self._assignments.pop(news.worker).batch, pickle.loads(news.trials)
                    self._scheduler.tell(batch, trials)
                    return Results(batch.split, trials, news.node, news.process)
            case Loss(worker, with_its_node):
                return self._lose(worker, with_its_node=with_its_node)
            case Wanted(workers):
                self._wanted = max(workers, 1)
            case Remark(text):
                return Notice(text)
            case Joined():
                self.has_joined = True
            case Exception():
                raise news
        return None

    def _end_overdue(self) -> list[Event]:
        events: list[Event] = []
        while self._deadlines:
            deadline, worker = self._deadlines[0]
            if (assignment := self._assignments.get(worker)) and assignment.deadline == deadline:
                if time.monotonic() < deadline:
                    break
                self._send(Kill(worker))
                events += filter(None, [self._lose(worker, timeout=assignment.seconds)])
            heapq.heappop(self._deadlines)
        return events

    def _lose(self, worker: str, with_its_node: bool = False, timeout: float | None = None) -> Results | None:
        self._lost.add(worker)
        if worker in self._idle:
            self._idle.remove(worker)
        if worker not in self._assignments:
            return None
        batch = self._assignments.pop(worker).batch
        failed = self._scheduler.lose(batch, with_its_node, timeout)
        return Results(batch.split, failed, None, None) if failed else None
