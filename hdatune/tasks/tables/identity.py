"""Telling a table by its content."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.preprocessing import MaxAbsScaler

from hdatune.methods.domain import Matrix
from hdatune.tasks.identity import check_overlap, fingerprints
from hdatune.tasks.tables.labelled import LabelledTable
from hdatune.tasks.task import Task

# Two tables are compared on the columns that they name alike, if those are this share of all.
SHARED_COLUMNS = 0.75


def table_fingerprints(task: Task) -> dict[str, str]:
    def content(X: Any) -> list[Any]:
        return [list(X.shape), *((X.indptr, X.indices, X.data) if sparse.issparse(X) else [X])]

    target = [*content(task.splits[-1].problem.features), getattr(task.schema, "columns", None)]
    return fingerprints(task, target, [[*content(each.X), each.classes, each.codes] for each in task.sources])


def _comparable(table: LabelledTable) -> tuple[Matrix, pd.Index]:
    """Return features and their names. Which rare categories a table has, and its moments, depend on its other rows."""
    names = pd.Index(table.schema.feature_names)
    return (table.features, names) if table.numbers is None else (table.numbers, names[: table.numbers.shape[1]])


def check_tables_apart(source: LabelledTable, target: LabelledTable) -> list[str]:
    """A row's key is two random sums of its values in single precision, so that the form of its file does not count."""
    (X_source, ours), (X_target, theirs) = _comparable(source), _comparable(target)
    matrices = [X_source, X_target]
    if len(shared := ours.intersection(theirs)) >= SHARED_COLUMNS * max(X.shape[1] for X in matrices):
        matrices = [X[:, names.get_indexer_for(shared)] for X, names in zip(matrices, (ours, theirs), strict=True)]
    if matrices[0].shape[1] != matrices[1].shape[1]:
        return []
    matrices = [X if sparse.issparse(X) else np.nan_to_num(X) for X in matrices]
    sizes = np.maximum(*(MaxAbsScaler().fit(X).scale_ for X in matrices))
    weights = np.random.default_rng(0).normal(size=(len(sizes), 2)) / sizes[:, None]
    ours, theirs = (np.ascontiguousarray(X @ weights, np.float32).view(np.int64).ravel() for X in matrices)
    return check_overlap(pd.Series(source.labels.codes, ours), pd.Series(target.labels.codes, theirs), "rows")
