"""A tracker in a process of its own.

There it cannot hold up the search, by waiting or by taking the interpreter's lock. Its library's log, which may quote
a password, is dropped, and the settings that it needs do not reach a caller who uses the same library.
"""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import IO, cast

from hdatune.errors import InputError, excerpt
from hdatune.tracking.records import Record
from hdatune.tracking.secrets import scrub, without_secrets
from hdatune.tracking.trackers import TRACKERS

PACKAGES = Path(__file__).parents[2]
CONNECTING_SECONDS, LONGEST_CAUSE = 300, 400


class Relay:
    """``failure`` says why it has given up, if it has. ``option`` is a key of TRACKERS."""

    def __init__(self, option: str, place: str, search: str) -> None:
        self.option, self.title = option, f"{TRACKERS[option].title} at {without_secrets(place)}"
        self.failure: str | None = None
        self._place, self._n_sent, self._n_taken = place, 0, 0
        self._has_answered = threading.Event()
        self._lines: SimpleQueue[str | None] = SimpleQueue()
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "hdatune.tracking.receiver"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join([*sys.path, str(PACKAGES)])},  # what the caller can import
            text=True,
            start_new_session=True,  # Ctrl-C is for the search, which then lets it finish
        )
        # Not among its arguments, which other users of the machine can read.
        self._lines.put(json.dumps([option, place, search]) + "\n")
        for work in (self._feed, self._listen):
            threading.Thread(target=work, daemon=True).start()

    @property
    def n_waiting(self) -> int:
        return self._n_sent - self._n_taken

    def await_connection(self) -> None:
        if not self._has_answered.wait(CONNECTING_SECONDS) or self.failure:
            cause = self.failure or "it does not answer"
            raise InputError(f"Cannot use {self.title}: {cause}. Mend that, or leave out --{self.option}.")

    def send(self, records: list[Record]) -> None:
        self._n_sent += len(records)
        if not self.failure:
            now = time.time()
            self._lines.put("".join(json.dumps([record, now]) + "\n" for record in records))

    def close(self) -> None:
        """Whatever still waits is dropped."""
        self._lines.put(None)
        if self.n_waiting or not self._has_answered.is_set():
            self._process.kill()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(5)
        self._process.kill()
        self._process.wait()

    def _feed(self) -> None:
        with suppress(OSError), cast(IO[str], self._process.stdin) as pipe:
            for lines in iter(self._lines.get, None):
                pipe.write(lines)
                pipe.flush()

    def _listen(self) -> None:
        cause = "its process ended"
        with cast(IO[str], self._process.stdout) as answers:
            for answer in answers:
                if answer.strip():
                    cause = " ".join(scrub(json.loads(answer), self._place).split()).rstrip(".")
                    break
                self._n_taken += self._has_answered.is_set()
                self._has_answered.set()
        self.failure = excerpt(cause, LONGEST_CAUSE)
        self._has_answered.set()
