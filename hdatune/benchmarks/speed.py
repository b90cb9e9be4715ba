"""How fast a search is, beside its baselines, on the digits."""

import math
import statistics
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import NamedTuple

import joblib
import numpy as np
import psutil
from threadpoolctl import threadpool_limits

from hdatune.benchmarks import baselines, timing
from hdatune.benchmarks.release import source_of
from hdatune.config import SearchOptions
from hdatune.errors import InputError, unknown
from hdatune.executors.base import Workload
from hdatune.studies.study import create_study
from searchspaces.loader import FOLDER

TASK, METHOD, WORKERS = "zer-fac", "scp-ecoc", 2
SEARCH = ("--task", TASK, "--method", METHOD, "--executor", "ray")
GRID = (*SEARCH, "--space", "paper")


class Size(NamedTuple):
    """``share`` of the ridge fits are timed, and ``sample`` settings of the paper's solver.

    A large cluster is watched for ``window_seconds``.
    """

    repeats: int
    share: float
    sample: int
    fewer_candidates: int
    window_seconds: float


FULL, QUICK = Size(3, 1.0, 24, 10_000, 16), Size(1, 0.1, 2, 300, 8)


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


def measure(size: Size, parts: Sequence[str] = (), release: str | None = None) -> Iterator[Figure]:
    """Measure the ``parts``, or all of them. ``release`` is the folder or git revision of a version to compare with."""
    with _on_two_cpus(), source_of(release) if release else nullcontext() as source:
        steps: dict[str, Callable[[Size], Iterator[Figure]]] = {
            "default": partial(_default_search, release=source),
            "grid": _grid,
            "rivals": _rivals,
            "flow": _flow,
            "cluster": _large_cluster,
            "growth": _growth,
        }
        if strangers := [name for name in parts if name not in steps]:
            raise unknown("part", strangers[0], steps)
        for name in parts or steps:
            yield from steps[name](size)


@contextmanager
def _on_two_cpus() -> Iterator[None]:
    """The targets are ratios to work on one core, so they hold for one size of machine."""
    if joblib.cpu_count() < WORKERS:
        raise InputError(f"This benchmark compares one worker with {WORKERS}, so it needs {WORKERS} CPUs.")
    allowed = psutil.Process().cpu_affinity()
    psutil.Process().cpu_affinity(allowed[:WORKERS])
    try:
        yield
    finally:
        psutil.Process().cpu_affinity(allowed)


def _papers_grid() -> Workload:
    study = create_study(SearchOptions(task=TASK, method=METHOD, space="paper", progress=False))
    return Workload(study.fitter(), [budget for budget in study.plan if budget.method == METHOD], [{}], math.inf)


def _default_search(size: Size, release: Path | None) -> Iterator[Figure]:
    commands = {name: partial(timing.time_search, "--task", TASK, "--executor", name) for name in ("ray", "inline")}
    if release:
        commands["release"] = partial(timing.time_search, "--task", TASK, source=release)
    # In turns, so that a change in the machine's load falls on all.
    turns = [[command() for command in commands.values()] for _ in range(size.repeats)]
    ours, inline, *released = (timing.Command(*each) for each in np.median(turns, axis=0))

    def beside(other: timing.Command) -> str:
        return (
            f"{ours.seconds:.1f} and {other.seconds:.1f} s, medians of {size.repeats}; {ours.candidates:g} and "
            f"{other.candidates:g} candidates; test scores {ours.test:.1%} and {other.test:.1%}"
        )

    name = "A default search on Ray, as a share of the time"
    yield Figure(f"{name} inline", ours.seconds / inline.seconds, beside(inline), most=1)
    basis = f"inline {inline.first_candidate_seconds:.1f} s"
    for other in released:
        yield Figure(f"{name} of the release", ours.seconds / other.seconds, beside(other), most=2 / 3)
        basis += f", and the release {other.first_candidate_seconds:.1f} s"
    yield Figure("Wait for its first recorded candidate, s", ours.first_candidate_seconds, basis)


def _grid(size: Size) -> Iterator[Figure]:
    workload = _papers_grid()
    settings = list(workload.plan[0].space.points())
    timed, fits = settings[: round(size.share * len(settings))], len(settings) * workload.folds[0]
    turns = [
        (
            timing.time_search(*GRID).seconds,
            baselines.ridge_seconds(workload.fitter, timed) * len(settings) / len(timed),
        )
        for _ in range(size.repeats)
    ]
    ours, ridge = np.median(turns, axis=0)
    basis = f"{ours:.1f} s; {fits:,} fits on one core {ridge:.1f} s{' (from a sample)' * (size.share < 1)}"
    basis += f"; medians of {size.repeats}"
    yield Figure("The paper's grid, times as fast as RidgeClassifier", ridge / ours, basis, least=2.5)


def _rivals(size: Size) -> Iterator[Figure]:
    seconds = statistics.median(timing.help_seconds() for _ in range(5))
    yield Figure("`hdatune --help`, s", seconds, "median of 5", most=0.5)

    workload, ours = _papers_grid(), timing.time_search(*GRID)
    settings = list(workload.plan[0].space.points())
    sample = [settings[index] for index in np.random.default_rng(0).permutation(len(settings))[: size.sample]]
    paper = baselines.paper_seconds_each(workload.fitter, sample, WORKERS) * len(settings)
    basis = f"{paper:,.0f} s, estimated from {size.sample} settings, with Tune's own cost left out"
    yield Figure("The paper's grid, times as fast as its solver on Tune", paper / ours.seconds, basis, least=50)

    basis = f"Ray Tune alone takes {baselines.first_empty_trial_seconds():.1f} s to one empty trial"
    yield Figure("Wait for the grid's first recorded candidate, s", ours.first_candidate_seconds, basis)


def _flow(size: Size) -> Iterator[Figure]:
    workload = _papers_grid()
    on_ray = partial(timing.candidates_per_second, workload)
    turns = [(on_ray(WORKERS), baselines.joblib_rate(workload, WORKERS), on_ray(1)) for _ in range(size.repeats)]
    two, by_joblib, one = np.median(turns, axis=0)
    basis = f"{two:.0f} and {by_joblib:.0f} a second, medians of {size.repeats}"
    yield Figure("Candidates a second, as a share of joblib's", two / by_joblib, basis, least=0.85)
    yield Figure("Two workers, times as fast as one", two / one, f"{two:.0f} and {one:.0f} a second", least=1.7)


def _large_cluster(size: Size) -> Iterator[Figure]:
    """The grid's candidates are the cheapest that there are, so they ask the most of whatever feeds the workers."""
    from hdatune.benchmarks import large_cluster  # late, as it imports Tune

    workload = _papers_grid()
    batch = workload.scheduler().next_batch(workers=1)
    assert batch is not None
    with threadpool_limits(1):
        each = min(batch.run(workload.fitter).mean_seconds or 0 for _ in range(3))
    load = large_cluster.time_waiting_workers(TASK, METHOD, each, size.window_seconds)
    shares = ", ".join(f"{role} {cpu / load.seconds:.0%}" for role, cpu in load.cpu_seconds.items())
    basis = f"{large_cluster.WORKERS} workers wait {1e3 * each:.1f} ms for a candidate; shares of a core: {shares}"
    cores = load.work_seconds / max(load.cpu_seconds.values())
    yield Figure("Cores that the busiest process of a search can feed", cores, basis, least=800)
    basis = f"{load.work_seconds / each / load.seconds:,.0f} candidates a second are recorded"
    yield Figure("Of those, busy at any time", load.work_seconds / load.seconds, basis)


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
