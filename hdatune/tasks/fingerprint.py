"""Checksums of a task's data as it was read, so that a file that is saved again unchanged keeps its own."""

import hashlib
import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from casas.cleaning import instants
from hdatune.tasks.homes.logs import SourceHome
from hdatune.tasks.homes.minutes import Minutes
from hdatune.tasks.task import Task


def fingerprints(task: Task) -> dict[str, str]:
    """Return a SHA-256 for "target", "source 1" and so on. A source's covers its mapping file too."""
    problem = task.splits[-1].problem
    target = [*_features(problem.features), getattr(task.schema, "columns", None)]
    for split in task.splits:
        target += [split.problem.labels.classes, split.problem.labels.codes, split.held_out and split.held_out.labels]
    found = {"target": _digest(target)}
    for number, source in enumerate(task.sources, 1):
        if isinstance(source, SourceHome):
            ties = [sorted(source.fixed_sensors.items()), sorted(source.fixed_activities)]
            parts = [*_features(source.minutes), source.classes, source.labels.codes, ties]
        else:
            parts = [*_features(source.X), source.classes, source.codes]
        found[f"source {number}"] = _digest(parts)
    return found


def _features(features: Any) -> Iterator[Any]:
    if isinstance(features, Minutes):
        events = features.home.events
        yield features.home.sensors.reset_index().to_numpy(dtype=object)
        yield instants(events["timestamp"]).view(np.int64)
        yield pd.Index(features.sensors).get_indexer(events["sensor"])
        yield events["level"].fillna(-np.inf).to_numpy()
    else:
        yield list(features.shape)
        yield from (features.indptr, features.indices, features.data) if sparse.issparse(features) else [features]


def _digest(parts: list[Any]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray) and part.dtype.kind in "iuf":
            digest.update(np.ascontiguousarray(part, dtype="<f8" if part.dtype.kind == "f" else "<i8").data)
        else:
            digest.update(json.dumps(part.tolist() if isinstance(part, np.ndarray) else part).encode())
    return digest.hexdigest()
