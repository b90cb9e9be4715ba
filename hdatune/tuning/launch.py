"""Running a Job in a process of its own, which leaves the caller's Ray, environment, signals and terminal alone."""

import json
import os
import pickle
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Generator, Iterator
from contextlib import suppress
from pathlib import Path

import hdatune
from hdatune.errors import InputError, SearchError
from hdatune.models.candidate import Record
from hdatune.tuning.driver import JOB_FILE
from hdatune.tuning.job import Job
from hdatune.tuning.ray_setup import driver_environment

CONNECT_SECONDS = 5
EXIT_SECONDS = 10
# Ray's sockets lie 65 bytes below its folder, and a socket's path has at most 103.
LONGEST_TEMP_FOLDER = 20


def check_address(address: str) -> None:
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


def run_job(job: Job) -> Generator[tuple[int, list[Record], str | None], None, None]:
    """Yield each batch's split, records and worker as it finishes. Closing the generator ends the search."""
    parent = None if len(tempfile.gettempdir()) <= LONGEST_TEMP_FOLDER else "/tmp"
    scratch = Path(tempfile.mkdtemp(prefix="hdatune-", dir=parent))
    try:
        (scratch / JOB_FILE).write_bytes(pickle.dumps(job))
        yield from _follow_driver(job, scratch)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _follow_driver(job: Job, scratch: Path) -> Iterator[tuple[int, list[Record], str | None]]:
    environment = driver_environment(private=job.address is None)
    # The driver starts elsewhere, and must find this very copy of the packages.
    search_path = [str(Path(hdatune.__file__).parents[1]), environment.get("PYTHONPATH")]
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, search_path))
    reading, writing = os.pipe()
    log = scratch / "driver.log"
    with log.open("wb") as output:
        driver = subprocess.Popen(
            [sys.executable, "-m", "hdatune.tuning.driver", str(scratch), str(writing)],
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            pass_fds=[writing],
            cwd=scratch,
            env=environment,
            start_new_session=True,
        )
    os.close(writing)
    try:
        with os.fdopen(reading) as channel:
            for line in channel:
                message = json.loads(line)
                if "done" in message:
                    return
                if "error" in message:
                    raise SearchError(f"Ray could not run the search. {message['error']}")
                yield message["split"], [Record(**record) for record in message["records"]], message["worker"]
        last_words = "\n".join(log.read_text(errors="replace").splitlines()[-5:])
        raise SearchError(f"The process that runs Ray died; the machine may be out of memory.\n{last_words}".strip())
    finally:
        with suppress(subprocess.TimeoutExpired):
            driver.communicate(timeout=EXIT_SECONDS)
        # The group is the driver's own. It is empty by now, unless the driver crashed or hung.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(driver.pid, signal.SIGKILL)
        driver.wait()
