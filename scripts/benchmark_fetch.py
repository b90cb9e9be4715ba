"""Time `homes fetch` against a real Home Assistant Core with a large simulated history, and check what it brings.

    python -m scripts.benchmark_fetch

It needs scripts/install_home_assistant, mosquitto, and the right to make a network namespace.
"""

import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

from hdatune.live.archive import Archive
from tests.conftest import HDATUNE
from tests.real_home_assistant import Core, private_network

# How many entities there are of each sort, and the mean seconds between their changes.
SORTS, DAYS = ((10, 10), (90, 300), (900, 3600)), 10


def history() -> dict[str, list[tuple[str, str, float]]]:
    draws, end, rows = np.random.default_rng(0), time.time() - 3600, {}
    for count, pause in SORTS:
        for name in (f"sensor.every_{pause}_{number}" for number in range(count)):
            times = np.unique(draws.uniform(end - DAYS * 86_400, end, DAYS * 86_400 // pause).round(6))
            rows[name] = [(name, str(number % 500), moment) for number, moment in enumerate(times.tolist())]
    return rows


def timed_fetch(core: Core, home: Path, kill_after: float = np.inf) -> None:
    """Meanwhile, ask Core for a state ten times a second, as its other clients would."""
    command = [*HDATUNE, "homes", "fetch", "--home-assistant", core.url, "--out", home]
    start, delays, memory, server = time.monotonic(), [], 0, psutil.Process(core.process.pid)
    before = sum(server.cpu_times()[:2])
    with psutil.Popen(command, env=os.environ | {"HDATUNE_HA_TOKEN": core.token}, stdout=subprocess.DEVNULL) as fetch:
        while fetch.poll() is None:
            memory, own, asked = max(memory, fetch.memory_info().rss), sum(fetch.cpu_times()[:2]), time.monotonic()
            core.state("sensor.every_10_0")
            delays.append(time.monotonic() - asked)
            if asked - start > kill_after:
                fetch.kill()
            time.sleep(0.1)
    print(
        f"status {fetch.returncode}, {time.monotonic() - start:.0f} s, {own:.0f} s of CPU, {memory / 1e6:.0f} MB; "
        f"Core: {sum(server.cpu_times()[:2]) - before:.0f} s of CPU, slowest answer {1000 * max(delays):.0f} ms"
    )


def main() -> None:
    rows = history()
    with tempfile.TemporaryDirectory() as scratch, private_network(), Core(Path(scratch, "core")) as core:
        core.stop()
        core.plant([row for own in rows.values() for row in own])
        core.start()
        for name in rows:
            core.api(f"states/{name}", {"state": "last"})
        print(f"{sum(map(len, rows.values())):,} changes of {len(rows):,} entities; load {os.getloadavg()[0]:.1f}")
        whole, killed = Path(scratch, "whole"), Path(scratch, "killed")
        for title, home, seconds in (
            ("First", whole, np.inf),
            ("Again", whole, np.inf),
            *[("Killed", killed, 6)] * 2,
            ("Resumed", killed, np.inf),
        ):
            print(title, end=": ")
            timed_fetch(core, home, seconds)
        for home in (whole, killed):
            with Archive(home) as archive:
                own = ([(each.time, each.state) for each in archive.changes(sensors=[name])] for name in rows)
                n_equal = sum(found == core.recorded(name) for name, found in zip(rows, own, strict=True))
                print(f"{home.name}: {archive.size() / 1e6:.0f} MB; {n_equal:,} entities are as in the recorder")


if __name__ == "__main__":
    main()
