"""Checksums of a task's data as it was read, so that a file that is saved again unchanged keeps its own."""

import hashlib
import json
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from casas.cleaning import instants
from hdatune.tasks.homes.minutes import Minutes
from hdatune.tasks.task import Task


def table_fingerprints(task: Task) -> dict[str, str]:
    def content(X: Any) -> list[Any]:
        return [list(X.shape), *((X.indptr, X.indices, X.data) if sparse.issparse(X) else [X])]

    target = [*content(task.splits[-1].problem.features), getattr(task.schema, "columns", None)]
    return _named(task, target, [[*content(each.X), each.classes, each.codes] for each in task.sources])


def home_fingerprints(task: Task) -> dict[str, str]:
    """A source's covers its mapping file too."""

    def content(minutes: Minutes) -> list[Any]:
        events, sensors = minutes.home.events, minutes.home.sensors.reset_index().to_numpy(dtype=object)
        times, numbers = instants(events["timestamp"]), pd.Index(minutes.sensors).get_indexer(events["sensor"])
        return [sensors, times.view(np.int64), numbers, events["level"].fillna(-np.inf).to_numpy()]

    sources = [
        [*content(s.minutes), s.classes, s.labels.codes, [sorted(s.fixed_sensors.items()), sorted(s.fixed_activities)]]
        for s in task.sources
    ]
    return _named(task, [*content(task.splits[-1].problem.features), None], sources)


def _named(task: Task, target: list[Any], sources: list[list[Any]]) -> dict[str, str]:
    """Return a SHA-256 for "target", "source 1" and so on."""
    for split in task.splits:
        target += [split.problem.labels.classes, split.problem.labels.codes, split.held_out and split.held_out.labels]
    return {"target": _digest(target)} | {f"source {n}": _digest(parts) for n, parts in enumerate(sources, 1)}


def _digest(parts: list[Any]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray) and part.dtype.kind in "iuf":
            digest.update(np.ascontiguousarray(part, dtype="<f8" if part.dtype.kind == "f" else "<i8").data)
        else:
            digest.update(json.dumps(part.tolist() if isinstance(part, np.ndarray) else part).encode())
    return digest.hexdigest()
