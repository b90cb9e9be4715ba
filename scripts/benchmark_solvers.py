"""Time the two solvers on one core, and exit with status 1 if either misses its target.

python scripts/benchmark_solvers.py
"""

import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from hdatune import SCP, Domain
from hdatune.benchmarks.paper_solver import conjugate_gradient_scp
from hdatune.methods.solvers.lsdhtl import Pull, compress, minimise
from hdatune.tasks.datasets.digits import FOLDER

REFERENCE_SETTINGS: list[dict[str, Any]] = [
    {"code": "exhaustive", "alpha_s": 1, "alpha_t": 1, "beta": 1, "gamma": 10, "eta": 0.1},
    {"code": "ova", "alpha_s": 0.1, "alpha_t": 0.1, "beta": 10, "gamma": 10, "eta": 0.1},
    {"code": "exhaustive", "alpha_s": 10, "alpha_t": 0.1, "beta": 1, "gamma": 0.1, "eta": 10},
]
LEAST_SPEED_UP = 100
MOST_SWEEP_RATIO = 1.25


def reference_digits() -> tuple[np.ndarray, ...]:
    """Take fixed rows of each digit as source and target, and divide each column by its standard deviation."""
    arrays: list[np.ndarray] = []
    for view, first, labelled, end in (("zer", 0, 50, 100), ("fac", 100, 110, 180)):
        table = pd.read_csv(FOLDER / f"{view}.csv")
        position = table.groupby("label").cumcount()
        rows = position.between(first, end - 1)
        X = table[rows].drop(columns="label").to_numpy(dtype=float)
        arrays += [X / X.std(axis=0), table["label"].where(position < labelled, -1)[rows].to_numpy()]
    return tuple(arrays)


def median_seconds(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def scp_is_fast() -> bool:
    arrays = reference_digits()
    source, target = Domain(*arrays[:2]), Domain(*arrays[2:])
    print("SCP on the digits: settings | objective, ms | the paper's: objective, ms, speed-up | the same, tuned")
    speed_ups = []
    for settings in REFERENCE_SETTINGS:
        model = SCP(**settings, m=20, fit_intercept=False).fit_domains(target, source)
        ours = median_seconds(partial(model.fit_domains, target, source), 500)
        cells = [", ".join(map(str, settings.values())), f"{model.objective_:.6f}, {1e3 * ours:.2f}"]
        for tuned in (False, True):
            paper = partial(conjugate_gradient_scp, *arrays, **settings, tuned=tuned)
            theirs = median_seconds(paper, 5)
            cells.append(f"{paper().objective:.3f}, {1e3 * theirs:.0f}, {theirs / ours:.0f}")
            speed_ups += [] if tuned else [theirs / ours]
        print("  " + " | ".join(cells))
    return min(speed_ups) >= LEAST_SPEED_UP


def lsdhtl_is_flat(n_classes: int = 10, sweeps: int = 10) -> bool:
    print(
        "LSDHTL-WIA on simulated rows, 10 classes, 50 and 40 features: rows in each domain | compression, s | sweep, ms"
    )
    random = np.random.default_rng(0)
    solvers = {}
    for n_rows in (100_000, 1_000_000):
        codes = random.integers(0, n_classes, n_rows)
        arrays = [
            random.normal(size=(n_classes, width))[codes] + random.normal(size=(n_rows, width)) for width in (50, 40)
        ]
        started = time.perf_counter()
        S, T = (compress(X, codes) for X in arrays)
        compression = time.perf_counter() - started
        weighted = np.eye(n_classes) * n_classes / n_rows
        pulls = Pull.towards(T, S.counts, weighted), Pull.towards(S, T.counts, weighted)
        solvers[n_rows, compression] = partial(minimise, S, T, pulls, 1.0, sweeps, -np.inf)
    # In turns, so that a change in the machine's load falls on both.
    times = np.median([[median_seconds(solve, 1) / sweeps for solve in solvers.values()] for _ in range(30)], axis=0)
    for (n_rows, compression), sweep in zip(solvers, times, strict=True):
        print(f"  {n_rows:,} | {compression:.2f} | {1e3 * sweep:.2f}")
    return times[1] <= MOST_SWEEP_RATIO * times[0]


if __name__ == "__main__":
    with threadpool_limits(1):
        sys.exit(not all([scp_is_fast(), lsdhtl_is_flat()]))
