"""Which of the unlabelled data would teach the final model most."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from hdatune.methods.domain import UNLABELLED, Matrix, narrow_indices
from hdatune.models.predictor import Model
from hdatune.models.scaling import Scaler
from hdatune.tasks.homes.minutes import DAY_MINUTES, Minutes
from hdatune.tasks.tables.cell_values import plain_value
from hdatune.tasks.task import Task, chunks

ROWS, DAYS = 20, 3
# A resident remembers only recent days.
POOL_ROWS, POOL_DAYS = 3000, 28
# So that rows of which the model is sure still count where they are many.
LEAST_DOUBT = 0.01


def suggest_rows(task: Task, model: Model, seed: int) -> list[dict[str, Any]]:
    """Return a table's rows to label, best first. Held-out rows are never named."""
    problem = task.splits[-1].problem
    if not len(pool := _open_rows(task, [], POOL_ROWS, seed)):
        return []
    guess, confidence = model.predict(task.rows, pool)
    chosen = next_rows(problem.features[pool], confidence, seed)
    places = task.rows.identify(pool[chosen]).to_dict("records")
    ids = [{name: plain_value(value) for name, value in place.items()} for place in places]
    named = zip(ids, guess[chosen], confidence[chosen].tolist(), strict=True)
    return [{**place, "prediction": name, "confidence": sure} for place, name, sure in named]


def choose_rows(task: Task, model: Model, asked: Sequence[int], count: int, seed: int) -> np.ndarray:
    """Return so many rows that have not been ``asked``, best first. The least sure make up for equal clusters."""
    if not len(pool := _open_rows(task, asked, max(POOL_ROWS, count), seed)):
        return pool
    confidence = model.predict(task.rows, pool)[1]
    chosen = next_rows(task.splits[-1].problem.features[pool], confidence, seed, count)
    return pool[pd.unique(np.append(chosen, confidence.argsort(kind="stable")))[:count]]


def _open_rows(task: Task, asked: Sequence[int], most: int, seed: int) -> np.ndarray:
    problem = task.splits[-1].problem
    closed = np.append(np.flatnonzero(problem.labels.codes != UNLABELLED), asked)
    return np.sort(np.random.default_rng(seed).permutation(np.setdiff1d(problem.training, closed))[:most])


def suggest_days(task: Task, model: Model) -> tuple[list[dict[str, Any]], np.ndarray, np.ndarray]:
    """Return a home's days to label, best first, and the minutes that they were chosen from, with their predictions."""
    problem = task.splits[-1].problem
    labelled, days = np.flatnonzero(problem.labels.codes != UNLABELLED), problem.features.slices.days
    known = np.concatenate([labelled, *(split.held_out.rows for split in task.splits if split.held_out)])
    # A day with a few answers is still mostly open.
    distinct, lengths = np.unique(np.delete(days, known), return_counts=True)
    open_days = distinct[2 * lengths > DAY_MINUTES]
    if not len(pool := np.flatnonzero(np.isin(days, open_days[-POOL_DAYS:]))):
        return [], pool, np.empty(0, dtype=object)
    guess, confidence = model.predict(task.rows, pool)
    return next_days(problem.features, labelled, pool, confidence), pool, guess


def next_days(minutes: Minutes, labelled: np.ndarray, pool: np.ndarray, confidence: np.ndarray) -> list[dict[str, Any]]:
    """Take the days on which the model is in doubt, and sensors fire that the labelled days have seldom shown.

    A day is worth (1 − mean confidence) · Σ_s log(1 + f_s / (1 + n_s)), if sensor s fires in f_s of its minutes and
    in n_s labelled ones. Each day that is taken then counts as labelled.
    """

    def firings(rows: np.ndarray) -> np.ndarray:
        return sum((minutes.slices.signals(part).fired.sum(axis=0) for part in chunks(rows)), np.zeros(1))

    days = minutes.slices.days[pool].astype(str)
    sureness = pd.Series(confidence, dtype=float).groupby(days).mean().to_dict()
    seen, fired, chosen = firings(labelled), {day: firings(pool[days == day]) for day in sureness}, []
    for _ in range(min(DAYS, len(fired))):
        worth = {day: (1 - sureness[day]) * np.log1p(own / (1 + seen)).sum() for day, own in fired.items()}
        best = max(worth, key=worth.__getitem__)
        seen = seen + fired.pop(best)
        chosen.append({"day": best, "confidence": round(sureness[best], 4)})
    return chosen


def next_rows(features: Matrix, confidence: np.ndarray, seed: int, count: int = ROWS) -> np.ndarray:
    """Cluster the rows by k-means, weighted by the model's doubt, and take the row nearest each centre, heaviest first.

    The least confident rows alone would be outliers, or copies of one another.
    """
    if len(confidence) <= count:
        return confidence.argsort(kind="stable")
    if sparse.issparse(features):  # the centres are dense
        used = np.union1d(sparse.csr_array(features).indices, 0)
        X: Matrix = narrow_indices(Scaler.fit("norm", features[:, used]).transform(features[:, used]))
    else:
        X = Scaler.fit("standard", features).transform(features)
    doubt = 1 - confidence.astype(float) + LEAST_DOUBT
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # of fewer distinct rows than clusters
        clusters = KMeans(count, n_init=1, max_iter=50, random_state=seed).fit(X, sample_weight=doubt)
    weights = np.bincount(clusters.labels_, doubt, count)
    return pd.unique(clusters.transform(X).argmin(axis=0)[np.argsort(-weights, kind="stable")])
