"""Measure `hdatune serve` in a simulated home of 1,000 entities, 100 of them useful, after a week and after a year.

    python -m scripts.benchmark_live

It needs Mosquitto, and a quarter of an hour. A delay runs from a change in a stand-in for Home Assistant to the arrival
of the new state at a subscriber of the broker. The year is the week repeated, with an answer a day. Since no process
can be kept for a year, a `Recogniser` is also given every event of one. Exit with 1 if a limit is broken.
"""

import gc
import json
import queue
import random
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from itertools import count, cycle
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

import hdatune
from casas.readers import ARCHIVE_NAME
from casas.simulation import EXAMPLE_SENSORS, Role
from hdatune.live.household import Household
from hdatune.live.learning.files import archive_folder
from hdatune.runs.layout import live_folder
from scripts.served_home import DAY, Served, free_port, simulated_week, wait_for
from tests.fake_home_assistant import FakeHomeAssistant

ROOMS = ("living", "kitchen", "bedroom", "bathroom", "hall", "office", "dining")
USEFUL = EXAMPLE_SENSORS | {
    f"binary_sensor.{room}_motion_{number}": Role(room, "", "motion") for room in ROOMS for number in range(1, 13)
}
KINDS = ("temperature", "voltage", "monetary", "atmospheric_pressure")
USELESS = {f"sensor.device_{number}_{kind}": kind for number in range(225) for kind in KINDS}
SOFA, NEAR_SOFA = "binary_sensor.sofa_occupancy", [name for name in USEFUL if "living_motion" in name]
PAGES = ("", "days", "questions", "week", "sensors")
WEEKS, CHANGES, RESTING_SECONDS, USELESS_A_SECOND = 52, 1000, 60, 10
MOST_MILLISECONDS, MOST_MEGABYTES, MOST_PERCENT = 50, 300, 2


def furnish(home: FakeHomeAssistant) -> list[tuple[float, str, str]]:
    """In the history, each useless entity reports once an hour. Return the useful ones' changes."""
    week, now, chance = simulated_week(USEFUL), time.time(), random.Random(0)
    for name in USEFUL:
        home.add(name, device_class="motion" if "motion" in name else None)
    for moment, name, state in week:
        home.set(name, state, moment)
    for name, kind in USELESS.items():
        home.add(name, device_class=kind)
        for hour in range(7 * 24, 0, -1):
            home.set(name, f"{20 + np.sin(hour / 4) + chance.random() / 10:.2f}", now - 3600 * (hour - chance.random()))
    return week


@contextmanager
def broker(folder: Path) -> Iterator[tuple[str, queue.SimpleQueue]]:
    """Yield its address, and a queue of the activity's messages with the times at which they came."""
    port, messages, client = free_port(), queue.SimpleQueue(), Client(CallbackAPIVersion.VERSION2)
    (folder / "broker.conf").write_text(f"listener {port} 127.0.0.1\nallow_anonymous true\nset_tcp_nodelay true\n")
    with subprocess.Popen(["mosquitto", "-c", folder / "broker.conf"], stderr=subprocess.DEVNULL) as process:
        try:
            wait_for(lambda: client.connect("127.0.0.1", port) == 0, 10)
            client.on_message = lambda *given: messages.put((time.perf_counter(), json.loads(given[-1].payload)))
            client.subscribe("hdatune/activity")
            client.loop_start()
            yield f"mqtt://127.0.0.1:{port}", messages
        finally:
            client.loop_stop()
            process.terminate()


@contextmanager
def chatter(home: FakeHomeAssistant) -> Iterator[None]:
    def report() -> None:
        while not is_over.wait(1 / USELESS_A_SECOND):
            home.set(next(names), f"{20 + random.random() / 10:.4f}")

    is_over, names = threading.Event(), cycle(USELESS)
    threading.Thread(target=report).start()
    try:
        yield
    finally:
        is_over.set()


def delays(home: FakeHomeAssistant, messages: queue.SimpleQueue, goes_on: Callable[[int], bool]) -> list[float]:
    """Someone sits on the sofa. Each motion nearby is predicted anew, and then stands among the sensors that say so."""
    found = []
    for number, name in zip(count(), cycle(NEAR_SOFA)):
        if not goes_on(number):
            break
        started = time.perf_counter()
        home.set(name, "off" if home.states[name][0] == "on" else "on")
        while True:
            arrived, message = messages.get(timeout=30)
            if arrived > started and name in message["attributes"]["because"][:2]:
                break
        found.append(1000 * (arrived - started))
        time.sleep(random.uniform(0.02, 0.12))
    return found


def busy_percent(process: psutil.Process) -> float:
    before, started = sum(process.cpu_times()[:2]), time.monotonic()
    time.sleep(RESTING_SECONDS)
    return 100 * (sum(process.cpu_times()[:2]) - before) / (time.monotonic() - started)


def page_milliseconds(served: Served, page: str) -> float:
    times = []
    for _ in range(21):
        started = time.perf_counter()
        served.load(page)
        times.append(1000 * (time.perf_counter() - started))
    return float(np.median(times))


