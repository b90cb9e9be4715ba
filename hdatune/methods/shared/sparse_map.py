"""A sparse non-negative map from source features to target features, fitted on pivots.

A pivot is something that both domains have, such as a binary task, described by a weight for each feature.
"""

from abc import ABC

import numpy as np
from scipy import sparse
from scipy.linalg import qr
from scipy.optimize import nnls

from hdatune.methods.base import TransferClassifier, warn_of_subsample
from hdatune.methods.domain import Domain, Matrix

# The cost grows with the product of the two domains' widths.
MOST_SOURCE_FEATURES = 500


class MappingClassifier(TransferClassifier, ABC):
    """`_fit` sets ``mapping_``, or leaves it None and fits on the target alone if there is nothing to map."""

    mapping_: sparse.csr_array | None

    def _source_warning(self, source: Domain) -> str | None:
        if self.mapping_ is not None:
            return None
        return (
            "The source has no effect: the domains have no pivot in common, or the map between their features "
            "is zero. They need two labels in common, and a lambda_ below 1."
        )


def sparse_map(source: Matrix, target: Matrix, penalty_share: float) -> sparse.csr_array | None:
    """With the N pivots as rows of W_s and W_t, minimise over P ≥ 0 (d_s × d_t)

        ‖W_t − W_s P‖² / N + λ Σ_ij P_ij.

    P is zero from λ₀ = 2 max(W_sᵀW_t) / N up, and λ = ``penalty_share`` · λ₀, which suits weights of any size.
    Return None for a P of zeros. Only the MOST_SOURCE_FEATURES longest columns of W_s take part.
    """
    source, target = sparse.csc_array(source), sparse.csc_array(target)
    inputs, outputs = _strongest_columns(source), np.flatnonzero(_column_lengths(target))
    if not len(inputs) or not len(outputs):
        return None
    design, responses = source[:, inputs].toarray(), target[:, outputs].T.toarray()
    # One response at a time, since W_sᵀW_t as a whole is large for a wide target.
    peaks = np.array([(response @ design).max() for response in responses])
    threshold = penalty_share * peaks.max()
    active = np.flatnonzero(peaks > max(threshold, 0))
    if not len(active):
        return None
    root = qr(design, mode="economic")[1]
    rows, values = [], []
    for response in responses[active]:
        solution = _non_negative_lasso(root, response @ design - threshold)
        rows.append(inputs[solution > 0])
        values.append(solution[solution > 0])
    columns = np.repeat(outputs[active], [len(each) for each in rows])
    return sparse.csr_array(
        (np.concatenate(values), (np.concatenate(rows), columns)), shape=(source.shape[1], target.shape[1])
    )


def _column_lengths(weights: sparse.csc_array) -> np.ndarray:
    return np.sqrt(weights.power(2).sum(axis=0))


def _strongest_columns(weights: sparse.csc_array) -> np.ndarray:
    """The lasso favours long columns, which buy the same fit for a smaller penalty."""
    lengths = _column_lengths(weights)
    used = np.count_nonzero(lengths)
    if used > MOST_SOURCE_FEATURES:
        warn_of_subsample(
            f"The map uses only the {MOST_SOURCE_FEATURES} source features with the largest weights, of {used:,}: "
            "its cost grows with the product of the two domains' widths."
        )
    return np.argsort(-lengths, kind="stable")[: min(used, MOST_SOURCE_FEATURES)]


def _non_negative_lasso(root: np.ndarray, gain: np.ndarray) -> np.ndarray:
    """Minimise ½ ‖Rp‖² − h·p over p ≥ 0 exactly, for R = ``root`` and an h = ``gain`` with a positive entry.

    If u ≥ 0 minimises ‖Ru‖² + (h·u − 1)², then RᵀRu − (1 − h·u) h is non-negative, and zero where u is not.
    Divided by 1 − h·u, those are the conditions for p = u / (1 − h·u) to be the optimum.
    """
    # Of order 1, so that the solver's tolerances and the division below suit weights of any size.
    root_size, gain_size = np.abs(root).max(), gain.max()
    system = np.vstack([root / root_size, gain / gain_size])
    goal = np.append(np.zeros(len(root)), 1.0)
    u = nnls(system, goal, maxiter=100 * len(gain))[0]
    return u / (1 - system[-1] @ u) * gain_size / root_size**2
