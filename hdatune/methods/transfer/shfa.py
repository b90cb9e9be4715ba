"""Semi-supervised heterogeneous feature augmentation (SHFA)."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from hdatune.errors import listing
from hdatune.methods.constraints import NON_NEGATIVE, POSITIVE, STOPPING, Constraint, optional
from hdatune.methods.domain import UNLABELLED, Domain
from hdatune.methods.shared.kernel import KernelClassifier
from hdatune.methods.solvers.shfa import Problem

_NORM = Constraint("a number of at least 1", lambda value: POSITIVE.allows(value) and value >= 1)
_SHARES = Constraint(
    "a mapping from each class to a number from 0 to 1",
    lambda value: (
        isinstance(value, Mapping) and all(NON_NEGATIVE.allows(each) and each <= 1 for each in value.values())
    ),
)


class SHFA(KernelClassifier):
    """Heterogeneous feature augmentation (`HFA`) that also infers labels for the target's unlabelled rows.

    Semi-supervised HFA (SHFA) trains a support vector machine (SVM) with a Gaussian kernel on both domains. It tries
    several labellings of the unlabelled rows, called candidates, and learns a weight d_k for each. The subscripts s and
    t stand for the source and the target.

    Each class is set against the rest. K = blockdiag(K_s, K_t) covers the labelled source rows and all target rows,
    R = K^½, and the diagonal D has 1/C for a labelled row and 1/C_u for an unlabelled one. Candidate k is a unit
    vector h_k and a labelling y_k = ±1 that keeps the known labels and calls a set share of the others positive:

        min over d ≥ 0, ‖d‖_p ≤ 1   of   max over α ≥ 0, Σα = 1   of   −½ αᵀ(Σ d_k Q_k + D) α,
        Q_k = (K + λ R h_k h_kᵀ R + 11ᵀ) ∘ y_k y_kᵀ.

    The first candidate has a constant h and the labels of an SVM trained on the target alone. Each round adds one
    that the present α violates, found by the authors' approximation. With β_k = α ∘ y_k and −ρ/2 the objective,
    a row x scores

        Σ d_k (β_kᵀ (I + λ R h_k h_kᵀ R⁺) [0; k_t(x)] + Σβ_k) / ρ.

    The authors take each class's share from the true labels of the unlabelled rows. Here it is the class's share of
    the labelled target rows, unless ``positive_share`` gives it. Classes are matched by name. Input is not scaled.

    Parameters
    ----------
    C : float, default=1.0
        The cost of an error on a labelled row. A larger value fits those rows more closely. The defaults of ``C``,
        ``C_u``, ``lambda_`` and ``p`` are the authors' for images.
    C_u : float, default=0.001
        The cost of an error on an unlabelled row, measured against its inferred label. A larger value trusts the
        inferred labels more.
    lambda_ : float, default=100.0
        The limit λ on the size of the projection that both domains have in common. At 0 they share only an intercept.
    p : float, default=1.5
        The norm that limits the candidates' weights, at least 1. A value near 1 puts the weight on few candidates, and
        a larger one spreads it.
    positive_share : mapping, optional
        For each class of the target, the share of the unlabelled rows that belongs to it. By default it is the class's
        share of the labelled target rows.
    bandwidth : float, default=1.0
        The width of the Gaussian kernel. A domain's kernel is exp(−‖x − x′‖² / w), where w is ``bandwidth`` times the
        mean squared distance between its rows. A larger value gives smoother boundaries between the classes.
    max_rows : int, default=1000
        The most rows that are used of each domain, since the cost is cubic. A larger domain is sampled, and a
        `SubsampleWarning` is given. The target's labelled and unlabelled rows can each claim half of the sample.
    max_iter : int, default=50
        The most candidates that are tried for each class.
    tol : float, default=0.001
        No more candidates are added once one changes the objective by less than this share of it.
    random_state : int, RandomState instance or None, default=0
        The seed for the sample of rows. The same integer gives the same model each time.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels of the labelled target rows, sorted.
    centres_ : ndarray or sparse matrix
        The target rows with which a new row is compared.
    gamma_ : float
        The factor 1/w in the target's kernel.
    dual_coef_ : ndarray of shape (n_centres, n_classes)
        The weight of each centre's kernel value in each class's score.
    intercept_ : ndarray of shape (n_classes,)
        The constant that is added to each class's score.
    n_iter_ : int
        The most candidates that any class took.

    References
    ----------
    W. Li, L. Duan, D. Xu and I. W. Tsang, "Learning with Augmented Features for Supervised and Semi-supervised
    Heterogeneous Domain Adaptation", 2014.

    Examples
    --------
    >>> source = Domain([[0, 1], [1, 0], [7, 8], [8, 7]], ["low", "low", "high", "high"])
    >>> SHFA().fit([[2], [6], [1], [7]], ["low", "high", -1, -1], source=source).predict([[3], [5]]).tolist()
    ['low', 'high']
    """

    constraints: ClassVar[dict[str, Constraint]] = {
        **KernelClassifier.constraints,
        "C_u": POSITIVE,
        "p": _NORM,
        "positive_share": optional(_SHARES),
        **STOPPING,
    }

    def __init__(
        self,
        *,
        C: float = 1.0,
        C_u: float = 1e-3,
        lambda_: float = 100.0,
        p: float = 1.5,
        positive_share: Mapping[Any, float] | None = None,
        bandwidth: float = 1.0,
        max_rows: int = 1000,
        max_iter: int = 50,
        tol: float = 1e-3,
        random_state: Any = 0,
    ) -> None:
        self.C = C
        self.C_u = C_u
        self.lambda_ = lambda_
        self.p = p
        self.positive_share = positive_share
        self.bandwidth = bandwidth
        self.max_rows = max_rows
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def _fit(self, target: Domain, source: Domain | None) -> None:
        shares = self._shares(target)
        own = self._gram(target, "target", with_unlabelled=True)
        other = None if source is None else self._gram(source, "source")
        n_unlabelled = int((target.codes[own.rows] == UNLABELLED).sum())
        source_kernel = np.empty((0, 0)) if other is None else other.matrix
        problem = Problem(source_kernel, own.matrix, n_unlabelled, self.C, self.C_u, self.lambda_, self.p)
        solutions = []
        for name, share in zip(target.classes.tolist(), shares, strict=True):
            signs = own.signs(name) if other is None else np.r_[other.signs(name), own.signs(name)]
            solutions.append(problem.solve(signs, round(share * n_unlabelled), self.max_iter, self.tol))
        weights, intercepts = zip(*map(problem.expansion, solutions), strict=True)
        self._store_expansion(own, np.column_stack(weights), np.array(intercepts))
        self.n_iter_ = max(len(solution.weights) for solution in solutions)

    def _shares(self, target: Domain) -> list[float]:
        if self.positive_share is None:
            return (np.bincount(target.codes[target.labelled]) / len(target.labelled)).tolist()
        if missing := [name for name in target.classes.tolist() if name not in self.positive_share]:
            raise ValueError(f"positive_share needs every class of the target, and lacks {listing(missing)}.")
        return [self.positive_share[name] for name in target.classes.tolist()]
