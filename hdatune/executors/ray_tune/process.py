"""The driver process, from its caller's side. This imports little, so that a command can start it first of all."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

from hdatune.errors import SearchError, last_lines
from hdatune.executors.ray_tune.messages import News, Order
from hdatune.executors.ray_tune.startup import driver_environment
from hdatune.utils.locks import scratch_folder

EXIT_SECONDS = 10
LOG_FILE = "driver.log"


class Driver(NamedTuple):
    scratch: Path
    channel: Connection
    address: str | None

    def send(self, order: Order) -> None:
        with suppress(OSError):  # a dead driver shows in `receive`
            self.channel.send(order)

    def receive(self, seconds: float) -> list[News]:
        """Return all that has arrived, after waiting at most so long for the first."""
        news: list[News] = []
        try:
            while self.channel.poll(0 if news else seconds):
                news += self.channel.recv()
        except (EOFError, OSError):
            last_words = last_lines((self.scratch / LOG_FILE).read_text(errors="replace"))
            cause = "the machine may be out of memory" if self.address is None else "the cluster may be gone"
            message = f"The process that runs Ray died; {cause}. `hdatune resume` goes on.\n{last_words}"
            news.append(SearchError(message.strip()))
        return news


_standing_by: dict[str | None, tuple[Driver, ExitStack]] = {}


@contextmanager
def standby(address: str | None) -> Iterator[None]:
    """Let a driver start while the caller loads its libraries. It starts no worker until it is given a search."""
    with ExitStack() as stack:
        _standing_by[address] = stack.enter_context(driver_process(address)), stack
        stack.callback(_standing_by.pop, address, None)
        yield


@contextmanager
def driver_process(address: str | None) -> Iterator[Driver]:
    """Start a driver, or take the one that stands by. Leaving the block ends it, and all that it has started."""
    if address in _standing_by:
        driver, stack = _standing_by.pop(address)
        with stack:
            yield driver
        return
    with scratch_folder() as scratch:
        ours, theirs = Pipe()
        arguments = [str(scratch), str(theirs.fileno()), *filter(None, [address])]
        with theirs, (scratch / LOG_FILE).open("wb") as output:
            process = subprocess.Popen(
                [sys.executable, "-m", "hdatune.executors.ray_tune.driver", *arguments],
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                pass_fds=[theirs.fileno()],
                cwd=scratch,
                env=driver_environment(private=address is None),
                start_new_session=True,
            )
        try:
            yield Driver(scratch, ours, address)
        finally:
            ours.close()
            with suppress(subprocess.TimeoutExpired):
                process.communicate(timeout=EXIT_SECONDS)
            # The group is the driver's own. It is empty by now, unless the driver crashed or hung.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
