"""The points of the SCP paper's two figures. They are test accuracies of fixed settings, and choose nothing."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
from threadpoolctl import threadpool_limits

from hdatune.benchmarks.papers import Sweep
from hdatune.config import FilePath, SearchOptions
from hdatune.metrics import score
from hdatune.models.candidate import TRANSFER, Candidate
from hdatune.studies.study import create_study
from hdatune.utils.storage import read_versioned, write_json
from searchspaces import load_space

FORMAT_VERSION = 1
PARAMETERS = ("eta", "beta", "gamma", "alpha_s", "alpha_t")
FIXED_CODES = {"ova": "scp-ova", "exhaustive": "scp-ecoc"}


def measure(sweep: Sweep, task: str, runs: int, data_dir: FilePath | None, folder: Path) -> pd.DataFrame:
    """Return the mean and deviation over the seeds, in percent, for each thing ``varied`` and each ``value``."""
    points = []
    for seed in range(runs):
        file = folder / "sweeps" / f"{task}-{seed}.json"
        if not file.is_file():
            write_json(file, {"format_version": FORMAT_VERSION, "points": list(_points(sweep, task, seed, data_dir))})
        points += read_versioned(file, FORMAT_VERSION)["points"]
    groups = pd.DataFrame(points).groupby(["task", "varied", "value"], sort=False, dropna=False)
    return (100 * groups["accuracy"].agg(mean="mean", deviation="std")).round(4).reset_index()


def _settings(sweep: Sweep, n_classes: int) -> Iterator[tuple[str, float | None, str, dict[str, Any]]]:
    grid = load_space("paper").methods["scp-ecoc"].dimensions
    for name in PARAMETERS:
        yield from ((name, value, "scp-ecoc", {name: value}) for value in grid[name].values.extremes())
    # The loss grows with the code's length, so the exhaustive code's γ would stifle a short one.
    per_bit = {"gamma": float(sweep.centre["gamma"]) / (2 ** (n_classes - 1) - 1), "gamma_per_bit": True}
    for length in sweep.code_lengths:
        random = {"code": "random", "code_length": length}
        yield "code_length", length, "scp-ecoc", random | per_bit
        yield "code_length_same_gamma", length, "scp-ecoc", random
    yield from ((code, None, method, per_bit) for code, method in FIXED_CODES.items())


def _points(sweep: Sweep, task: str, seed: int, data_dir: FilePath | None) -> Iterator[dict[str, Any]]:
    study = create_study(SearchOptions(task=task, method="scp-ecoc", space="plain", seed=seed, data_dir=data_dir))
    fitter, test = study.fitter(), study.task.splits[0].held_out
    assert test is not None  # a named task has a test part
    for varied, value, method, change in _settings(sweep, len(set(test.labels))):
        with threadpool_limits(1):
            model = fitter.fit(Candidate(0, TRANSFER, method, {**sweep.centre, "fit_intercept": False, **change}), 0)
        accuracy = score("accuracy", test.labels, model.predict(study.task.rows, test.rows)[0])
        yield {"task": task, "varied": varied, "value": value, "accuracy": accuracy}
