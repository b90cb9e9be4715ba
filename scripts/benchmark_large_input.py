"""Time the reading of large simulated tables, and the report of 100,000 simulated candidates.

python -m scripts.benchmark_large_input
"""

import contextlib
import multiprocessing
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hdatune.runs import journal, layout
from hdatune.runs.report import render_report
from hdatune.tasks.tables.labelled import read_labelled
from tests import simulated

STORED_RUN = Path(__file__).parents[1].absolute() / "tests" / "stored" / "v1" / "table-run"
TABLES: dict[str, tuple[int, int, dict[str, Any]]] = {
    "long.csv": (1_000_000, 50, {}),
    "commas.csv": (100_000, 50, {"sep": ";", "decimal": ","}),
    "wide.csv": (200, 50_000, {}),
    "book.xlsx": (50_000, 20, {}),
}


def write(name: str) -> None:
    rows, columns, options = TABLES[name]
    values = np.random.default_rng(0).normal(size=(min(rows, 10_000), columns)).round(4)
    frame = pd.DataFrame(values).add_prefix("x").assign(label=np.arange(len(values)) % 5)
    if name.endswith(".xlsx"):
        pd.concat([frame] * (rows // len(frame))).to_excel(name, index=False)
    else:
        header, _, body = frame.to_csv(index=False, **options).partition("\n")
        with Path(name).open("w") as file:
            file.writelines([f"{header}\n", *[body] * (rows // len(frame))])


def read(name: str) -> str:
    return "{:,} rows of {:,} columns".format(*read_labelled(Path(name), "target").features.shape)


def report(name: str) -> str:
    return f"{len(render_report(Path(name)).encode()) / 1e6:.2f} MB of HTML"


def measure(work: Callable[[str], str], name: str) -> None:
    began, what = time.perf_counter(), work(name)
    peak = Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]
    print(f"{name}: {what}, {time.perf_counter() - began:.1f} s, {int(peak) / 1e3:,.0f} MB", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for name in TABLES:
            write(name)
        journal.append(shutil.copytree(STORED_RUN, Path("run")) / layout.CANDIDATES, simulated.records(100_000))
        for work, name in [*((read, name) for name in TABLES), (report, "run")]:
            process = multiprocessing.get_context("spawn").Process(target=measure, args=(work, name))
            process.start()
            process.join()
