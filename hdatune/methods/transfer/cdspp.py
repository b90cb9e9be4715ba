"""Cross-domain structure preserving projection (CDSPP)."""

from typing import ClassVar

import numpy as np
from scipy import linalg
from scipy.special import softmax
from sklearn.preprocessing import normalize

from hdatune.methods.constraints import COUNT, POSITIVE, Constraint, optional
from hdatune.methods.domain import UNLABELLED, Domain, dense
from hdatune.methods.shared.coordinates import NEGLIGIBLE
from hdatune.methods.shared.pseudo_labels import most_confident
from hdatune.methods.shared.subspace import SubspaceClassifier, class_sums, in_joint_codes, labelled_part

Labelled = tuple[np.ndarray, np.ndarray]


def whitened_sums(own: Labelled, partners: np.ndarray, alpha: float) -> tuple[np.ndarray, np.ndarray]:
    """Return R with RᵀR = B, and the class sums times R⁻¹. The other domain has ``partners`` rows a class."""
    X, codes = own
    degrees, sums = np.bincount(codes, minlength=len(partners)) + partners / 2, class_sums(X, codes, len(partners))
    R = linalg.cholesky((X.T * degrees[codes]) @ X - sums.T @ sums + alpha * np.eye(X.shape[1]))
    return R, linalg.solve_triangular(R, sums.T, trans="T").T


def projections(source: Labelled, target: Labelled, alpha: float, m: int | None) -> tuple[np.ndarray, np.ndarray]:
    """With R_s⁻ᵀ X_sᵀ W X_t R_t⁻¹ = UΣVᵀ, return R_s⁻¹U and R_t⁻¹V. X_sᵀ W X_t is a product of the class sums."""
    n_classes = max(source[1].max(), target[1].max()) + 1
    R_s, sums_s = whitened_sums(source, np.bincount(target[1], minlength=n_classes), alpha)
    R_t, sums_t = whitened_sums(target, np.bincount(source[1], minlength=n_classes), alpha)
    # The product has no more rank than there are classes, so only that small a matrix need be decomposed.
    (basis_s, small_s), (basis_t, small_t) = np.linalg.qr(sums_s.T), np.linalg.qr(sums_t.T)
    left, singular, right = np.linalg.svd(small_s @ small_t.T, full_matrices=False)
    kept = np.flatnonzero(singular >= NEGLIGIBLE * singular[0])[:m]
    return linalg.solve_triangular(R_s, basis_s @ left[:, kept]), linalg.solve_triangular(R_t, basis_t @ right[kept].T)


class CDSPP(SubspaceClassifier):
    """Project two domains so that all rows of a class lie close, and teach the result with its own predictions.

    Cross-domain structure preserving projection (CDSPP) learns a linear map from each domain into one shared subspace.
    It uses the target's unlabelled rows by giving them its own predictions as labels. Below, X_s and X_t are the
    labelled rows of the source and the target, and P_s and P_t are their maps.

    Let W_s, W_t and W be 1 for a pair of labelled rows of one class: in the source, in the target, and across. With

        B_s = X_sᵀ (diag(W_s 1) − W_s + ½ diag(W 1)) X_s + αI

    and B_t its mirror image, the columns (p, q) of P_s and P_t are the generalised eigenvectors with the largest

        2 pᵀ X_sᵀ W X_t q / (pᵀ B_s p + qᵀ B_t q).

    Projected rows are centred on the training rows' mean and given unit length. A row gets the class whose mean
    over both domains makes the least angle with it. Round k of T ends by labelling the most confident share k/T of
    the unlabelled target rows of each predicted class, for the next round to fit on.

    Two things differ from the paper. It gives every row unit length, whereas here each domain enters divided by the
    root mean square length of its rows, which is the same if they are equally long. And for a class that the source
    lacks, or without a source, the target's labelled rows stand in as source rows, in columns of their own.

    Parameters
    ----------
    alpha : float, default=10.0
        The ridge penalty α on the projections. A larger value regularises more.
    rounds : int, default=5
        The number T of fits. Each but the last labels more of the unlabelled target rows for the next, so with 1 none
        is labelled.
    m : int, optional
        The most dimensions of the subspace. By default all whose ratio is above 0 are kept, which is at most one for
        each class.
    max_rank : int, default=100
        The most dimensions that a domain keeps. One of higher rank is first cut to this many by a truncated singular
        value decomposition (SVD) of all its rows, which saves time on wide data.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels of the labelled target rows, sorted.
    source_projection_, target_projection_ : ndarray
        The maps P_s and P_t into the subspace. Each has a row for each feature of its domain. The source's is None if
        no source was used.
    coef_ : ndarray of shape (n_classes, n_features)
        The weights of each class's score, which is the cosine with the class's mean, times the length of the centred
        projection.
    intercept_ : ndarray of shape (n_classes,)
        The constant that is added to each class's score.

    References
    ----------
    Q. Wang and T. P. Breckon, "Cross-Domain Structure Preserving Projection for Heterogeneous Domain Adaptation",
    Pattern Recognition, 2022.

    Examples
    --------
    >>> source = Domain([[-2, -2, 1], [-2, -1, 1], [2, 1, -1], [2, 2, -1]], ["low", "low", "high", "high"])
    >>> model = CDSPP().fit([[-4], [-3], [3], [4], [2]], ["low", "low", "high", "high", -1], source=source)
    >>> model.predict([[-5], [5]]).tolist()
    ['low', 'high']
    """

    constraints: ClassVar[dict[str, Constraint]] = {
        **SubspaceClassifier.constraints,
        "alpha": POSITIVE,
        "rounds": COUNT,
        "m": optional(COUNT),
    }

    def __init__(self, *, alpha: float = 10.0, rounds: int = 5, m: int | None = None, max_rank: int = 100) -> None:
        self.alpha = alpha
        self.rounds = rounds
        self.m = m
        self.max_rank = max_rank

    def _usual_temperature(self) -> float:
        return 0.005

    def _fit_reduced(self, source: Domain, target: Domain) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        (X_s, y_s), (X_t, y_t) = in_joint_codes(source, target), labelled_part(target)
        # Without a partner, a class would give the subspace no direction.
        lacking = ~np.isin(y_t, y_s)
        if lacking.any():
            X_s, y_s = linalg.block_diag(X_s, X_t[lacking]), np.concatenate([y_s, y_t[lacking]])

        X, codes, unlabelled = dense(target.X), target.codes.copy(), target.codes == UNLABELLED
        rounds = self.rounds if unlabelled.any() else 1
        for number in range(1, rounds + 1):
            X_t, y_t = X[codes != UNLABELLED], codes[codes != UNLABELLED]
            P_s, P_t = projections((X_s, y_s), (X_t, y_t), self.alpha, self.m)
            rows, labels = np.vstack([X_s @ P_s, X_t @ P_t]), np.concatenate([y_s, y_t])
            centre = rows.mean(axis=0)
            means = normalize(class_sums(normalize(rows - centre), labels, labels.max() + 1))[: len(target.classes)]
            if number < rounds:
                distances = np.sqrt((2 - 2 * normalize(X[unlabelled] @ P_t - centre) @ means.T).clip(0))
                codes[unlabelled] = most_confident(softmax(-distances, axis=1), number / rounds)
        return P_s[: source.X.shape[1]], P_t, means, -means @ centre
