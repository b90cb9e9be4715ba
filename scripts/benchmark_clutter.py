"""Time a search on a simulated history of 3,000 entities over 100 days, and on its 50 useful ones alone.

python -m scripts.benchmark_clutter [SEARCH OPTIONS]
"""

import contextlib
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from tests import simulated

DAYS, COPIES, OTHERS = 100, 10, 2950
READ = "import casas, sys, time; t = time.time(); casas.read_home(sys.argv[1]); print(time.time() - t)"


def as_download(events: pd.DataFrame) -> str:
    times = np.datetime_as_string(events["timestamp"].to_numpy("M8[ms]"), timezone="UTC")
    return events[["sensor", "value"]].assign(time=times).to_csv(index=False, header=False)


def write_histories() -> None:
    """Each useful sensor has ten copies, which miss some of its events. A quarter of the others are switches."""
    random, truth = np.random.default_rng(0), simulated.home("home", 0, days=DAYS)
    truth[truth["start"].dt.day_of_year == 63].to_csv("activities.csv", index=False)
    events = pd.read_csv("home/events.csv", parse_dates=["timestamp"])
    useful = "entity_id,state,last_changed\n"
    for name, own in events.groupby("sensor"):
        for copy in range(COPIES):
            kept = own[(random.random(len(own)) < 0.7).repeat(2)[: len(own)]]
            late = kept["timestamp"] + pd.Timedelta(milliseconds=int(random.integers(1, 5000)))
            useful += as_download(kept.assign(sensor=f"binary_sensor.{name}_{copy}", timestamp=late))
    Path("useful.csv").write_text(useful)
    with Path("all.csv").open("w") as file:
        file.write(useful)
        for number in range(OTHERS):
            hours, noise = np.arange(24 * DAYS - 2) + random.random(), random.normal(size=24 * DAYS - 2)
            wave, drift = 20 + 3 * np.sin(hours * np.pi / 12) + noise / 5, 500 + noise.cumsum()
            values = [wave.round(1), drift.round(2), drift.round(), np.where(noise > 0, "on", "off")][number % 4]
            times = pd.Timestamp("2020-03-02 00:30") + pd.to_timedelta(hours, "h")
            name = f"{'switch' if number % 4 == 3 else 'sensor'}.device_{number}"
            file.write(as_download(pd.DataFrame({"timestamp": times, "sensor": name, "value": values})))


def measure(log: str) -> None:
    """Memory is the peak of the command and its children together, with shared pages counted once."""
    reading = float(subprocess.run([sys.executable, "-c", READ, log], check=True, capture_output=True).stdout)
    options = ["--target", log, "--activities", "activities.csv", "--timezone", "UTC", *sys.argv[1:]]
    began, peak = time.perf_counter(), 0
    process = psutil.Popen([sys.executable, "-m", "hdatune", "search", *options], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            peak = max(peak, sum(each.memory_full_info().pss for each in [process, *process.children(recursive=True)]))
        time.sleep(0.2)
    if process.returncode:
        sys.exit(process.returncode)
    seconds = time.perf_counter() - began
    print(f"{log}: {seconds:.1f} s, or {seconds - reading:.1f} s apart from reading; {peak / 1e9:.2f} GB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        write_histories()
        for name in ("useful.csv", "all.csv"):
            measure(name)
