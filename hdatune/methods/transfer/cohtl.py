"""Co-regularised heterogeneous transfer learning (Co-HTL)."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from hdatune.methods.constraints import COUNT, NON_NEGATIVE, POSITIVE, STOPPING, Constraint
from hdatune.methods.domain import UNLABELLED, Domain, dense
from hdatune.methods.shared.similarity import same_class
from hdatune.methods.shared.subspace import TwoStepClassifier, class_sums, ridge_inverse
from hdatune.methods.solvers.lsdhtl import ClassFactors, Pull, compress, project


def compress_all(domain: Domain) -> ClassFactors:
    """Unlabelled rows are one more class, the last, which nothing pulls."""
    return compress(dense(domain.X), np.where(domain.codes == UNLABELLED, len(domain.classes), domain.codes))


@dataclass(frozen=True)
class Factorisation:
    """X ≈ UV in one domain. ``data`` is X and ``latent`` is U, both compressed class by class."""

    data: ClassFactors
    latent: ClassFactors
    V: np.ndarray

    @classmethod
    def given(cls, data: ClassFactors, U: np.ndarray, gamma: float) -> "Factorisation":
        """Complete U with its best V."""
        means = class_sums(data.ones[:, None] * U, data.classes, len(data.counts)) / data.counts[:, None]
        scatter = np.bincount(data.classes, ((U - data.ones[:, None] * means[data.classes]) ** 2).sum(axis=1))
        return cls(data, replace(data, rows=U, means=means, scatter=scatter), ridge_inverse(U, gamma) @ data.rows)

    @classmethod
    def by_svd(cls, data: ClassFactors, m: int, gamma: float) -> "Factorisation":
        left, singular, _ = np.linalg.svd(data.rows, full_matrices=False)
        return cls.given(data, (left * singular**0.5) @ np.eye(len(singular), m), gamma)

    def drawn_to(self, other: "Factorisation", weights: np.ndarray, gamma: float) -> "Factorisation":
        """Update U, then V. ``weights`` is βS, with a row for each class here and a column for each of ``other``."""
        data, pull = self.data, Pull.towards(other.latent, self.data.counts, weights)
        return self.given(data, project(data.rows, data.ones, data.classes, self.V.T, pull, gamma), gamma)

    def cost(self, gamma: float) -> float:
        U = self.latent.rows
        return float(((self.data.rows - U @ self.V) ** 2).sum() + gamma * ((U**2).sum() + (self.V**2).sum()))


def coupling(source: ClassFactors, target: ClassFactors, weights: np.ndarray) -> float:
    """Return β Σ_ij S_ij ‖u_i − u_j‖²."""
    pull = Pull.towards(target, source.counts, weights)
    spread = source.scatter + source.counts * ((source.means - pull.centre) ** 2).sum(axis=1)
    return float(pull.weight @ spread) + pull.constant


class CoHTL(TwoStepClassifier):
    """Factorise each domain, drawing together the latent rows of one class.

    Co-regularised heterogeneous transfer learning (Co-HTL) describes every row by m latent factors. The matrix U holds
    the factors of a domain's rows, and V turns factors back into features. The subscripts s and t stand for the source
    and the target.

    With all rows X_s and X_t, labelled or not, minimise over U_s and U_t (m columns), V_s and V_t

        ‖X_s − U_s V_s‖² + ‖X_t − U_t V_t‖² + β Σ_ij S_ij ‖u_s,i − u_t,j‖² + γ (‖U_s‖² + ‖U_t‖² + ‖V_s‖² + ‖V_t‖²).

    Any row x is then embedded as x Vᵀ(VVᵀ + γI)⁻¹, and a ``classifier`` is trained on the labelled rows of both
    domains, embedded in that way: U itself has seen their labels. Each domain enters divided by the root mean
    square length of its rows. Without a source, the target is its own.

    This is an interpretation: the objective was not checked against the paper, whose S links sensor records to
    messages. Here S_ij is 0 unless both rows have the same label, and otherwise the one value for which Σ_j S_ij
    averages 1 over the source rows that have a partner.

    The objective is not convex. The sweeps start from each domain's SVD, and end near a stationary point at best.

    Parameters
    ----------
    beta : float, default=1.0
        The weight β with which source and target rows of one class are drawn together. At 0 each domain is factorised
        alone.
    gamma : float, default=0.1
        The ridge penalty γ on all four factor matrices. A larger value regularises more.
    m : int, default=40
        The number of latent factors, which is the dimension of the shared subspace.
    classifier : {"lda", "svm"}, default="lda"
        The classifier that is trained in the subspace: linear discriminant analysis with shrinkage, or one linear
        support vector machine (SVM) for each class against the rest.
    C : float, default=1.0
        The cost of a training error for the SVM. A smaller value regularises more. It has no effect with
        ``classifier="lda"``.
    max_rank : int, default=100
        The most dimensions that a domain keeps. One of higher rank is first cut to this many by a truncated singular
        value decomposition (SVD) of all its rows, which saves time on wide data.
    max_iter : int, default=30
        The most sweeps of the solver. A sweep updates each unknown matrix once.
    tol : float, default=1e-5
        The solver stops early when a sweep lowers the objective by less than this share of it.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels of the labelled target rows, sorted.
    objective_ : float
        The objective at the end of the fit.
    objective_history_ : ndarray
        The objective after each sweep.
    n_iter_ : int
        The number of sweeps that were made.
    source_projection_, target_projection_ : ndarray
        The maps from each domain's features into the subspace. Each has a row for each feature of its domain. The
        source's is None if no source was used.
    coef_ : ndarray of shape (n_classes, n_features)
        The weight of each target feature in each class's score. The class with the largest score is predicted.
    intercept_ : ndarray of shape (n_classes,)
        The constant that is added to each class's score.

    References
    ----------
    Y. Wei, Y. Zhu, C. W. Leung, Y. Song and Q. Yang, "Instilling Social to Physical: Co-Regularized Heterogeneous
    Transfer Learning", AAAI 2016.

    Examples
    --------
    >>> source = Domain([[-2, -2, 1], [-2, -1, 1], [2, 1, -1], [2, 2, -1]], ["low", "low", "high", "high"])
    >>> model = CoHTL().fit([[-4], [-3], [3], [4], [2]], ["low", "low", "high", "high", -1], source=source)
    >>> model.predict([[-5], [5]]).tolist()
    ['low', 'high']
    """

    constraints: ClassVar[dict[str, Constraint]] = {
        **TwoStepClassifier.constraints,
        "beta": NON_NEGATIVE,
        "gamma": POSITIVE,
        "m": COUNT,
        **STOPPING,
    }

    def __init__(
        self,
        *,
        beta: float = 1.0,
        gamma: float = 0.1,
        m: int = 40,
        classifier: str = "lda",
        C: float = 1.0,
        max_rank: int = 100,
        max_iter: int = 30,
        tol: float = 1e-5,
    ) -> None:
        self.beta = beta
        self.gamma = gamma
        self.m = m
        self.classifier = classifier
        self.C = C
        self.max_rank = max_rank
        self.max_iter = max_iter
        self.tol = tol

    def _projections(self, source: Domain, target: Domain) -> tuple[np.ndarray, np.ndarray]:
        m = min(self.m, source.X.shape[1] + target.X.shape[1])
        S, T = (Factorisation.by_svd(domain.shared(compress_all), m, self.gamma) for domain in (source, target))
        same = np.zeros((len(S.data.counts), len(T.data.counts)))
        same[: len(source.classes), : len(target.classes)] = same_class(source, target)
        pairs = same * np.outer(S.data.counts, T.data.counts)
        weights = self.beta * same * (S.data.counts @ same.any(axis=1)) / pairs.sum()

        # A rotation changes the coupling alone, and sweeps would take long to find the best one (Procrustes's).
        left, _, right = np.linalg.svd(S.latent.means.T @ pairs @ T.latent.means)
        S = Factorisation.given(S.data, S.latent.rows @ left @ right, self.gamma)
        history: list[float] = []
        for _ in range(self.max_iter):
            S = S.drawn_to(T, weights, self.gamma)
            T = T.drawn_to(S, weights.T, self.gamma)
            history.append(S.cost(self.gamma) + T.cost(self.gamma) + coupling(S.latent, T.latent, weights))
            if len(history) > 1 and history[-2] - history[-1] <= self.tol * history[-1]:
                break
        self.objective_history_, self.objective_, self.n_iter_ = np.array(history), history[-1], len(history)
        return ridge_inverse(S.V.T, self.gamma).T, ridge_inverse(T.V.T, self.gamma).T
