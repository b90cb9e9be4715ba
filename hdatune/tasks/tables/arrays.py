"""Named arrays in an NPZ or MATLAB file, as features and labels. Nothing is ever unpickled."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from casas.fileio import find_names, unpacked_size
from hdatune.errors import InputError, excerpt, listing
from hdatune.methods.domain import Matrix, dense
from hdatune.tasks import limits
from hdatune.tasks.limits import LARGEST_VALUE

FEATURE_NAMES = ("X", "features")
LABEL_NAMES = ("label", "labels", "y")
# The arrays that scipy.sparse.save_npz writes.
SPARSE_PARTS = {"format", "shape", "data", "indices", "indptr", "row", "col", "coords", "offsets", "_is_array"}


@dataclass(frozen=True)
class ArrayFile:
    path: Path
    arrays: dict[str, Any]

    def find(self, *wanted: str) -> str | None:
        """Return the first of these names that it has, exactly or else regardless of case."""
        return next(filter(None, find_names(wanted, list(self.arrays))), None)

    def features(self) -> Matrix:
        from scipy import sparse

        name = self.find(*FEATURE_NAMES) or self._only_matrix()
        matrix, place = self.arrays[name], f"{self.path}: '{excerpt(name)}'"
        if matrix.ndim != 2 or 0 in matrix.shape:
            raise InputError(f"{place} has the shape {matrix.shape}. Save a matrix with a row for each example.")
        if matrix.dtype.kind not in "biuf":
            raise InputError(f"{place} does not hold real numbers (its type is {matrix.dtype}). Convert it.")
        limits.check_shape(place, matrix.shape, is_sparse=sparse.issparse(matrix))
        if sparse.issparse(matrix):
            matrix = sparse.csr_array(matrix, dtype=np.float64)
            matrix.sum_duplicates()
        else:
            matrix = np.ascontiguousarray(matrix, dtype=np.float64)
        # Only a dense matrix may have missing values.
        stored = matrix.data if sparse.issparse(matrix) else np.where(np.isnan(matrix), 0, matrix)
        if not (np.abs(stored) <= LARGEST_VALUE).all():
            cells = sparse.coo_array(matrix if sparse.issparse(matrix) else stored)
            bad = np.argmin(np.abs(cells.data) <= LARGEST_VALUE)
            raise InputError(
                f"{place} has {cells.data[bad]} in row {cells.row[bad] + 1}, column {cells.col[bad] + 1}, counting "
                f"from 1. Features must be finite, and within ±{LARGEST_VALUE:.1e}."
            )
        return matrix

    def labels(self, name: str, shape: tuple[int, ...]) -> list[Any]:
        """Return a label for each row of features of that ``shape``."""
        labels, place = self.arrays[name], f"{self.path}: '{name}'"
        if sum(length > 1 for length in labels.shape) > 1:
            raise InputError(f"{place} has the shape {labels.shape}. Save a vector, with one label for each row.")
        labels = dense(labels).ravel()
        if len(labels) != shape[0]:
            remedy = "Transpose the features" if len(labels) == shape[1] else "Give an unlabelled row the label -1"
            raise InputError(f"{place} has {len(labels):,} labels for {shape[0]:,} rows of features. {remedy}.")
        # Each cell of a MATLAB cell array is an array of its own.
        cells = [np.asarray(label) for label in labels]
        if any(cell.size > 1 or cell.dtype.kind not in "biufUS" for cell in cells):
            raise InputError(f"{place} must hold one real number or one text for each row.")
        return [cell.item() if cell.size else None for cell in cells]

    def contents(self) -> str:
        return listing((f"{name} {array.shape}" for name, array in self.arrays.items()), 12) or "nothing"

    def _only_matrix(self) -> str:
        matrices = [name for name, array in self.arrays.items() if array.ndim == 2]
        # MATLAB's vectors have two dimensions too.
        wide = [name for name in matrices if min(self.arrays[name].shape) > 1]
        if len(wide or matrices) != 1:
            raise InputError(
                f"Cannot tell which array of {self.path} holds the features. Call it X. It has: {self.contents()}."
            )
        return (wide or matrices)[0]


def _read_npz(path: Path) -> dict[str, Any]:
    from scipy import sparse

    limits.check_unpacked(path, unpacked_size(path), "Use a part of it.")
    with path.open("rb") as packed, np.lib.npyio.NpzFile(packed, allow_pickle=False) as file:
        try:
            arrays = {name: np.asarray(array) for name, array in file.items()}
        except ValueError as error:
            if "allow_pickle" not in str(error):
                raise
            raise InputError(
                f"{path} holds Python objects, which are not read, as unpickling can run code. Save labels as "
                "numbers or with .astype(str), and a sparse matrix as the arrays that scipy.sparse.save_npz writes."
            ) from None
    if "indptr" in arrays and "format" not in arrays:
        raise InputError(f"{path} does not say how its sparse matrix is stored. Save it with format='csr' or 'csc'.")
    if not arrays.keys() >= {"format", "data"}:
        return arrays
    return {name: array for name, array in arrays.items() if name not in SPARSE_PARTS} | {"X": sparse.load_npz(path)}


def _read_matlab(path: Path) -> dict[str, Any]:
    from scipy.io import loadmat, whosmat

    try:
        cells = sum(math.prod(shape) for _, shape, kind in whosmat(path) if kind != "sparse")
        limits.check_unpacked(path, 8 * cells, "Save only the features and the labels.")
        return {name: array for name, array in loadmat(path).items() if not name.startswith("__")}
    except NotImplementedError:
        raise InputError(f"{path} is in MATLAB's format 7.3, which is not read. Save it with -v7.") from None


READERS = {".npz": ("an NPZ", _read_npz), ".mat": ("a MATLAB", _read_matlab)}


def is_array_file(path: Path) -> bool:
    return path.suffix.lower() in READERS


def open_arrays(path: Path) -> ArrayFile:
    kind, read = READERS[path.suffix.lower()]
    try:
        arrays = read(path)
        for array in arrays.values():
            if hasattr(array, "check_format"):  # SciPy trusts indices, and one out of range would crash it.
                array.check_format(full_check=True)
    except InputError:
        raise
    except Exception as error:  # A damaged file raises errors of a dozen types in these readers.
        raise InputError(f"Cannot read {path} as {kind} file ({excerpt(error, 200)}). Save it again.") from None
    return ArrayFile(path, arrays)
