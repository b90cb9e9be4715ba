"""Give the command a file past each of its real limits, under a cap on memory and time, and print what it says.

    python scripts/check_limits.py [--gigabytes 2] [--seconds 30]

The status is 1 unless every one is refused with a message and exit status 2.
"""

import argparse
import gzip
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd

EVENT = "2020-01-01 08:00:00,M001,ON\n"


def packed(head: str, line: str, count: int) -> Callable[[Path], object]:
    """Repeated members make a large gzip file in no time."""
    each = max(1, 2**22 // len(line))
    return lambda path: path.write_bytes(
        gzip.compress(head.encode()) + gzip.compress((line * each).encode()) * (count // each + 1)
    )


def text(content: str) -> Callable[[Path], object]:
    return lambda path: path.write_text(content)


def far_cell(path: Path) -> None:
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "label", 1
    book.save(path)


def table(width: int, rows: int) -> Callable[[Path], object]:
    return packed("".join(f"x{n}," for n in range(width)) + "label\n", "1," * width + "a\n", rows)


DAYS = pd.date_range("2000-01-01", periods=8000)
SPARSE = {"format": "csr", "data": [1.0, 1], "indices": [0, 1], "indptr": [0, 1, 2], "y": [1, 2]}
CASES: dict[str, Callable[[Path], object]] = {
    "rows.csv.gz": table(1, 5_000_001),
    "columns.csv.gz": table(100_001, 2),
    "cells.csv.gz": table(1000, 250_001),
    "classes.csv": text("x,label\n" + "".join(f"0.5,c{n}\n" for n in range(1001))),
    "line.csv.gz": packed("", "x", 2**33),
    "unpacked.csv.gz": packed(EVENT, EVENT[:-1] + " " * 1000 + "\n", 2**23),
    "lines.csv.gz": packed(EVENT, EVENT, 30_000_001),
    "sensors.csv": text("".join(EVENT.replace("M001", f"M{n}") for n in [*range(100_001)] * 2)),
    "span.csv": text("".join(f"{day},M001,ON\n" for day in DAYS)),
    "sheet.xlsx": far_cell,
    "sparse.npz": lambda path: np.savez(path, shape=[2, 10**12], **SPARSE),
    "grid.yaml": text(
        "methods:\n  scp-ova:\n" + "".join(f"    {p}: {[*range(1, 999)]}\n" for p in ("eta", "beta", "m"))
    ),
    "nesting.yaml": text("methods: " + "[" * 500_000),
    "aliases.yaml": text("a0: &a0 [1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(99))),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--gigabytes", type=float, default=2)
    parser.add_argument("--seconds", type=float, default=30)
    options, refused = parser.parse_args(), []

    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_DATA, (int(options.gigabytes * 2**30),) * 2)

    with tempfile.TemporaryDirectory() as folder:
        for name, write in CASES.items():
            write(Path(folder, name))
            given = ["--task", "zer-fac", "--space", name] if name.endswith("yaml") else ["--target", name]
            began, command = time.monotonic(), [sys.executable, "-m", "hdatune", "search", *given]
            done = subprocess.run(
                command, cwd=folder, capture_output=True, text=True, timeout=options.seconds, preexec_fn=cap
            )
            refused.append(done.returncode == 2 and "limit" in done.stderr)
            print(
                f"{time.monotonic() - began:4.1f} s, status {done.returncode}: {done.stderr.strip()[-300:]}", flush=True
            )
    return int(not all(refused))


if __name__ == "__main__":
    sys.exit(main())
