"""Running Ray in a process of its own, which leaves the caller's Ray, environment, signals and terminal alone."""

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
from hdatune.executors.base import Event, Executor, Notice, Ready, Workload
from hdatune.executors.ray_tune.caller import Caller, local_places
from hdatune.executors.ray_tune.dispatcher import TICK_SECONDS, Dispatcher
from hdatune.executors.ray_tune.messages import Search, pack
from hdatune.executors.ray_tune.process import Driver, driver_process
from hdatune.utils.storage import write_bytes

CONNECT_SECONDS, JOIN_PATIENCE_SECONDS, JOIN_SECONDS = 5, 20, 90
# Below this much estimated work for each, another worker takes longer to start than it saves.
SECONDS_PER_WORKER = 2.0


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
        self._estimated_seconds += sum(budget.count * budget.seconds for budget in workload.plan) * sum(workload.folds)
        scheduler, caller = workload.scheduler(), Caller.of(workload, self.options, self._estimated_seconds)
        search = self._begin(driver, workload, caller.stays)
        dispatcher = Dispatcher(scheduler, search.number, self.options.candidate_timeout, driver.send, caller.stays)
        if self.options.address is None or self._has_joined:
            yield Ready()
        else:
            yield from self._await_joining(driver, dispatcher)
        if caller.methods and (caller.stays or not self._has_workers):
            with threadpool_limits(self.options.cpus_per_trial):
                yield from caller.work(driver, dispatcher, scheduler)
        while not scheduler.is_finished:
            yield from dispatcher.handle(driver.receive(TICK_SECONDS))
        self._has_workers |= dispatcher.has_workers
        self._searches += 1
        driver.send(search._replace(number=self._searches, file=None, most_workers=0))

    def _begin(self, driver: Driver, workload: Workload, caller_stays: bool) -> Search:
        self._searches += 1
        # A file, since a driver that is still starting would block a large message.
        file = driver.scratch / f"fitter-{self._searches}.pickle"
        write_bytes(file, pickle.dumps(pack(workload.fitter), protocol=5))
        most, cpus = max(1, self._most_workers(workload) - caller_stays), self.options.cpus_per_trial
        driver.send(search := Search(self._searches, file, most, self.options.max_concurrent, cpus, self.trainable))
        return search

    def _most_workers(self, workload: Workload) -> int:
        if self.options.address is not None:
            return workload.n_remaining
        most = min(local_places(self.options), workload.n_remaining)
        if self.options.max_concurrent or workload.fitter.own_methods:  # whose cost nobody knows
            return most
        return min(most, round(self._estimated_seconds / SECONDS_PER_WORKER))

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
