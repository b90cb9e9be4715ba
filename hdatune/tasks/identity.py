"""Telling data by its content, whatever its file: whether it has changed, and whether a source holds the target."""

import hashlib
import json
from typing import Any

import numpy as np
import pandas as pd

from hdatune.errors import InputError
from hdatune.methods.domain import UNLABELLED
from hdatune.tasks.task import Task, spread_sample

SAME_DATA = "The same data is both source and target, so its held-out labels would be trained on."
REFUSED_SHARE, NOTED_TIMES_CHANCE = 0.5, 3


def check_overlap(source: pd.Series, target: pd.Series, noun: str) -> list[str]:
    """Refuse a copy, or a source that has most of the target's labelled rows. Return a note if it has some.

    Each series gives a label's code for each row's key. Rows of few possible values are equal by chance, so only those
    count that the source has once. By Good and Turing, a new row is one of those with the chance 2 N₂ / n, if N₂ keys
    occur twice among the source's n rows.
    """
    if len(source) == len(target) and (np.sort(source.index) == np.sort(target.index)).all():
        raise InputError(f"{SAME_DATA} Give a source from elsewhere, or leave it out.")
    chance = 2 * ((source.index.value_counts() == 2).sum() + 1) / len(source)
    singles, labelled = source[~source.index.duplicated(keep=False)], target.index[target != UNLABELLED].unique()
    count = labelled.isin(singles.index[singles != UNLABELLED]).sum()
    found = f"The source has {count:,} of the target's {len(labelled):,} labelled {noun}"
    if count > (REFUSED_SHARE + chance) * len(labelled):
        raise InputError(f"{SAME_DATA} {found}. Take them out of it.")
    return (
        [f"{found}, so transfer may score too high."] if count > 1 + NOTED_TIMES_CHANCE * chance * len(labelled) else []
    )


def fingerprints(task: Task, target: list[Any], sources: list[list[Any]]) -> dict[str, str]:
    """Return a SHA-256 for "target", "source 1" and so on."""
    for split in task.splits:
        target += [split.problem.labels.classes, split.problem.labels.codes, split.held_out and split.held_out.labels]
    return {"target": digest(target)} | {f"source {n}": digest(parts) for n, parts in enumerate(sources, 1)}


def rows_fingerprint(task: Task) -> dict[str, str]:
    """Tell one of the user's targets from another, however it is split: by a sample of its rows, and by its labels."""
    sample: Any = task.rows.features(spread_sample(len(task.rows)))
    labels, held_out = task.splits[-1].problem.labels, task.splits[-1].held_out
    names = labels.names(np.arange(len(labels.codes)))
    if held_out is not None:
        names[held_out.rows] = held_out.labels
    features = sample if isinstance(sample, np.ndarray) else sample.tocsr().data
    return {"features": digest([len(task.rows), features]), "labels": digest([pd.factorize(names)[0]])}


def digest(parts: list[Any]) -> str:
    total = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray) and part.dtype.kind in "iuf":
            total.update(np.ascontiguousarray(part, dtype="<f8" if part.dtype.kind == "f" else "<i8").data)
        else:
            total.update(json.dumps(part.tolist() if isinstance(part, np.ndarray) else part).encode())
    return total.hexdigest()
