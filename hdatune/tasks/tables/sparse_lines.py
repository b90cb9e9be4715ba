"""Lines of `key:value` pairs, which svmlight files and the reviews both have, as a sparse matrix."""

from __future__ import annotations

from array import array
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hdatune.errors import InputError, excerpt
from hdatune.tasks import limits
from hdatune.tasks.limits import LARGEST_VALUE

if TYPE_CHECKING:  # predicting from a CSV file does without SciPy, which is slow to import
    from scipy import sparse


class Pairs(NamedTuple):
    """``matrix`` has an entry for each pair, a column for each of ``keys`` and a row for each of ``lines``."""

    keys: list[str]
    matrix: sparse.csr_array
    lines: list[int]

    def line_of(self, entry: int) -> int:
        return self.lines[self.matrix.indptr.searchsorted(entry, side="right") - 1]


def read_pairs(name: str, rows: Iterable[tuple[int, list[str]]], form: str) -> Pairs:
    """Each row is a line's number and its pairs, which are split at their last colon. ``form`` is for messages."""
    from scipy import sparse

    columns: dict[str, int] = {}
    lines, starts, indices, values = [], [0], array("i"), array("d")
    for line, fields in rows:
        try:
            for field in fields:
                key, value = field.rsplit(":", 1)
                values.append(float(value))
                indices.append(columns.setdefault(key, len(columns)))
        except ValueError:
            raise InputError(f"{name}, line {line}: {field[:40]!r} is not {form}.") from None
        lines.append(line)
        starts.append(len(values))
        if len(lines) > limits.ROWS:
            limits.check_shape(name, (len(lines), len(columns)), is_sparse=True)
    if not lines:
        raise InputError(f"{name} has no rows.")
    pairs = Pairs(list(columns), sparse.csr_array((values, indices, starts), (len(lines), len(columns))), lines)
    if len(bad := np.flatnonzero(~(np.abs(pairs.matrix.data) <= LARGEST_VALUE))):
        raise InputError(
            f"{name}, line {pairs.line_of(bad[0])}: the value of '{excerpt(pairs.keys[indices[bad[0]]])}' is "
            f"{values[bad[0]]}. Values must be finite, and within ±{LARGEST_VALUE:.1e}."
        )
    return pairs


def move_columns(matrix: sparse.csr_array, places: np.ndarray, width: int) -> sparse.csr_array:
    """Add column j to column ``places[j]`` of a new matrix, or drop it if that is outside 0 to ``width`` − 1."""
    from scipy import sparse

    kept = np.flatnonzero((places >= 0) & (places < width))
    moved = matrix @ sparse.csr_array((np.ones(len(kept)), (kept, places[kept])), (len(places), width))
    moved.sort_indices()
    return moved
