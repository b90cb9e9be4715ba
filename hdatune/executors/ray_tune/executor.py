"""Running Ray in a process of its own, which leaves the caller's Ray, environment, signals and terminal alone."""

import pickle
import socket
from collections.abc import Generator, Iterator
from contextlib import suppress
from multiprocessing.connection import Connection

import joblib

from hdatune.config import ExecutorOptions
from hdatune.errors import InputError, SearchError, last_lines
from hdatune.executors.base import Event, Executor, Notice, Workload
from hdatune.executors.ray_tune.driver import WORKLOAD_FILE
from hdatune.executors.ray_tune.process import LOG_FILE, driver_process
from hdatune.utils.storage import write_bytes

CONNECT_SECONDS, JOIN_PATIENCE_SECONDS, JOIN_SECONDS = 5, 20, 90
# Below this much estimated work for each, another worker takes longer to start than it saves.
SECONDS_PER_WORKER = 2.0


class RayExecutor(Executor):
    def __init__(self, options: ExecutorOptions) -> None:
        super().__init__(options)
        if options.address is not None:
            _check_address(options.address)
        elif options.cpus_per_trial > joblib.cpu_count():
            raise InputError(
                f"--cpus-per-trial {options.cpus_per_trial} is more than this machine's {joblib.cpu_count()} CPUs."
            )

    def run(self, workload: Workload) -> Generator[Event, None, None]:
        address, each = self.options.address, self.options.cpus_per_trial
        workers = min(joblib.cpu_count() // each, self.options.max_concurrent or _useful_workers(workload))
        with driver_process(private=address is None) as (scratch, channel):
            # A file, so that the driver can start Ray before it has the libraries to read the workload.
            write_bytes(scratch / WORKLOAD_FILE, pickle.dumps((workload, self.options)))
            with suppress(OSError):  # a dead driver shows below
                channel.send((address, workers * each))
            if address is not None:
                yield from _await_joining(address, channel)
            while True:
                try:
                    event = channel.recv()
                except (EOFError, OSError):
                    last_words = last_lines((scratch / LOG_FILE).read_text(errors="replace"))
                    cause = "the machine may be out of memory" if address is None else "the cluster may be gone"
                    raise SearchError(
                        f"The process that runs Ray died; {cause}. `hdatune resume` goes on.\n{last_words}".strip()
                    ) from None
                if event is None:
                    return
                if isinstance(event, Exception):
                    raise event
                yield event


def _useful_workers(workload: Workload) -> int:
    seconds = sum(budget.count * budget.seconds for budget in workload.plan) * sum(workload.folds)
    return max(1, min(round(seconds / SECONDS_PER_WORKER), workload.n_remaining))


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


def _await_joining(address: str, channel: Connection) -> Iterator[Notice]:
    """Ray tries a port that answers, but is not its own, for many minutes."""
    hint = "Is that the port of Ray's head, usually 6379? Its dashboard, usually 8265, is for `hdatune submit`."
    if not channel.poll(JOIN_PATIENCE_SECONDS):
        yield Notice(f"The cluster at {address} is slow to answer. {hint}")
        if not channel.poll(JOIN_SECONDS - JOIN_PATIENCE_SECONDS):
            raise InputError(f"Could not join the cluster at {address} in {JOIN_SECONDS} seconds. {hint}")
