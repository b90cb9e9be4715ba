"""Files in the form of SVMlight and LIBSVM: `label index:value ... # comment`."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from casas import LogError
from casas.fileio import PACKED, opening_lines
from hdatune.errors import InputError
from hdatune.tasks.limits import SPARSE_COLUMNS
from hdatune.tasks.reading import read_text
from hdatune.tasks.tables.sparse_lines import move_columns, read_pairs

if TYPE_CHECKING:
    from scipy import sparse

NAME = re.compile(rf".*\.(?:svm|svmlight|libsvm){PACKED}", re.IGNORECASE)
OPENING = re.compile(r"\s*(?:[-+.\de]+\s+|nan\s+)?(?:qid:\d+\s+)?(?:\d+:[-+.\de]+(?:\s+|$))+", re.IGNORECASE)
FORM = "index:value. An svmlight line is a label and then pairs, as in '2 1:0.5 7:3'"


def is_svmlight(path: Path) -> bool:
    """Tell by the name, or by the first line that has more than a label, as LIBSVM's own files have no suffix."""
    if NAME.fullmatch(path.name):
        return True
    try:
        lines = (line.partition("#")[0] for line in opening_lines(path))
    except LogError:
        return False
    return bool(OPENING.fullmatch(next((line for line in lines if not re.fullmatch(r"[-+.\d\s]*", line)), "")))


@dataclass(frozen=True)
class Svmlight:
    """Column j of ``values`` is the feature that the file numbers ``indices[j]``. A missing label is NaN."""

    path: Path
    values: sparse.csr_array
    indices: np.ndarray
    labels: list[float]

    @property
    def first_index(self) -> int:
        """LIBSVM counts from 1, and scikit-learn from 0."""
        return 0 if 0 in self.indices else 1

    def features(self) -> sparse.csr_array:
        if not len(self.indices):
            raise InputError(f"{self.path} has labels but no index:value pair. Add the features.")
        return move_columns(self.values, self.indices - self.first_index, self.indices.max() + 1 - self.first_index)

    def features_for(self, width: int, first_index: int | None) -> sparse.csr_array:
        """Return a model's columns. ``first_index`` is that of the svmlight file it was fitted on, if any."""
        if first_index is None:
            first_index = self._evident_first_index(width)
        places = self.indices - first_index
        if unseen := ((places < 0) | (places >= width)).sum():
            warnings.warn(
                f"{self.path}: the model knows the indices {first_index} to {first_index + width - 1}, "
                f"and ignores {unseen:,} outside them.",
                stacklevel=2,
            )
        return move_columns(self.values, places, width)

    def _evident_first_index(self, width: int) -> int:
        if (largest := self.indices.max(initial=0)) >= width + self.first_index:
            raise InputError(
                f"{self.path} has the indices {self.indices.min()} to {largest}, "
                f"but the model was fitted on {width} columns."
            )
        if self.first_index and largest < width:
            raise InputError(
                f"{self.path} does not show whether its indices count from 0 or from 1. "
                f"Add the pair 0:0 to a line if from 0, or {width}:0 if from 1."
            )
        return self.first_index


def read_svmlight(path: Path) -> Svmlight:
    labels: list[float] = []

    def rows() -> Iterator[tuple[int, list[str]]]:
        for number, line in enumerate(read_text(path).split("\n"), 1):
            if fields := line.partition("#")[0].split():
                labels.append(np.nan if ":" in fields[0] else _label(fields.pop(0), f"{path}, line {number}"))
                yield number, fields[1:] if fields and fields[0].startswith("qid:") else fields

    pairs = read_pairs(str(path), rows(), FORM)
    for column, key in enumerate(pairs.keys):
        if not (key.isdecimal() and float(key) <= SPARSE_COLUMNS):
            raise InputError(
                f"{path}, line {pairs.line_of((pairs.matrix.indices == column).argmax())}: the index {key[:40]!r} is "
                f"not a whole number from 0 to {SPARSE_COLUMNS:,}. Number the features in that range."
            )
    written = np.diff(pairs.matrix.indptr)
    pairs.matrix.sum_duplicates()
    if len(repeating := np.flatnonzero(np.diff(pairs.matrix.indptr) < written)):
        raise InputError(f"{path}, line {pairs.lines[repeating[0]]}, has an index twice. Give each one value.")
    return Svmlight(path, pairs.matrix, np.array([int(key) for key in pairs.keys], dtype=int), labels)


def _label(text: str, place: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise InputError(
            f"{place}: the label {text[:40]!r} is not one number. Number the classes, and begin a comment with #."
        ) from None
