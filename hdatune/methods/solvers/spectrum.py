"""One domain in the eigenbasis of its labelled rows, where SCP's equations are diagonal."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse

from hdatune.methods.domain import Domain, Matrix, dense

# Above this many rows and columns, an exact eigendecomposition takes too long.
EXACT_LIMIT = 2000
KRYLOV_STEPS = 40


@dataclass(frozen=True)
class Spectrum:
    """With X the labelled rows, Y their one-hot labels, μ the mean of all rows and Q an orthonormal basis:

    ``eigenvalues`` is the diagonal QᵀXᵀXQ, ``class_sums`` is QᵀXᵀY, ``mean`` is Qᵀμ and ``lift(Z)`` is QZ.
    """

    eigenvalues: np.ndarray
    class_sums: np.ndarray
    mean: np.ndarray
    lift: Callable[[np.ndarray], np.ndarray]


def factorise(domain: Domain, intercept: bool) -> Spectrum:
    """Factorise a domain, with a constant feature appended if ``intercept``. No SCP parameter enters."""
    rows = _stack([domain.X[domain.labelled], np.asarray(domain.X.mean(axis=0)).reshape(1, -1)], axis=0)
    if intercept:
        rows = _stack([rows, np.ones((rows.shape[0], 1))], axis=1)
    one_hot = np.eye(len(domain.classes))[domain.codes[domain.labelled]]
    if rows.shape[1] <= min(rows.shape[0], EXACT_LIMIT):
        return _diagonalise(rows, one_hot, lambda coordinates: coordinates)
    return _diagonalise_in_row_space(rows, one_hot)


def _stack(blocks: list[Matrix], axis: int) -> Matrix:
    if sparse.issparse(blocks[0]):
        return (sparse.vstack, sparse.hstack)[axis]([sparse.csr_array(block) for block in blocks], format="csr")
    return np.concatenate(blocks, axis=axis)


def _diagonalise(rows: Matrix, one_hot: np.ndarray, lift: Callable[[np.ndarray], np.ndarray]) -> Spectrum:
    """Diagonalise XᵀX, where ``rows`` is R = [X; μ] in orthonormal coordinates that ``lift`` undoes."""
    labelled, mean = rows[:-1], dense(rows[-1:])[0]
    eigenvalues, basis = np.linalg.eigh(dense(labelled.T @ labelled))
    class_sums = basis.T @ (labelled.T @ one_hot)
    return Spectrum(eigenvalues.clip(0), class_sums, mean @ basis, lambda coordinates: lift(basis @ coordinates))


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
    return _diagonalise(images @ whitening, one_hot, lambda coordinates: rows.T @ (weights @ coordinates))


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
