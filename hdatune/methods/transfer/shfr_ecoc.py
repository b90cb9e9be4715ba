"""Sparse heterogeneous feature representation with an error-correcting output code (SHFR-ECOC)."""

from typing import Any, ClassVar

import numpy as np

from hdatune.methods.baselines.svm_ecoc import SVMECOC, column_svms
from hdatune.methods.constraints import POSITIVE, SHARE, Constraint
from hdatune.methods.domain import Domain
from hdatune.methods.shared.common_classes import Classes, common_classes, rows_of
from hdatune.methods.shared.sparse_map import MappingClassifier, sparse_map


def source_svms(source: Domain, classes: Classes, code: tuple[bytes, ...], C: float, seed: int) -> np.ndarray:
    """Return the weights w_s^k as rows. ``code`` has a row for each of ``classes``, with a byte, 0 or 1, a sign."""
    X, codes = rows_of(source, classes)
    return column_svms(X, np.array([list(row) for row in code])[codes], C, seed)[:, :-1]


class SHFRECOC(MappingClassifier, SVMECOC):
    """Rebuild the target's SVMs from the source's, through a sparse non-negative map between their weights.

    Sparse heterogeneous feature representation (SHFR) assumes that the weights of a linear support vector machine (SVM)
    in the target are a mixture of a few of its weights in the source. An error-correcting output code (ECOC) turns a
    problem with many classes into several with two. The code is a matrix M of signs with a row for each class, and each
    of its columns splits the classes into two groups. The subscripts s and t stand for the source and the target.

    Each of the K columns of a code M is a binary task. Train its linear SVM in each domain, as `SVMECOC` does, to
    get the weights w_s^k and w_t^k. Then minimise over G ≥ 0 (d_t × d_s)

        Σ_k ‖w_t^k − G w_s^k‖² / K + λ Σ_ij G_ij,

    and decode the outputs f_k(x) = x · G w_s^k + b_k by the hinge loss. Unlabelled rows are not used, and input is
    not scaled. Without a source, or if G is zero, this is `SVMECOC`.

    A source with few features for its classes cannot rebuild the target's weights, whatever λ is.

    These are interpretations or additions:

    - The paper's SVMs have no intercept. Here b_k makes f_k agree with the target's SVM at the mean labelled row.
    - λ is relative, as the paper's 0.01 would erase G when the weights are small.
    - Source classes that the target lacks are left out. A task that is then one-sided in the source keeps w_t^k.
    - The source knows nothing of a class that only the target has. So the part of the residuals w_t^k − G w_s^k that
      such classes' signs M_ck explain, by least squares, is added back.
    - G reads at most the 500 source features with the largest weights, with a `SubsampleWarning` if there are more.

    Parameters
    ----------
    C : float, default=1.0
        The cost of a training error for the target's SVMs. A smaller value regularises more.
    C_source : float, default=1.0
        The cost of a training error for the source's SVMs. A smaller value regularises more.
    lambda_ : float, default=0.001
        The penalty λ that makes the map sparse, as a share of the least value that would make G zero. It lies above 0
        and is at most 1. A larger value links fewer features.
    code : {"random", "exhaustive", "ova"}, default="random"
        How the classes are split in two for each SVM. "random" draws the splits, "exhaustive" takes every possible
        split and allows at most 12 classes, and "ova" sets each class against all the others.
    code_length : int, optional
        The number of splits that a random code draws, of which repeats are dropped. The default is ⌈10 log₂ L⌉ for L
        classes. The other codes ignore it.
    random_state : int, RandomState instance or None, default=0
        The seed for a random code and for the SVM solver. The same integer gives the same model each time.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels of the labelled target rows, sorted.
    mapping_ : sparse array of shape (n_source_features, n_features) or None
        The map Gᵀ, or None if nothing was mapped.
    code_matrix_ : ndarray of shape (n_classes, n_columns)
        The code M, whose entries are +1 and −1.
    column_coef_ : ndarray of shape (n_columns, n_features)
        The weights of each column's linear function f_k.
    column_intercept_ : ndarray of shape (n_columns,)
        The intercept of each column's linear function f_k.

    References
    ----------
    J. T. Zhou, I. W. Tsang, S. J. Pan and M. Tan, "Multi-class Heterogeneous Domain Adaptation", JMLR, 2019.

    Examples
    --------
    >>> source = Domain([[0, 0, 1], [0, 1, 1], [5, 5, 0], [5, 6, 0]], ["near", "near", "far", "far"])
    >>> SHFRECOC().fit([[1], [9], [8]], ["near", "far", -1], source=source).predict([[0], [10]]).tolist()
    ['near', 'far']
    """

    constraints: ClassVar[dict[str, Constraint]] = {**SVMECOC.constraints, "C_source": POSITIVE, "lambda_": SHARE}

    def __init__(
        self,
        *,
        C: float = 1.0,
        C_source: float = 1.0,
        lambda_: float = 0.001,
        code: str = "random",
        code_length: int | None = None,
        random_state: Any = 0,
    ) -> None:
        super().__init__(C=C, code=code, code_length=code_length, random_state=random_state)
        self.C_source = C_source
        self.lambda_ = lambda_

    def _column_weights(self, target: Domain, source: Domain | None, seed: int) -> np.ndarray:
        weights, self.mapping_ = super()._column_weights(target, None, seed), None
        if source is None or len(common := common_classes(target, source)) < 2:
            return weights
        signs = self.code_matrix_[list(common.values())] > 0
        pivots = signs.any(axis=0) & ~signs.all(axis=0)
        code = tuple(row.tobytes() for row in signs[:, pivots])
        source_coef = source.shared(source_svms, tuple(common), code, self.C_source, seed)
        coef = weights[pivots, :-1]
        self.mapping_ = sparse_map(source_coef, coef, self.lambda_)
        if self.mapping_ is not None:
            lost = coef - source_coef @ self.mapping_
            own_signs = np.delete(self.code_matrix_, list(common.values()), axis=0)[:, pivots].T
            lost -= own_signs @ (np.linalg.pinv(own_signs) @ lost)
            weights[pivots, :-1] -= lost
            weights[pivots, -1] += lost @ target.X[target.labelled].mean(axis=0)
        return weights
