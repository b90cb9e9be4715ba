"""Time `hdatune predict` on one row or one hour, against importing pandas. Exit with 1 on a missed target.

    python -m scripts.benchmark_predict [--home SOURCE TARGET] [--repeats 7]

The tables are simulated, and so are the homes unless --home names two. Its TARGET is a CSV log without a header,
each line beginning with its date and hour. Compile the packages first, as an installation does.
"""

import argparse
import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import hdatune
from tests import simulated

ROOT = Path(__file__).parents[1].absolute()
MOST_TIMES_PANDAS = 3
TABLE_MODELS: dict[str, dict[str, Any]] = {
    "linear": {"method": "scp-ecoc", "candidates": 1},
    "kernel": {"method": "kernel-ridge", "candidates": 1},
    "forest": {"method": "extra-trees", "candidates": 1},
    "average": {"average": 4},
}


def make_runs(homes: list[Path]) -> Iterator[tuple[str, str]]:
    """Yield each run's folder, and an input for it."""
    common: dict[str, Any] = {"executor": "inline", "progress": False}
    simulated.table(0, 200, 60, noise=6).to_csv("source.csv", index=False)
    simulated.table(1, 200, 40, labelled=100, noise=6).to_csv("target.csv", index=False)
    simulated.table(2, 1, 40, noise=6)[:1].to_csv("row.csv", index=False)
    for name, options in TABLE_MODELS.items():
        hdatune.search(source="source.csv", target="target.csv", out=name, **options, **common)
        yield name, "row.csv"
    if not homes:
        homes = [Path("old.txt"), Path("new.txt")]
        for seed, home in enumerate(homes):
            home.write_text(simulated.home_log(seed))
    lines = homes[1].read_text(encoding="utf-8").splitlines(keepends=True)
    hour = lines[len(lines) // 2][: len("2020-01-01 00")]
    Path("hour.txt").write_text("".join(line for line in lines if line.startswith(hour)), encoding="utf-8")
    hdatune.search(source=homes[0], target=homes[1], method="home", candidates=1, out="home", **common)
    yield "home", "hour.txt"


def seconds(*arguments: str) -> tuple[float, float]:
    """Return the time that Python takes on the clock, and on the processor."""
    began, used = time.perf_counter(), sum(os.times()[2:4])
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True, env=environment)
    return time.perf_counter() - began, sum(os.times()[2:4]) - used


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--home", nargs=2, metavar=("SOURCE", "TARGET"), type=lambda name: Path(name).absolute())
    parser.add_argument("--repeats", type=int, default=7)
    options, ratios = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for run, data in list(make_runs(options.home or [])):
            # In turns, so that a change in the machine's load meets both alike.
            turns = [
                (*seconds("-m", "hdatune", "predict", run, data, "--out", "out.csv"), *seconds("-c", "import pandas"))
                for _ in range(options.repeats)
            ]
            ours, our_cpu, theirs, their_cpu = map(statistics.median, zip(*turns, strict=True))
            ratios.append(ours / theirs)
            print(
                f"{run} ({Path(run, 'model.npz').stat().st_size / 1e6:.2f} MB): {ours:.2f} s, or {ratios[-1]:.2f} "
                f"times the {theirs:.2f} s of importing pandas ({our_cpu / their_cpu:.2f} times in CPU time)",
                flush=True,
            )
    sys.exit(max(ratios) > MOST_TIMES_PANDAS)


if __name__ == "__main__":
    main()
