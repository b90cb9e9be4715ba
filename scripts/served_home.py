"""What the scripts that run `hdatune serve` share: the process, and a simulated home in a stand-in Home Assistant."""

import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

import pandas as pd

from casas.simulation import Role, example_home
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


class Served:
    """One start of `hdatune serve`, which is killed at the end of its `with` block. Its messages go to a file."""

    def __init__(self, run: Path, home: FakeHomeAssistant, *options: str) -> None:
        self.port, self.log = free_port(), run.with_suffix(".log")
        command = ["-m", "hdatune", "serve", run, "--home-assistant", home.url, "--port", str(self.port), *options]
        with self.log.open("a") as log:
            environment = os.environ | {"HDATUNE_HA_TOKEN": home.token}
            self.process = subprocess.Popen([sys.executable, *command], stdout=log, stderr=log, env=environment)

    def __enter__(self) -> "Served":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()

    def load(self, path: str, body: dict[str, Any] | None = None) -> bytes:
        if self.process.poll() not in (None, -9):
            sys.exit(f"serve has ended:\n{self.log.read_text()}")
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
