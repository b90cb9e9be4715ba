"""Arithmetic on dense and sparse rows. It is plain NumPy, as SciPy takes longer to import than a model to predict."""

import sys
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

if TYPE_CHECKING:
    from scipy import sparse

    Matrix: TypeAlias = np.ndarray | sparse.csr_array
else:
    Matrix = Any

KERNEL_VALUES_AT_ONCE = 2**22
FEW_ROWS = 100


def is_sparse(X: Any) -> bool:
    """Nothing is sparse before SciPy has been imported."""
    return "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(X)


def dense(matrix: Matrix) -> np.ndarray:
    return matrix.toarray() if is_sparse(matrix) else matrix  # type: ignore[union-attr]


def compressed(X: Any, **options: Any) -> "sparse.csr_array":
    from scipy import sparse

    return sparse.csr_array(X, **options)


def softmax(scores: np.ndarray) -> np.ndarray:
    """Turn each row of scores into shares."""
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def probabilities_from(scores: np.ndarray, temperature: float) -> np.ndarray:
    """Return softmax(scores / temperature), in which the class that is predicted stands strictly first.

    Where it ties, by its score or by rounding, it gains the least that a float can.
    """
    shares, rows, best = softmax(scores.astype(float) / temperature), np.arange(len(scores)), scores.argmax(axis=1)
    top = shares[rows, best]
    shares[rows, best] = np.where((shares >= top[:, None]).sum(axis=1) > 1, np.nextafter(top, 1), top)
    return shares


def squared_lengths(X: Matrix) -> np.ndarray:
    if not is_sparse(X):
        return np.einsum("ij,ij->i", X, X)
    squares = compressed(X, copy=True)
    squares.data **= 2
    return squares @ np.ones(X.shape[1])


def unit_rows(X: Matrix) -> Matrix:
    """Give each row the length 1. A row of zeros stays as it is."""
    lengths = np.sqrt(squared_lengths(X))
    if not is_sparse(X):
        return X / np.where(lengths < 10 * np.finfo(lengths.dtype).eps, 1, lengths)[:, None]
    scaled = compressed(X, copy=True)
    scaled.data /= np.where(lengths == 0, 1, lengths).repeat(np.diff(scaled.indptr))
    return scaled


def expand(X: Matrix, centres: Matrix, gamma: float, weights: np.ndarray) -> np.ndarray:
    """Return Σⱼ exp(−γ ‖x − centreⱼ‖²) weightsⱼ for each row x."""
    centre_lengths, step = squared_lengths(centres), max(1, KERNEL_VALUES_AT_ONCE // len(weights))

    def kernel(rows: Matrix) -> np.ndarray:
        values = -2 * _dense_product(rows, centres.T)
        values += squared_lengths(rows)[:, None]
        values += centre_lengths
        np.maximum(values, 0, out=values)
        values *= -gamma
        return np.exp(values, out=values)

    return np.concatenate([kernel(X[start : start + step]) @ weights for start in range(0, X.shape[0], step)])


def _dense_product(left: Matrix, right: Matrix) -> np.ndarray:
    if not (is_sparse(left) and is_sparse(right) and left.shape[0] > FEW_ROWS):
        return dense(left @ right)
    from sklearn.utils.extmath import safe_sparse_dot  # the same values, several times as fast

    return safe_sparse_dot(left, right, dense_output=True)