def answer_each_day(served: Served, days: range) -> None:
    for day in days:
        start = (time.time() // DAY - day) * DAY + 3600
        start, end = (datetime.fromtimestamp(each, UTC).isoformat() for each in (start, start + 3600))
        served.ask("answers", {"start": start, "end": end, "activity": "Sleeping"})


def measure(served: Served, home: FakeHomeAssistant, messages: queue.SimpleQueue, days: range) -> dict[str, float]:
    served.settle()
    answer_each_day(served, days)
    served.settle()
    process, peak, is_over = psutil.Process(served.process.pid), [0], threading.Event()
    for state in ("off", "on"):
        home.set(SOFA, state)
    wait_for(lambda: SOFA in served.ask("now")["because"])
    figures = {"% of a core at rest": busy_percent(process)}
    if process.children() or "/ray/" in "".join(each.path for each in process.memory_maps()):
        sys.exit("At rest it has a child process, or has loaded Ray.")

    def watch_refit() -> None:
        served.ask("refit", {})
        wait_for(lambda: served.ask("status")["working"])
        while served.ask("status")["working"]:
            with suppress(psutil.NoSuchProcess):
                peak.append(sum(each.memory_info().rss for each in process.children()))
            time.sleep(0.5)
        is_over.set()

    with chatter(home):
        figures[f"% of a core with {USELESS_A_SECOND} useless changes a second"] = busy_percent(process)
        before = sum(process.cpu_times()[:2])
        calm, started = delays(home, messages, lambda number: number < CHANGES), time.monotonic()
        figures["ms of CPU a change"] = 1000 * (sum(process.cpu_times()[:2]) - before) / CHANGES
        threading.Thread(target=watch_refit, daemon=True).start()
        refitting = delays(home, messages, lambda _: not is_over.is_set())
    figures |= {"ms of delay, median": np.median(calm), "ms of delay, 99th percentile": np.percentile(calm, 99)}
    figures["ms of delay in a refit and its swap, 99th percentile"] = np.percentile(refitting, 99)
    figures |= {"s for that refit": time.monotonic() - started, "MB of the refit's own process": max(peak) / 1e6}
    figures |= {f"ms to load /{page}": page_milliseconds(served, page) for page in PAGES}
    figures["MB of memory"] = process.memory_info().rss / 1e6
    if problems := served.ask("status")["problems"]:
        sys.exit(f"It has problems: {problems}")
    return figures


def make_a_year_old(run: Path, week_end: float) -> None:
    with closing(sqlite3.connect(archive_folder(run) / ARCHIVE_NAME)) as database, database:
        database.execute("CREATE TEMP TABLE week AS SELECT * FROM changes WHERE time < ?", [week_end * 10**6])
        database.execute("CREATE TEMP TABLE shifts (shift)")
        database.executemany("INSERT INTO shifts VALUES (?)", [[7 * DAY * 10**6 * each] for each in range(1, WEEKS)])
        columns = "sensor, time - shift, state, is_restated"
        database.execute(f"INSERT OR IGNORE INTO changes SELECT {columns} FROM week, shifts ORDER BY 1, 2")
        print(f"The year has {database.execute('SELECT count(*) FROM changes').fetchone()[0]:,} changes.", flush=True)
    household = Household(live_folder(run))
    household.days.note_untold(int(week_end) - 7 * DAY * WEEKS)
    household.store.close()


def live_a_year(run: Path, week: list[tuple[float, str, str]]) -> Iterator[dict[str, float]]:
    """It is asked after every 20th event of the first and the last week, and after every 500th of the others."""
    recogniser = hdatune.Recogniser(run)
    for number in range(WEEKS):
        is_measured, times = number in (0, WEEKS - 1), []
        for place, (moment, name, state) in enumerate(week):
            recogniser.add(moment := moment + 7 * DAY * number, name, state)
            if place % (20 if is_measured else 500) == 0:
                started = time.process_time()
                recogniser.now(moment)
                times.append(1000 * (time.process_time() - started))
        if is_measured:
            gc.collect()
            yield {"Recogniser: ms a call": np.mean(times), "Recogniser: Python's blocks": sys.getallocatedblocks()}


def main() -> None:
    with tempfile.TemporaryDirectory() as name, broker(Path(name)) as (mqtt, messages), FakeHomeAssistant() as home:
        run, week, week_end, ages = Path(name, "run"), furnish(home), time.time(), {}
        gc.freeze()  # or collecting the stand-in's history would count as delay
        for age, days in (("week", range(1, 7)), ("year", range(7, 7 * WEEKS - 1))):
            if age == "year":
                make_a_year_old(run, week_end)
            with Served(run, home, "--mqtt", mqtt) as served:
                ages[age] = measure(served, home, messages, days)
            ages[age]["sensors in the model"] = len(hdatune.load_run(run).result["sensor_roles"])
            ages[age]["load of the machine"] = psutil.getloadavg()[1]
            print(f"After a {age}:\n{pd.Series(ages[age]).round(2).to_string()}", flush=True)
        for age, figures in zip(ages, live_a_year(run, week), strict=True):
            ages[age] |= figures
    table = pd.DataFrame(ages)
    print(f"\n{len(week):,} useful changes a week.\n{table.round(2).to_string()}")
    worst = table.max(axis=1)[["ms of delay, 99th percentile", "MB of memory", "% of a core at rest"]]
    sys.exit(int((worst >= [MOST_MILLISECONDS, MOST_MEGABYTES, MOST_PERCENT]).any()))


if __name__ == "__main__":
    main()
