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

from hdatune.executors.ray_tune.startup import driver_environment
from hdatune.utils.locks import scratch_folder

EXIT_SECONDS = 10
LOG_FILE = "driver.log"


class Driver(NamedTuple):
    scratch: Path
    channel: Connection


_standing_by: dict[bool, tuple[Driver, ExitStack]] = {}


@contextmanager
def standby(private: bool) -> Iterator[None]:
    """Let a driver load its libraries while the caller loads its own. It starts no Ray until it is given a workload."""
    with ExitStack() as stack:
        _standing_by[private] = stack.enter_context(driver_process(private)), stack
        stack.callback(_standing_by.pop, private, None)
        yield


@contextmanager
def driver_process(private: bool) -> Iterator[Driver]:
    """Start a driver, or take the one that stands by. Leaving the block ends it, and all that it has started."""
    if private in _standing_by:
        driver, stack = _standing_by.pop(private)
        with stack:
            yield driver
        return
    with scratch_folder() as scratch:
        ours, theirs = Pipe()
        with theirs, (scratch / LOG_FILE).open("wb") as output:
            process = subprocess.Popen(
                [sys.executable, "-m", "hdatune.executors.ray_tune.driver", str(scratch), str(theirs.fileno())],
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                pass_fds=[theirs.fileno()],
                cwd=scratch,
                env=driver_environment(private),
                start_new_session=True,
            )
        try:
            yield Driver(scratch, ours)
        finally:
            ours.close()
            with suppress(subprocess.TimeoutExpired):
                process.communicate(timeout=EXIT_SECONDS)
            # The group is the driver's own. It is empty by now, unless the driver crashed or hung.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
