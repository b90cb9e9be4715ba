"""Heterogeneous spectral mapping (HeMap)."""

from typing import Any, ClassVar

import numpy as np
from sklearn.utils import check_random_state

from hdatune.methods.constraints import COUNT, POSITIVE, Constraint
from hdatune.methods.domain import Domain
from hdatune.methods.shared.subspace import TwoStepClassifier, in_joint_codes, labelled_part, ridge_inverse


def pair_rows(source: Domain, target: Domain, random: np.random.RandomState) -> tuple[np.ndarray, np.ndarray]:
    """Return S and T, whose rows are paired at random within each target class. The shorter side is repeated."""
    (X_s, y_s), (X_t, y_t) = in_joint_codes(source, target), labelled_part(target)
    S, T = [], []
    for code in range(len(target.classes)):
        theirs, ours = random.permutation(X_s[y_s == code]), X_t[y_t == code]
        count = max(len(theirs), len(ours))
        # np.resize repeats rows in turn, and fills with zeros if there is none.
        S.append(np.resize(theirs, (count, X_s.shape[1])))
        T.append(np.resize(ours, (count, X_t.shape[1])))
    return np.vstack(S), np.vstack(T)


def loadings(S: np.ndarray, T: np.ndarray, beta: float, m: int) -> tuple[np.ndarray, np.ndarray]:
    """Return P_s and P_t, without a matrix that has a column for each pair.

    With G = [βS, 2T; 2S, βT] = UΣVᵀ, the best [B_t; B_s] is U, and [P_s, P_t] = UᵀG / (2 + β) = ΣVᵀ / (2 + β).
    V and Σ² come from GᵀG, which is (4 + β²) [SᵀS, ρSᵀT; ρTᵀS, TᵀT] with ρ = 4β / (4 + β²).
    """
    cross = 4 * beta / (4 + beta**2) * S.T @ T
    values, vectors = np.linalg.eigh((4 + beta**2) * np.block([[S.T @ S, cross], [cross.T, T.T @ T]]))
    P = (vectors * values.clip(0) ** 0.5).T[::-1][:m] / (2 + beta)
    return P[:, : S.shape[1]], P[:, S.shape[1] :]


class HeMap(TwoStepClassifier):
    """Factorise paired rows of two domains, so that each domain's embedding also rebuilds the other.

    Heterogeneous spectral mapping (HeMap) pairs source rows S with target rows T, and embeds both in one shared
    subspace. The matrix B holds a domain's embedded rows, and P turns them back into its features. The subscripts s and
    t stand for the source and the target.

    With n pairs of rows in S and T, minimise over B_s and B_t (n × m, orthonormal columns), P_s and P_t

        ‖T − B_t P_t‖² + ‖S − B_s P_s‖² + (β/2) (‖T − B_s P_t‖² + ‖S − B_t P_s‖²).

    The best P_t is (2B_t + βB_s)ᵀT / (2 + β), and P_s mirrors it. What remains is solved by an SVD, once the two
    constraints are relaxed to one on [B_t; B_s]; that loses nothing at β = 2. A ``classifier`` is trained on the
    embedded labelled rows of both domains. Each domain enters divided by the root mean square length of its rows.

    This is an interpretation. The original pairs rows without their labels and embeds only the rows that it was
    given. Here labelled rows are paired at random within a class, and with zeros if the source lacks the class.
    Any row x is embedded as the z that minimises ‖x − zP‖² + λ‖z‖². Without a source, the target is its own.

    Parameters
    ----------
    beta : float, default=1.0
        The weight β of rebuilding each domain from the other's embedding. The domains are tied most closely at 2, and β
        and 4/β give the same model.
    m : int, default=40
        The dimension of the subspace.
    ridge : float, default=0.3
        The penalty λ with which a row is embedded, as a multiple of the mean squared length of a row of P. Without it,
        a direction that belongs to the other domain would magnify this one's noise.
    classifier : {"lda", "svm"}, default="lda"
        The classifier that is trained in the subspace: linear discriminant analysis with shrinkage, or one linear
        support vector machine (SVM) for each class against the rest.
    C : float, default=1.0
        The cost of a training error for the SVM. A smaller value regularises more. It has no effect with
        ``classifier="lda"``.
    max_rank : int, default=100
        The most dimensions that a domain keeps. One of higher rank is first cut to this many by a truncated singular
        value decomposition (SVD) of all its rows, which saves time on wide data.
    random_state : int, RandomState instance or None, default=0
        The seed for the pairing of rows. The same integer gives the same model each time.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels of the labelled target rows, sorted.
    source_projection_, target_projection_ : ndarray
        The maps from each domain's features into the subspace. Each has a row for each feature of its domain. The
        source's is None if no source was used.
    coef_ : ndarray of shape (n_classes, n_features)
        The weight of each target feature in each class's score. The class with the largest score is predicted.
    intercept_ : ndarray of shape (n_classes,)
        The constant that is added to each class's score.

    References
    ----------
    X. Shi, Q. Liu, W. Fan, P. S. Yu and R. Zhu, "Transfer Learning on Heterogenous Feature Spaces via Spectral
    Transformation", ICDM 2010.

    Examples
    --------
    >>> source = Domain([[-2, -2, 1], [-2, -1, 1], [2, 1, -1], [2, 2, -1]], ["low", "low", "high", "high"])
    >>> model = HeMap().fit([[-4], [-3], [3], [4], [2]], ["low", "low", "high", "high", -1], source=source)
    >>> model.predict([[-5], [5]]).tolist()
    ['low', 'high']
    """

    constraints: ClassVar[dict[str, Constraint]] = {
        **TwoStepClassifier.constraints,
        "beta": POSITIVE,
        "m": COUNT,
        "ridge": POSITIVE,
    }

    def __init__(
        self,
        *,
        beta: float = 1.0,
        m: int = 40,
        ridge: float = 0.3,
        classifier: str = "lda",
        C: float = 1.0,
        max_rank: int = 100,
        random_state: Any = 0,
    ) -> None:
        self.beta = beta
        self.m = m
        self.ridge = ridge
        self.classifier = classifier
        self.C = C
        self.max_rank = max_rank
        self.random_state = random_state

    def _projections(self, source: Domain, target: Domain) -> tuple[np.ndarray, np.ndarray]:
        S, T = pair_rows(source, target, check_random_state(self.random_state))
        P_s, P_t = loadings(S, T, self.beta, self.m)
        return self._ridge_projection(P_s), self._ridge_projection(P_t)

    def _ridge_projection(self, P: np.ndarray) -> np.ndarray:
        return ridge_inverse(P.T, self.ridge * (P**2).sum() / len(P) or 1.0).T
