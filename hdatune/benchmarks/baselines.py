"""What `benchmark speed` compares a search with, on the same rows and folds."""

import pickle
import tempfile
import time
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import joblib
import numpy as np
from sklearn.linear_model import RidgeClassifier
from threadpoolctl import threadpool_limits

from hdatune.benchmarks.paper_solver import conjugate_gradient_scp
from hdatune.executors.base import Workload
from hdatune.executors.ray_tune.plain_tuner import time_trials
from hdatune.models.fitters.base import Fitter
from hdatune.models.fitters.estimator import ScaledDomain
from hdatune.tuning.batch import Batch

SCALING = "scale"


class Fold(NamedTuple):
    """The target's scaled training rows with their codes, and its validation rows with theirs."""

    X: np.ndarray
    y: np.ndarray
    X_scored: np.ndarray
    y_scored: np.ndarray


def _folds(fitter: Fitter) -> list[Fold]:
    (problem,), folds = fitter.problems, []
    for fold in problem.folds:
        X, codes = problem.features, problem.labels.codes
        scaled = ScaledDomain.of(
            SCALING, X[fold.training], problem.labels.classes, codes[fold.training], X[fold.validation]
        )
        folds.append(
            Fold(
                np.asarray(scaled.domain.X),
                codes[fold.training],
                np.asarray(scaled.validation),
                codes[fold.validation],
            )
        )
    return folds


def ridge_seconds(fitter: Fitter, settings: list[dict[str, Any]]) -> float:
    """Time one fit on each fold's labelled rows for each setting, on one core. Nothing is predicted."""
    labelled = [(fold.X[fold.y >= 0], fold.y[fold.y >= 0]) for fold in _folds(fitter)]
    with threadpool_limits(1):
        started = time.perf_counter()
        for params in settings:
            for X, y in labelled:
                RidgeClassifier(alpha=params["alpha_t"]).fit(X, y)
        return time.perf_counter() - started


def _validate_by_paper(X_s: np.ndarray, y_s: np.ndarray, folds: list[Fold], params: dict[str, Any]) -> float:
    own = {name: params[name] for name in ("code", "alpha_s", "alpha_t", "beta", "gamma", "eta")}
    weights = [conjugate_gradient_scp(X_s, y_s, fold.X, fold.y, **own).weights for fold in folds]
    hits = [(fold.X_scored @ W).argmax(axis=1) == fold.y_scored for fold, W in zip(folds, weights, strict=True)]
    return float(np.mean([each.mean() for each in hits]))


def paper_seconds_each(fitter: Fitter, sample: list[dict[str, Any]], cpus: int) -> float:
    """Return the paper's solver's seconds for a setting, as if all ``cpus`` were always busy and Tune cost nothing."""
    source = fitter.sources[0]
    X_s = ScaledDomain.of(SCALING, source.X, source.classes, source.codes).domain.X
    trials = time_trials(partial(_validate_by_paper, np.asarray(X_s), source.codes, _folds(fitter)), sample, cpus)
    return float(np.mean([ended - began for began, ended in trials])) / cpus


def first_empty_trial_seconds() -> float:
    """Time from a new process to the end of a trial that imports nothing and does nothing."""
    return time_trials(float, [0], cpus=1)[0][1]


@cache
def _load(fitter_file: str) -> Fitter:
    return pickle.loads(Path(fitter_file).read_bytes())


def _run(fitter_file: str, batch: Batch) -> int:
    return len(batch.run(_load(fitter_file)))


def joblib_rate(workload: Workload, workers: int) -> float:
    """Return the candidates a second when joblib's warm processes run the workload's batches."""
    scheduler, batches = workload.scheduler(), []
    while batch := scheduler.next_batch(workers):
        batches.append(batch)
    with tempfile.NamedTemporaryFile() as file, joblib.parallel_config("loky", inner_max_num_threads=1):
        Path(file.name).write_bytes(pickle.dumps(workload.fitter))
        with joblib.Parallel(workers) as parallel:
            parallel(joblib.delayed(_run)(file.name, batch) for batch in batches[: 4 * workers])
            started = time.perf_counter()
            done = sum(parallel(joblib.delayed(_run)(file.name, batch) for batch in batches))
            return done / (time.perf_counter() - started)
