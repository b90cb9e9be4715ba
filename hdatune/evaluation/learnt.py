"""What identifies the labels that a model learnt from, so that a later score can leave them out."""

import base64
import hashlib
from typing import Any

import numpy as np
from scipy import sparse

from hdatune.methods.domain import UNLABELLED
from hdatune.tasks.homes.minutes import Minutes
from hdatune.tasks.task import Rows, Task, chunks

KEY_BYTES = 6


def describe_learnt(task: Task) -> dict[str, Any]:
    """Return a home's labelled periods in minutes since 1970, or a short hash of each labelled row of a table."""
    labelled = np.flatnonzero(task.splits[-1].problem.labels.codes != UNLABELLED)
    if not isinstance(task.rows, Minutes):
        return {"rows": base64.b64encode(np.sort(_keys(task.rows, labelled)).tobytes()).decode()}
    numbers = task.rows.slices.numbers[labelled]
    return {"minutes": np.setxor1d(numbers, numbers + 1).reshape(-1, 2).tolist()}


def was_learnt(learnt: dict[str, Any], rows: Rows) -> np.ndarray:
    """Tell which of these rows the model learnt from.

    Rows of few possible values are equal by chance. So one that the model had several times counts only if these rows
    hold over half of the others too, or are the very same rows.
    """
    if isinstance(rows, Minutes):
        return np.searchsorted(np.ravel(learnt["minutes"]), rows.slices.numbers, side="right") % 2 == 1
    keys, known = _keys(rows, np.arange(len(rows))), np.frombuffer(base64.b64decode(learnt["rows"]), f"S{KEY_BYTES}")
    distinct, counts = np.unique(known, return_counts=True)
    singles = distinct[counts == 1]
    is_copy = 2 * np.isin(singles, keys).sum() > len(singles) or np.array_equal(np.sort(keys), known)
    return np.isin(keys, known if is_copy else singles)


def _keys(rows: Rows, which: np.ndarray) -> np.ndarray:
    """A key covers a row's features that are not 0, in single precision, so that its file's form does not count."""
    keys = []
    for chunk in chunks(which):
        features = sparse.csr_array(rows.features(chunk), dtype=np.float32, copy=True)
        features.eliminate_zeros()
        features.sort_indices()
        values = np.nan_to_num(features.data, nan=float(np.finfo(np.float32).min)).astype("<f4")
        cells = np.column_stack([features.indices.astype("<i4"), values.view("<i4")])
        keys += [hashlib.sha256(row.tobytes()).digest()[:KEY_BYTES] for row in np.split(cells, features.indptr[1:-1])]
    return np.array(keys, dtype=f"S{KEY_BYTES}")
