"""Time SCP's first fit on a review task, and exit with status 1 if it misses its target of time or memory.

python scripts/benchmark_reviews.py [--task en-fr] [--data-dir DIR]
"""

import argparse
import resource
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits

from hdatune import SCP, Domain
from hdatune.tasks.datasets.reviews import TASKS, reviews_task

MOST_RATIO = 20
MOST_GIGABYTES = 1.5
REPEATS = 5


def cpu_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def scp_is_cheap(name: str, data_dir: Path | None) -> bool:
    task = reviews_task(name, data_dir, seed=0, progress=True)
    (source,), problem = task.sources, task.splits[0].problem
    X, y = problem.features[problem.training], problem.labels.codes[problem.training]
    source_X, source_y = source.X[source.labelled], source.codes[source.labelled]

    def svm() -> None:
        LinearSVC(random_state=0).fit(source_X, source_y)

    def first_fit() -> None:
        # A new Domain remembers no factorisation.
        SCP().fit(X, y, source=Domain(source.X, source.codes))

    # In turns, so that a change in the machine's load falls on both.
    times = [(cpu_seconds(svm), cpu_seconds(first_fit)) for _ in range(REPEATS)]
    theirs, ours = map(statistics.median, zip(*times, strict=True))
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    print(f"{name}: {source.X.shape[1]:,} and {X.shape[1]:,} features; CPU time on one thread, median of {REPEATS}")
    print(f"  LinearSVC on the {len(source_y):,} labelled source rows: {theirs:.3f} s")
    print(f"  SCP's first fit: {ours:.3f} s, {ours / theirs:.1f} times as long (at most {MOST_RATIO})")
    print(f"  Peak memory of the process, reading included: {gigabytes:.2f} GB (at most {MOST_GIGABYTES})")
    return ours <= MOST_RATIO * theirs and gigabytes <= MOST_GIGABYTES


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task", choices=TASKS, default="en-fr")
    parser.add_argument("--data-dir", type=Path, help="where to look for the reviews before downloading them")
    arguments = parser.parse_args()
    with threadpool_limits(1):
        sys.exit(not scp_is_cheap(arguments.task, arguments.data_dir))
