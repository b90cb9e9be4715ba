"""A domain in its leading singular directions, where wide data is cheap to work on."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from sklearn.utils.extmath import randomized_svd, row_norms

from hdatune.methods.domain import WIDE, Domain, Matrix, dense

# A singular value below this share of the largest is rounding error.
NEGLIGIBLE = 1e-6


@dataclass(frozen=True)
class Coordinates:
    """``domain`` holds XQ/r and ``lift(P)`` is QP/r, so a projection P of the former is ``lift(P)`` of X.

    Q has the leading right singular vectors of X, labelled rows or not, and r is the root mean square length of a row.
    """

    domain: Domain
    lift: Callable[[np.ndarray], np.ndarray]


def coordinates(domain: Domain, max_rank: int) -> Coordinates:
    rows, lift = domain.shared_by_rows(_decompose, max_rank)
    return Coordinates(Domain.from_codes(rows, domain.classes, domain.codes), lift)


def _decompose(X: Matrix, max_rank: int) -> tuple[np.ndarray, Callable[[np.ndarray], np.ndarray]]:
    length = float(row_norms(X, squared=True).mean()) ** 0.5 or 1.0
    if X.shape[1] <= WIDE:
        basis = np.linalg.eigh(dense(X.T @ X))[1][:, ::-1][:, : min(max_rank, *X.shape)] / length
        return X @ basis, lambda P: basis @ P
    # Q = XᵀU/σ is kept as U/σ: a search remembers one for every fold, and text has far more columns than rows.
    left, singular, right = randomized_svd(X, min(max_rank, *X.shape), n_iter=3, transpose=False, random_state=0)
    weights = np.divide(left / length, singular, out=np.zeros_like(left), where=singular > NEGLIGIBLE * singular[0])
    return X @ right.T / length, lambda P: X.T @ (weights @ P)
