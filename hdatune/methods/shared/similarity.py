"""The similarity Σ between the source's classes and the target's."""

from typing import Any

import numpy as np

from hdatune.errors import listing
from hdatune.methods.domain import Domain


def similarity_matrix(similarity: Any, source_classes: np.ndarray, target_classes: np.ndarray) -> np.ndarray:
    """Turn None (equal names), a function of two labels, a data frame or an array into Σ, a row a source class."""
    rows, columns = source_classes.tolist(), target_classes.tolist()
    if similarity is None:
        values = [[row == column for column in columns] for row in rows]
    elif callable(similarity):
        values = [[similarity(row, column) for column in columns] for row in rows]
    elif hasattr(similarity, "loc"):
        for side, labels, given in (("row", rows, similarity.index), ("column", columns, similarity.columns)):
            if missing := [label for label in labels if label not in given]:
                raise ValueError(f"similarity has no {side} for {listing(missing)}; its rows are the source's labels.")
        values = similarity.loc[rows, columns]
    else:
        values = similarity
    matrix = np.asarray(values, dtype=float)
    if matrix.shape != (len(rows), len(columns)):
        raise ValueError(
            f"similarity has shape {matrix.shape}, but the source has {len(rows)} classes and the target "
            f"{len(columns)}. Pass a data frame to match them by name."
        )
    if not ((matrix >= 0) & (matrix <= 1)).all():
        raise ValueError("Every similarity must lie between 0 and 1.")
    return matrix


def same_class(source: Domain, target: Domain) -> np.ndarray:
    """Return a row for each source class, with a 1 at the target class of its name, if there is one."""
    return similarity_matrix(None, source.classes, target.classes)
