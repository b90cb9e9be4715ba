"""What the scripts that run `hdatune serve` share: the process, and a simulated home in a stand-in Home Assistant."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

import pandas as pd

from casas.simulation import Role, example_home
from hdatune.live.archive import Archive
from hdatune.live.learning.files import archive_folder
from tests.fake_home_assistant import FakeHomeAssistant

DAY = 86_400


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition: Callable[[], Any], seconds: float = 900) -> Any:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        try:
            if found := condition():
                return found
        except OSError:  # it does not listen yet
            pass
        time.sleep(0.2)
    sys.exit(f"What was waited for has not come in {seconds} seconds.")


def simulated_week(sensors: Mapping[str, Role]) -> list[tuple[float, str, str]]:
    """Return the Unix time, the entity and the state of each change in the seven days up to now."""
    history = example_home(sensors, days=9)[0]
    seconds = pd.to_datetime(history["last_changed"]).dt.as_unit("us").astype("int64") / 1e6
    now = time.time()
    seconds += -((seconds.max() - now) // DAY) * DAY
    rows = zip(seconds, history["entity_id"], history["state"], strict=True)
    return sorted(row for row in rows if now - 7 * DAY < row[0] < now)


def archive_errors(run: Path, home: FakeHomeAssistant) -> str | None:
    """Say what is wrong, unless the archive has each of the home's changes once."""
    made = Counter((round(moment * 1e6), name, state) for name, own in home.history.items() for state, moment in own)
    with Archive(archive_folder(run)) as archive:
        found = Counter(change[:3] for change in archive.changes())
    return None if found == made else f"The archive lacks {made - found}, and should not have {found - made}."


class Served:
    """One start of `hdatune serve`, which is killed at the end of its `with` block."""

    def __init__(self, run: Path, home: FakeHomeAssistant, *options: str) -> None:
        self.port, self._log = free_port(), tempfile.TemporaryFile("w+")  # noqa: SIM115
        command = ["-m", "hdatune", "serve", run, "--home-assistant", home.url, "--port", str(self.port), *options]
        output, environment = (
            dict.fromkeys(["stdout", "stderr"], self._log),
            os.environ | {"HDATUNE_HA_TOKEN": home.token},
        )
        self.process = subprocess.Popen([sys.executable, *command], env=environment, **output)

    def __enter__(self) -> "Served":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()
        self._log.close()

    def messages(self) -> str:
        return os.pread(self._log.fileno(), 10**6, 0).decode()

    def load(self, path: str, body: dict[str, Any] | None = None) -> bytes:
        if self.process.poll() not in (None, -9):
            sys.exit(f"serve has ended:\n{self.messages()}")
        content = None if body is None else json.dumps(body).encode()
        request = Request(f"http://127.0.0.1:{self.port}/{path}", content, {"Content-Type": "application/json"})
        with build_opener(ProxyHandler({})).open(request, timeout=60) as reply:
            return reply.read()

    def ask(self, path: str, body: dict[str, Any] | None = None) -> Any:
        return json.loads(self.load(f"api/{path}", body))

    def settle(self) -> None:
        """Wait until it has a model, and has had no work for longer than it waits before a refit."""
        calm = time.monotonic()

        def is_settled() -> bool:
            nonlocal calm
            status = self.ask("status")
            if status["working"] or status["pending"] or not status["model"] or not self.ask("now")["available"]:
                calm = time.monotonic()
            return time.monotonic() - calm > 10

        wait_for(is_settled)
