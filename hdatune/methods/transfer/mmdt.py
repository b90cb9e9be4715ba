"""Max-margin domain transforms (MMDT)."""

from typing import ClassVar

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms

from hdatune.methods.base import LinearTransferClassifier
from hdatune.methods.constraints import COUNT, NON_NEGATIVE, POSITIVE, Constraint
from hdatune.methods.domain import Domain, Matrix
from hdatune.methods.solvers.box_qp import solve_dual


class MMDT(LinearTransferClassifier):
    """Learn one-vs-all hyperplanes in the source's space, and a linear map that takes target rows there.

    Max-margin domain transforms (MMDT) train one linear support vector machine (SVM) for each class, on the source's
    rows and the mapped target rows together.

    Every row gains a constant 1. With y = ±1 for each row and class, and h(z) = max(0, 1 − z), minimise over the
    map W and the hyperplanes θ_c

        ½ ‖W‖² + Σ_c (½ ‖θ_c‖² + C_s Σ_source h(y θ_cᵀx) + C_t Σ_target h(y θ_cᵀWx)).

    A round solves for the hyperplanes and then for W; each is an SVM. A row x gets the class with the largest θ_cᵀWx.
    The problem as a whole is not convex. Unlabelled rows are not used, and input is not scaled.

    Two choices are hdatune's. The rounds start from W = 0, where the authors' code has an identity, which means
    nothing between unrelated features. And the source's space gains an empty axis for each target class that it
    lacks, along which that class's first hyperplane points: such classes would otherwise all share one. Without a
    source every class has such an axis, and the first round is a one-vs-all SVM on the target.

    Parameters
    ----------
    C_s : float, default=0.05
        The cost of a training error on a source row. A larger value fits the source more closely. The defaults of both
        costs are the authors'.
    C_t : float, default=1.0
        The cost of a training error on a target row. A larger value fits the target's labelled rows more closely.
    rounds : int, default=2
        The number of times that the hyperplanes and then the map are solved for.
    tol : float, default=1e-6
        An SVM counts as solved when a step improves its dual objective by less than this share of it.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels of the labelled target rows, sorted.
    coef_ : ndarray of shape (n_classes, n_features)
        The weights θ_cᵀW of the target's features in each class's score.
    intercept_ : ndarray of shape (n_classes,)
        The constant that is added to each class's score.
    hyperplanes_ : ndarray
        The hyperplanes θ_c as columns, first for ``classes_`` and then for the classes that only the source has.
    objective_history_ : ndarray of shape (rounds,)
        The objective after each round.

    References
    ----------
    J. Hoffman, E. Rodner, J. Donahue, T. Darrell and K. Saenko, "Efficient Learning of Domain-invariant Image
    Representations", 2013.

    Examples
    --------
    >>> source = Domain([[-2, -1], [-1, -2], [1, 2], [2, 1]], ["cold", "cold", "warm", "warm"])
    >>> MMDT().fit([[3], [-3]], ["cold", "warm"], source=source).predict([[2], [-1]]).tolist()
    ['cold', 'warm']
    """

    constraints: ClassVar[dict[str, Constraint]] = {
        "C_s": POSITIVE,
        "C_t": POSITIVE,
        "rounds": COUNT,
        "tol": NON_NEGATIVE,
    }

    def __init__(self, *, C_s: float = 0.05, C_t: float = 1.0, rounds: int = 2, tol: float = 1e-6) -> None:
        self.C_s = C_s
        self.C_t = C_t
        self.rounds = rounds
        self.tol = tol

    def _fit(self, target: Domain, source: Domain | None) -> None:
        own, theirs = target.classes.tolist(), [] if source is None else source.classes.tolist()
        names = list(dict.fromkeys(own + theirs))
        X_t, Y_t = target.shared(_with_constant), _signs(target, names)
        X_s, Y_s = np.empty((0, 0)), np.empty((0, len(names)))
        planes, source_dual = np.empty((0, len(names))), np.zeros_like(Y_s)
        if source is not None:
            X_s, Y_s = source.shared(_with_constant), _signs(source, names)
            # Under W = 0 the target's loss is a constant, so its rows are left out.
            no_rows, no_basis = np.empty((0, 0)), np.empty((X_s.shape[1], 0))
            planes, source_dual = self._solve_hyperplanes(X_s, Y_s, no_rows, no_basis, np.zeros_like(Y_s))
        planes = np.vstack([planes, np.eye(len(names))[[name not in theirs for name in names]]])

        plane_dual, map_dual = np.vstack([source_dual, np.zeros_like(Y_t)]), np.zeros_like(Y_t)
        history = []
        while True:
            # W = ΘBᵀ has rank at most L, and is kept as these two factors.
            gram = planes.T @ planes
            map_dual = self._map_dual(X_t, Y_t, gram, map_dual)
            factor = X_t.T @ (map_dual * Y_t)
            scorer = factor @ gram
            penalty = (np.vdot(factor, scorer) + gram.trace()) / 2
            source_loss = _hinge(Y_s * (X_s @ planes[: X_s.shape[1]]))
            history.append(penalty + self.C_s * source_loss + self.C_t * _hinge(Y_t * (X_t @ scorer)))
            if len(history) == self.rounds:
                break
            planes, plane_dual = self._solve_hyperplanes(X_s, np.vstack([Y_s, Y_t]), X_t @ factor, planes, plane_dual)
        self.hyperplanes_, self.objective_history_ = planes, np.array(history)
        self.coef_, self.intercept_ = scorer[:-1, : len(own)].T, scorer[-1, : len(own)]

    def _map_dual(self, X: Matrix, Y: np.ndarray, gram: np.ndarray, start: np.ndarray) -> np.ndarray:
        """Solve for W: one SVM over the pairs of a target row and a class, with the kernel (xᵀx′)(θ_cᵀθ_c′)."""
        transposed = X.T
        diagonal = np.outer(row_norms(X, squared=True), gram.diagonal())
        return solve_dual(lambda a: Y * (X @ (transposed @ (a * Y @ gram))), diagonal, self.C_t, start, self.tol)[0]

    def _solve_hyperplanes(
        self, X_s: Matrix, Y: np.ndarray, mapped: np.ndarray, basis: np.ndarray, start: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Solve for the hyperplanes. The mapped target rows, ``mapped`` @ ``basis``ᵀ, are too wide to be formed."""
        (split, width), transposed = X_s.shape, X_s.T

        def planes(a: np.ndarray) -> np.ndarray:
            signed = a * Y
            total = basis @ (mapped.T @ signed[split:])
            total[:width] += transposed @ signed[:split]
            return total

        def product(a: np.ndarray) -> np.ndarray:
            theta = planes(a)
            return Y * np.vstack([X_s @ theta[:width], mapped @ (basis.T @ theta)])

        lengths = np.r_[row_norms(X_s, squared=True), (mapped @ (basis.T @ basis) * mapped).sum(axis=1)]
        upper = np.repeat([self.C_s, self.C_t], [split, len(mapped)])
        dual, _ = solve_dual(product, lengths[:, None], upper[:, None], start, self.tol)
        return planes(dual), dual


def _with_constant(domain: Domain) -> Matrix:
    blocks = [domain.X[domain.labelled], np.ones((len(domain.labelled), 1))]
    return sparse.hstack(blocks, format="csr") if sparse.issparse(domain.X) else np.hstack(blocks)


def _signs(domain: Domain, names: list) -> np.ndarray:
    columns = np.array([names.index(name) for name in domain.classes.tolist()])
    return 2 * np.eye(len(names))[columns[domain.codes[domain.labelled]]] - 1


def _hinge(margins: np.ndarray) -> float:
    return float((1 - margins).clip(0).sum())
