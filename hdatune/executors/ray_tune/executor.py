"""Running Ray in a process of its own, which leaves the caller's Ray, environment, signals and terminal alone."""

import math
import pickle
import socket
import time
from collections.abc import Generator, Iterator
from contextlib import ExitStack, nullcontext
from typing import Self

import joblib
from threadpoolctl import threadpool_limits

from hdatune.config import ExecutorOptions
from hdatune.errors import InputError
from hdatune.executors.base import Event, Executor, Notice, Ready, Results, Workload
from hdatune.executors.ray_tune.dispatcher import Dispatcher
from hdatune.executors.ray_tune.messages import Search, pack
from hdatune.executors.ray_tune.process import Driver, driver_process
from hdatune.tuning.scheduler import Scheduler
from hdatune.utils.storage import write_bytes

CONNECT_SECONDS, JOIN_PATIENCE_SECONDS, JOIN_SECONDS = 5, 20, 90
# How often the clocks are looked at while nothing happens.
TICK_SECONDS = 0.1
# Below this much estimated work for each, another worker takes longer to start than it saves.
SECONDS_PER_WORKER = 2.0
# The caller takes no dearer candidate: that might keep the workers waiting, or need more memory than there is.
DEAREST_IN_CALLER_SECONDS = 1.0


class RayExecutor(Executor):
    """In a `with` block, Ray starts at once, and it and its workers serve every `run`."""

    trainable = "hdatune.executors.ray_tune.trainable:Worker"

    def __init__(self, options: ExecutorOptions) -> None:
        super().__init__(options)
        if options.address is not None:
            _check_address(options.address)
        elif options.cpus_per_trial > joblib.cpu_count():
            raise InputError(
                f"--cpus-per-trial {options.cpus_per_trial} is more than this machine's {joblib.cpu_count()} CPUs."
            )
        self._is_entered = False
        self._driver: Driver | None = None
        self._stack = ExitStack()

    def __enter__(self) -> Self:
        self._start()
        self._is_entered = True
        return self

    def __exit__(self, *_: object) -> None:
        self._is_entered = False
        self._stop()

    def _start(self) -> Driver:
        self._driver = self._stack.enter_context(driver_process(self.options.address))
        self._has_joined = self._has_workers = False
        self._searches, self._estimated_seconds = 0, 0.0
        return self._driver

    def _stop(self) -> None:
        self._driver = None
        self._stack.close()

    def run(self, workload: Workload) -> Generator[Event, None, None]:
        with nullcontext() if self._is_entered else self:
            try:
                yield from self._run(self._driver or self._start(), workload)
            except BaseException:
                self._stop()  # its workers may be busy or hung, so a later search starts afresh
                raise

    def _run(self, driver: Driver, workload: Workload) -> Iterator[Event]:
        scheduler, search = workload.scheduler(), self._begin(driver, workload)
        dispatcher = Dispatcher(scheduler, search.number, self.options.candidate_timeout, driver.send)
        if self.options.address is None or self._has_joined:
            yield Ready()
        else:
            yield from self._await_joining(driver, dispatcher)
        if methods := self._safe_in_caller(workload):
            yield from self._work_until_relieved(driver, dispatcher, scheduler, workload, methods)
        while not scheduler.is_finished:
            yield from dispatcher.handle(driver.receive(TICK_SECONDS))
        self._has_workers |= dispatcher.has_workers
        self._searches += 1
        driver.send(search._replace(number=self._searches, file=None, most_workers=0))

    def _begin(self, driver: Driver, workload: Workload) -> Search:
        self._searches += 1
        # A file, since a driver that is still starting would block a large message.
        file = driver.scratch / f"fitter-{self._searches}.pickle"
        write_bytes(file, pickle.dumps(pack(workload.fitter), protocol=5))
        most, cpus = self._most_workers(workload), self.options.cpus_per_trial
        driver.send(search := Search(self._searches, file, most, self.options.max_concurrent, cpus, self.trainable))
        return search

    def _most_workers(self, workload: Workload) -> int:
        if self.options.address is not None:
            return workload.n_remaining
        most = min(joblib.cpu_count() // self.options.cpus_per_trial, workload.n_remaining)
        self._estimated_seconds += sum(budget.count * budget.seconds for budget in workload.plan) * sum(workload.folds)
        if self.options.max_concurrent or workload.fitter.own_methods:  # whose cost nobody knows
            return most
        return min(most, max(1, round(self._estimated_seconds / SECONDS_PER_WORKER)))

    def _safe_in_caller(self, workload: Workload) -> set[str]:
        """Name the methods that may run here while Ray starts. None may if the user has set a place or a limit."""
        options, folds = self.options, max(*workload.folds, 1)
        is_bound = options.address or options.max_concurrent or options.candidate_timeout
        if self._has_workers or is_bound or math.isfinite(workload.time_limit):
            return set()
        cheap = {budget.method for budget in workload.plan if budget.seconds * folds <= DEAREST_IN_CALLER_SECONDS}
        return cheap - workload.fitter.own_methods.keys()

    def _work_until_relieved(
        self, driver: Driver, dispatcher: Dispatcher, scheduler: Scheduler, workload: Workload, methods: set[str]
    ) -> Iterator[Event]:
        with threadpool_limits(self.options.cpus_per_trial):
            while not dispatcher.has_workers and (batch := scheduler.next_batch(workers=1, among=methods)):
                scheduler.tell(batch, trials := batch.run(workload.fitter))
                yield Results(batch.split, trials, "127.0.0.1", None)
                yield from dispatcher.handle(driver.receive(0))

    def _await_joining(self, driver: Driver, dispatcher: Dispatcher) -> Iterator[Event]:
        """Ray tries a port that answers, but is not its own, for many minutes."""
        address = self.options.address
        hint = "Is that the port of Ray's head, usually 6379? Its dashboard, usually 8265, is for `hdatune submit`."
        began, was_told = time.monotonic(), False
        while not dispatcher.has_joined:
            if (waited := time.monotonic() - began) > JOIN_PATIENCE_SECONDS and not was_told:
                was_told = True
                yield Notice(f"The cluster at {address} is slow to answer. {hint}")
            if waited > JOIN_SECONDS:
                raise InputError(f"Could not join the cluster at {address} in {JOIN_SECONDS} seconds. {hint}")
            yield from dispatcher.handle(driver.receive(TICK_SECONDS))
        self._has_joined = True
        yield Ready()


def _check_address(address: str) -> None:
    """Ray retries a dead address for minutes, so try it first."""
    if address == "auto":
        return
    host, _, port = address.rpartition(":")
    if "/" in address or not host or not port.isdecimal() or int(port) > 65535:
        raise InputError(
            f"--address takes the head node's HOST:PORT (usually port 6379) or 'auto', not '{address}'. "
            "Run the search on a node of the cluster."
        )
    try:
        socket.create_connection((host.strip("[]"), int(port)), CONNECT_SECONDS).close()
    except OSError as error:
        raise InputError(
            f"No Ray cluster answers at {address} ({error.strerror or error}). Start one, or leave out --address."
        ) from None
