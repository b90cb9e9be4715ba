"""What the calling process fits by itself, while Ray's workers start and, in a short search, beside them."""

import math
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from multiprocessing import Pipe
from multiprocessing.connection import Connection, wait
from typing import Self

import joblib

from hdatune.config import ExecutorOptions
from hdatune.executors.base import Event, Results, Workload
from hdatune.executors.ray_tune.dispatcher import TICK_SECONDS, Dispatcher
from hdatune.executors.ray_tune.process import Driver
from hdatune.models.fitters.base import Fitter
from hdatune.tuning.scheduler import Scheduler

# The caller takes no dearer candidate: that might need more memory than there is, and nothing could end it.
DEAREST_SECONDS = 10.0
# Up to this much estimated work for each core, the seconds that one more worker takes to start are worth saving.
SHORT_SEARCH_SECONDS = 60.0


def local_places(options: ExecutorOptions) -> int:
    return joblib.cpu_count() // options.cpus_per_trial


@dataclass(frozen=True)
class Caller:
    """It runs candidates of these ``methods`` until a worker is ready. If it ``stays``, it takes a worker's place."""

    fitter: Fitter
    methods: set[str]
    stays: bool

    @classmethod
    def of(cls, workload: Workload, options: ExecutorOptions, estimated_seconds: float) -> Self:
        """It runs no user's code, and nothing at all if the user has set a place or a limit."""
        if options.address or options.max_concurrent or options.candidate_timeout or math.isfinite(workload.time_limit):
            return cls(workload.fitter, set(), False)
        folds, places = max(*workload.folds, 1), local_places(options)
        planned = {budget.method: budget.seconds * folds for budget in workload.plan}
        methods = {name for name in planned.keys() - workload.fitter.own_methods if planned[name] <= DEAREST_SECONDS}
        is_short = estimated_seconds <= places * SHORT_SEARCH_SECONDS
        return cls(workload.fitter, methods, places > 1 and is_short and methods == planned.keys())

    def work(self, driver: Driver, dispatcher: Dispatcher, scheduler: Scheduler) -> Iterator[Event]:
        """While it fits, a thread feeds the workers. The two take turns at the scheduler, so that needs no lock."""
        with ThreadPoolExecutor(1) as helper:
            while not scheduler.is_finished and (self.stays or not dispatcher.has_workers):
                if batch := scheduler.next_batch(dispatcher.n_workers, among=self.methods):
                    ended, running = Pipe(duplex=False)
                    feeding = helper.submit(_feed_until, ended, driver, dispatcher)
                    with running:
                        trials = batch.run(self.fitter)
                    yield from feeding.result()
                    scheduler.tell(batch, trials)
                    yield Results(batch.split, trials, "127.0.0.1", os.getpid() if self.stays else None)
                yield from dispatcher.handle(driver.receive(0 if batch else TICK_SECONDS))


def _feed_until(ended: Connection, driver: Driver, dispatcher: Dispatcher) -> list[Event]:
    events: list[Event] = []
    with ended:
        while ended not in wait([driver.channel, ended]):
            events += dispatcher.handle(driver.receive(0))
    return events
