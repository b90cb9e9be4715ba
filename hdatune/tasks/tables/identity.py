"""Telling a table by its content."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.preprocessing import MaxAbsScaler

from hdatune.methods.domain import Matrix
from hdatune.tasks.identity import check_overlap, digest, fingerprints
from hdatune.tasks.tables.labelled import LabelledTable
from hdatune.tasks.task import SharedSource, Task

# Two tables are compared on the columns that they name alike, if those are this share of all.
SHARED_COLUMNS = 0.75


def table_fingerprints(task: Task) -> dict[str, str]:
    def content(X: Any) -> list[Any]:
        return [list(X.shape), *((X.indptr, X.indices, X.data) if sparse.issparse(X) else [X])]

    target = [*content(task.splits[-1].problem.features), getattr(task.schema, "columns", None)]
    # Other groups give other folds.
    target += [held.units for split in task.splits if (held := split.held_out) and (held.units != held.rows).any()]
    found = fingerprints(task, target, [[*content(each.X), each.classes, each.codes] for each in task.sources])
    matches = {f"the matches of source {n}": each for n, each in enumerate(task.shared, 1) if each}
    return found | {name: digest([np.nan_to_num(each.X), each.shared]) for name, each in matches.items()}


def _comparable(table: LabelledTable) -> tuple[Matrix, pd.Index]:
    """Return features and their names. Which rare categories a table has, and its moments, depend on its other rows."""
    names = pd.Index(table.schema.feature_names)
    return (table.features, names) if table.numbers is None else (table.numbers, names[: table.numbers.shape[1]])


def check_tables_apart(source: LabelledTable, target: LabelledTable) -> list[str]:
    (X_source, ours), (X_target, theirs) = _comparable(source), _comparable(target)
    matrices = [X_source, X_target]
    if len(shared := ours.intersection(theirs)) >= SHARED_COLUMNS * max(X.shape[1] for X in matrices):
        matrices = [X[:, names.get_indexer_for(shared)] for X, names in zip(matrices, (ours, theirs), strict=True)]
    if matrices[0].shape[1] != matrices[1].shape[1]:
        return []
    return _check_rows(matrices, source.labels.codes, target.labels.codes)


def check_shared_apart(source: LabelledTable, shared: SharedSource, target: LabelledTable) -> list[str]:
    """Compare the tables on the columns that were matched, whatever their names and order."""
    count = len(shared.matching.shared)
    if count < SHARED_COLUMNS * max(len(table.schema.columns or []) for table in (source, target)):
        return []
    matrices = [shared.X[:, shared.shared], target.features[:, shared.shared]]
    return _check_rows(matrices, shared.labels.codes, target.labels.codes)


def _check_rows(matrices: list[Any], source_codes: np.ndarray, target_codes: np.ndarray) -> list[str]:
    """A row's key is two random sums of its values in single precision, so that the form of its file does not count."""
    matrices = [X if sparse.issparse(X) else np.nan_to_num(X) for X in matrices]
    sizes = np.maximum(*(MaxAbsScaler().fit(X).scale_ for X in matrices))
    weights = np.random.default_rng(0).normal(size=(len(sizes), 2)) / sizes[:, None]
    ours, theirs = (np.ascontiguousarray(X @ weights, np.float32).view(np.int64).ravel() for X in matrices)
    return check_overlap(pd.Series(source_codes, ours), pd.Series(target_codes, theirs), "rows")
