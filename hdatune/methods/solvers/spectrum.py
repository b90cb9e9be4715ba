"""One domain in a basis of its labelled rows where SCP's equations are diagonal, or tridiagonal."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from scipy import linalg, sparse
from scipy.linalg import lapack

from hdatune.methods.domain import UNLABELLED, Domain, Matrix, dense
from hdatune.methods.matrices import squared_lengths

# Above this many rows and columns, an exact eigendecomposition takes too long.
EXACT_LIMIT = 2000
KRYLOV_STEPS = 40
# Up to this many features, an eigendecomposition costs less than the quicker sweeps of one fit save.
WIDEST_DIAGONAL = 80
BLOCK = 32

Lift: TypeAlias = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Spectrum:
    """With X the labelled rows, Y their one-hot labels, μ the mean of all rows and Q an orthonormal basis:

    QᵀXᵀXQ has the ``diagonal``, and beside it the ``coupling``, which ends with a 0. ``class_sums`` is
    QᵀXᵀY, ``mean`` is Qᵀμ and ``lift(Z)`` is QZ.
    """

    diagonal: np.ndarray
    coupling: np.ndarray
    class_sums: np.ndarray
    mean: np.ndarray
    lift: Lift


def factorise(domain: Domain, intercept: bool) -> Spectrum:
    """Factorise a domain, with a constant feature appended if ``intercept``. No SCP parameter enters."""
    X, mean = domain.X, domain.shared_by_rows(_mean)
    one_hot = (domain.codes[:, None] == np.arange(len(domain.classes))).astype(float)
    if X.shape[1] + intercept > min(len(domain.labelled) + 1, EXACT_LIMIT):
        rows = _stack([X[domain.labelled], mean[None]], axis=0)
        if intercept:
            rows = _stack([rows, np.ones((rows.shape[0], 1))], axis=1)
        return _diagonalise_in_row_space(rows, one_hot[domain.labelled])
    gram, class_sums = _labelled_gram(domain), X.T @ one_hot
    if intercept:
        sums = class_sums.sum(axis=1, keepdims=True)
        gram = np.block([[gram, sums], [sums.T, np.full((1, 1), len(domain.labelled))]])
        class_sums, mean = np.vstack([class_sums, one_hot.sum(axis=0)]), np.append(mean, 1)
    if len(gram) > WIDEST_DIAGONAL and len(domain.labelled) < len(domain.codes):
        return _tridiagonalise(gram, class_sums, mean)
    return _diagonalise(gram, class_sums, mean, lambda coordinates: coordinates)


def _mean(X: Matrix) -> np.ndarray:
    return np.asarray(X.mean(axis=0)).ravel()


def _gram(X: Matrix) -> np.ndarray:
    return dense(X.T @ X)


def _labelled_gram(domain: Domain) -> np.ndarray:
    """Self-training labels most rows. Subtracting the rest is quicker, and as exact while they are the lesser part."""
    is_open, lengths = domain.codes == UNLABELLED, domain.shared_by_rows(squared_lengths)
    if 0 < lengths[is_open].sum() < lengths[~is_open].sum():
        return domain.shared_by_rows(_gram) - _gram(domain.X[is_open])
    return _gram(domain.X[domain.labelled])


def _stack(blocks: list[Matrix], axis: int) -> Matrix:
    if sparse.issparse(blocks[0]):
        return (sparse.vstack, sparse.hstack)[axis]([sparse.csr_array(block) for block in blocks], format="csr")
    return np.concatenate(blocks, axis=axis)


def _diagonalise(gram: np.ndarray, class_sums: np.ndarray, mean: np.ndarray, lift: Lift) -> Spectrum:
    """Diagonalise XᵀX. It, XᵀY and μ are in orthonormal coordinates that ``lift`` undoes."""
    values, basis = np.linalg.eigh(gram)
    return Spectrum(values.clip(0), np.zeros(len(gram)), basis.T @ class_sums, mean @ basis, lambda Z: lift(basis @ Z))


def _tridiagonalise(gram: np.ndarray, class_sums: np.ndarray, mean: np.ndarray) -> Spectrum:
    """Stop at Householder's reduction, a fifth of the work, for a domain that self-training may use only once."""
    packed, diagonal, coupling, factors, _ = lapack.dsytrd(gram, lower=1, lwork=BLOCK * len(gram))
    reflectors = np.asfortranarray(packed[1:, :-1])

    def rotate(Z: np.ndarray, transpose: str = "N") -> np.ndarray:
        return np.vstack([Z[:1], lapack.dormqr("L", transpose, reflectors, factors, Z[1:], Z.shape[1])[0]])

    rotated = rotate(np.column_stack([class_sums, mean]), "T")
    # Rounding must not leave the matrix indefinite.
    diagonal += np.finfo(float).eps * diagonal.sum()
    return Spectrum(diagonal, np.append(coupling, 0), rotated[:, :-1], rotated[:, -1], rotate)


def _diagonalise_in_row_space(rows: Matrix, one_hot: np.ndarray) -> Spectrum:
    """The solution lies in the span of R = [X; μ], so write it RᵀZ and never hold a dense d × d matrix.

    For a basis Z of row combinations and ZᵀRRᵀZ = EΛEᵀ, the columns of RᵀZEΛ^(−½) are orthonormal.
    Z is the identity for few rows, and otherwise spans a block Krylov space.
    """
    if rows.shape[0] <= EXACT_LIMIT:
        combinations, images = np.eye(rows.shape[0]), dense(rows @ rows.T)
    else:
        combinations, images = _krylov_space(rows, one_hot)
    values, vectors = np.linalg.eigh(combinations.T @ images)
    kept = values > max(values[-1], 0) * len(values) * np.finfo(float).eps
    whitening = vectors[:, kept] / np.sqrt(values[kept])
    weights = combinations @ whitening
    whitened = images @ whitening
    labelled, mean = whitened[:-1], whitened[-1]
    return _diagonalise(_gram(labelled), labelled.T @ one_hot, mean, lambda Z: rows.T @ (weights @ Z))


def _krylov_space(rows: Matrix, one_hot: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return an orthonormal Z, and RRᵀZ, such that RᵀZ spans (XᵀX)^k [XᵀY, μ] for k < KRYLOV_STEPS.

    Each system that SCP solves is XᵀX plus a multiple of I, with a right side in the span of XᵀY and μ.
    A Krylov space is the same for every such shift, so one serves all sweeps and all parameters.
    """
    block = linalg.orth(linalg.block_diag(one_hot, 1.0))
    combinations, images = block, []
    for step in range(KRYLOV_STEPS):
        images.append(rows @ (rows.T @ block))
        if step == KRYLOV_STEPS - 1:
            break
        block = images[-1].copy()
        block[-1] = 0  # μ is no row of X
        size = np.linalg.norm(block)
        for _ in range(2):  # once leaves rounding errors that later steps amplify
            block -= combinations @ (combinations.T @ block)
        directions, lengths, _ = np.linalg.svd(block, full_matrices=False)
        block = directions[:, lengths > 1e-10 * size]
        if not block.shape[1]:
            break
        combinations = np.hstack([combinations, block])
    return combinations, np.hstack(images)
