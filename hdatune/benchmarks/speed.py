"""How fast a search is, beside its baselines, on the digits."""

import math
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import joblib
import numpy as np

from hdatune.benchmarks import baselines, timing
from hdatune.config import SearchOptions
from hdatune.errors import InputError
from hdatune.executors.base import Workload
from hdatune.studies.study import create_study
from hdatune.tuning.trial_queue import BATCH_SECONDS
from searchspaces.loader import FOLDER

TASK, METHOD, WORKERS = "zer-fac", "scp-ecoc", 2
SEARCH = ("--task", TASK, "--method", METHOD, "--executor", "ray", "--max-concurrent", str(WORKERS))


class Size(NamedTuple):
    """``share`` of the ridge fits are timed, and ``sample`` settings of the paper's solver."""

    repeats: int
    share: float
    sample: int
    fewer_candidates: int


FULL, QUICK = Size(3, 1.0, 24, 10_000), Size(1, 0.1, 2, 300)


class Figure(NamedTuple):
    """A ``value`` that should lie from ``least`` to ``most``; ``basis`` gives what it was worked out from."""

    name: str
    value: float
    basis: str
    least: float | None = None
    most: float | None = None

    @property
    def is_met(self) -> bool:
        return (self.least or 0) <= self.value <= (self.most or math.inf)


def measure(size: Size) -> Iterator[Figure]:
    if joblib.cpu_count() < WORKERS:
        raise InputError(f"This benchmark compares one worker with {WORKERS}, so it needs {WORKERS} CPUs.")
    study = create_study(SearchOptions(task=TASK, method=METHOD, space="paper", progress=False))
    grid = [budget for budget in study.plan if budget.method == METHOD]
    workload = Workload(study.fitter(), grid, [{}], math.inf)
    yield Figure(
        "`hdatune --help`, s", statistics.median(timing.help_seconds() for _ in range(5)), "median of 5", most=0.5
    )
    yield from _whole_command(workload, size)
    yield from _flow(workload, size)
    yield from _growth(size)


def _whole_command(workload: Workload, size: Size) -> Iterator[Figure]:
    settings = list(workload.plan[0].space.points())
    ours, fits = timing.time_search(*SEARCH, "--space", "paper"), len(settings) * workload.folds[0]
    timed = settings[: round(size.share * len(settings))]
    ridge = baselines.ridge_seconds(workload.fitter, timed) * len(settings) / len(timed)
    basis = f"{ours.seconds:.1f} s; {fits:,} fits on one core {ridge:.1f} s" + " (from a sample)" * (size.share < 1)
    yield Figure("The paper's grid, times as fast as RidgeClassifier", ridge / ours.seconds, basis, least=1)

    sample = [settings[index] for index in np.random.default_rng(0).permutation(len(settings))[: size.sample]]
    paper = baselines.paper_seconds_each(workload.fitter, sample, WORKERS) * len(settings)
    basis = f"{paper:,.0f} s, estimated from {size.sample} settings, with Tune's own cost left out"
    yield Figure("The same, times as fast as the paper's solver on Tune", paper / ours.seconds, basis, least=50)

    basis = f"Ray Tune alone takes {baselines.first_empty_trial_seconds():.1f} s to one empty trial"
    yield Figure("Wait for the first recorded candidate, s", ours.first_candidate_seconds, basis)


def _flow(workload: Workload, size: Size) -> Iterator[Figure]:
    # In turns, so that a change in the machine's load falls on all.
    turns = [
        (
            *timing.time_flow(workload, WORKERS),
            baselines.joblib_rate(workload, WORKERS),
            timing.time_flow(workload, 1)[0],
        )
        for _ in range(size.repeats)
    ]
    two, driver_seconds, by_joblib, one = np.median(turns, axis=0)
    basis = f"{two:.0f} and {by_joblib:.0f} a second, medians of {size.repeats}"
    yield Figure("Candidates a second, as a share of joblib's", two / by_joblib, basis, least=0.85)
    yield Figure("Two workers, times as fast as one", two / one, f"{two:.0f} and {one:.0f} a second", least=1.7)
    basis = f"an estimate: a batch of {BATCH_SECONDS} s costs the driver {1e3 * driver_seconds:.1f} ms of CPU"
    yield Figure("Workers that one driver can feed", BATCH_SECONDS / driver_seconds, basis)


def _growth(size: Size) -> Iterator[Figure]:
    counts = (size.fewer_candidates, 10 * size.fewer_candidates)
    with tempfile.TemporaryDirectory() as folder:
        space = Path(folder, "random.yaml")
        space.write_text((FOLDER / "default" / f"{METHOD}.yaml").read_text() + "sampler: random\n")
        few, many = (timing.time_search(*SEARCH, "--space", str(space), "--candidates", str(count)) for count in counts)
    name = f"{counts[1]:,} random candidates against {counts[0]:,}, times the"
    yield Figure(f"{name} time", many.seconds / few.seconds, f"{many.seconds:.0f} and {few.seconds:.0f} s", most=11)
    basis = f"{many.megabytes:.0f} and {few.megabytes:.0f} MB, for the command and its Ray driver together"
    yield Figure(f"{name} memory", many.megabytes / few.megabytes, basis, most=1.5)
