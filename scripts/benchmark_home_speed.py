"""Time a default search on two homes, and the reading of a long log. Exit with 1 on a missed target.

    python scripts/benchmark_home_speed.py LOG SOURCE TARGET

LOG is a CSV log without a header, each line beginning with its date. It is repeated, later each time, until it has
three million events. SOURCE and TARGET are the homes for the search.
"""

import resource
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd

from casas import EventWindows, TimeSlices, read_home
from hdatune.tasks.task import chunks

EVENTS = 3_000_000
MOST_TIMES_READ_CSV, MOST_MEGABYTES, MOST_SEARCH_SECONDS = 30, 2000, 60
# Ten times the events may take this many times the time and the memory.
MOST_GROWTH = 12


def write_repeated(log: Path, events: int, path: Path) -> None:
    lines = log.read_text(encoding="utf-8").splitlines()
    dates = np.array([line[:10] for line in lines], dtype="datetime64[D]")
    period = dates.max() - dates.min() + 1
    with path.open("w", encoding="utf-8") as file:
        for turn, done in enumerate(range(0, events, len(lines))):
            shifted = zip((dates + turn * period).astype(str), lines[: events - done], strict=False)
            file.writelines(f"{date}{line[10:]}\n" for date, line in shifted)


def read_csv(path: Path) -> None:
    pd.read_csv(path, header=None)


def slice_features(path: Path) -> None:
    """Every minute's label and features, a piece at a time, as `predict` makes them."""
    home = read_home(path)
    slices = TimeSlices(home)
    slices.activities(home)
    for rows in chunks(np.arange(len(slices))):
        slices.features(rows)


def window_features(path: Path) -> None:
    windows = EventWindows(read_home(path))
    for rows in chunks(np.arange(len(windows.events))):
        windows.features(rows)


def measured(work: str, path: Path) -> tuple[float, float]:
    started = time.perf_counter()
    globals()[work](path)
    return time.perf_counter() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6


def in_new_process(work: str, path: Path) -> tuple[float, float]:
    """Return the seconds, and the process's peak memory in MB."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(measured, work, path).result()


def main(log: Path, source: Path, target: Path) -> bool:
    met = []
    with tempfile.TemporaryDirectory() as folder:
        tenth, whole = Path(folder, "tenth.csv"), Path(folder, "whole.csv")
        write_repeated(log, EVENTS // 10, tenth)
        write_repeated(log, EVENTS, whole)
        baseline = min(in_new_process("read_csv", whole)[0] for _ in range(3))
        print(f"pandas.read_csv, {EVENTS:,} events: {baseline:.2f} s")
        for work in ("slice_features", "window_features"):
            (few_seconds, few_megabytes), (seconds, megabytes) = (in_new_process(work, path) for path in (tenth, whole))
            print(
                f"Reading and {work}: {seconds:.1f} s ({seconds / baseline:.1f} times read_csv), {megabytes:.0f} MB; "
                f"a tenth of the events: {few_seconds:.2f} s, {few_megabytes:.0f} MB"
            )
            met += [seconds < MOST_TIMES_READ_CSV * baseline, megabytes < MOST_MEGABYTES]
            met += [seconds < MOST_GROWTH * few_seconds, megabytes < MOST_GROWTH * few_megabytes]

        started = time.perf_counter()
        search = ["search", "--source", source, "--target", target, "--out", Path(folder, "run")]
        subprocess.run([sys.executable, "-m", "hdatune", *search], check=True, capture_output=True)
        seconds = time.perf_counter() - started
        print(f"The default search: {seconds:.1f} s")
    return all(met) and seconds < MOST_SEARCH_SECONDS


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    sys.exit(not main(*map(Path, sys.argv[1:])))
