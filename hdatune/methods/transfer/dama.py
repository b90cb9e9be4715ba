"""Domain adaptation by manifold alignment (DAMA)."""

from typing import Any, ClassVar

import numpy as np
from scipy import linalg
from scipy.sparse.csgraph import laplacian
from sklearn.neighbors import kneighbors_graph

from hdatune.methods.base import draw_seed, warn_of_subsample
from hdatune.methods.constraints import COUNT, NON_NEGATIVE, POSITIVE, Constraint, optional
from hdatune.methods.domain import Domain, dense
from hdatune.methods.shared.subspace import TwoStepClassifier, class_sums, in_joint_codes, labelled_part


def neighbour_scatter(domain: Domain, neighbours: int, max_rows: int, seed: int) -> tuple[np.ndarray, int]:
    """Return Σ (x_i − x_j)ᵀ(x_i − x_j) over the pairs in which either row is the other's neighbour, and how many."""
    X = dense(domain.X)
    if len(X) > max_rows:
        X = X[np.random.default_rng(seed).choice(len(X), max_rows, replace=False)]
    if len(X) == 1:
        return np.zeros((X.shape[1], X.shape[1])), 0
    graph = kneighbors_graph(X, min(neighbours, len(X) - 1))
    graph = graph.maximum(graph.T)
    return X.T @ (laplacian(graph) @ X), graph.nnz // 2


def label_scatters(source: Domain, target: Domain) -> tuple[np.ndarray, np.ndarray]:
    """Return the mean of (z_i − z_j)ᵀ(z_i − z_j) over labelled pairs of one class, and over those of two.

    Over the pairs within a group of n rows Z whose sum is s, the sum is n ZᵀZ − sᵀs, so no pair is visited.
    """
    (X_s, y_s), (X_t, y_t) = in_joint_codes(source, target), labelled_part(target)
    Z, codes = linalg.block_diag(X_s, X_t), np.concatenate([y_s, y_t])
    counts = np.bincount(codes)
    sums, total = class_sums(Z, codes, len(counts)), Z.sum(axis=0)
    within, pairs_within = (Z.T * counts[codes]) @ Z - sums.T @ sums, counts @ (counts - 1) / 2
    overall, pairs = len(Z) * (Z.T @ Z) - np.outer(total, total), len(Z) * (len(Z) - 1) / 2
    return within / pairs_within, (overall - within) / (pairs - pairs_within)


class DAMA(TwoStepClassifier):
    """Project two domains so that a class and a neighbourhood stay together, and different classes move apart.

    Domain adaptation by manifold alignment (DAMA) learns a linear map from each domain into one shared subspace.
    Unlabelled rows help by showing which rows are neighbours. Below, X_s and X_t are the rows of the source and the
    target, and P_s and P_t are their maps.

    Let z_i be the rows of blockdiag(X_s, X_t), and M(pairs) the mean of (z_i − z_j)ᵀ(z_i − z_j) over a set of pairs.
    The m columns of [P_s; P_t] are the generalised eigenvectors v with the largest ratio

        vᵀ M(different classes) v / vᵀ (M(same class) + μ M(neighbours) + αI) v,

    scaled to a denominator of 1. Labelled rows pair within and across domains. Neighbours lie in one domain, and may
    be unlabelled. A ``classifier`` is trained on the projected labelled rows of both domains. Each domain enters
    divided by the root mean square length of its rows. Without a source, the target is its own.

    The ridge α is an addition, as both matrices may be singular. The classifier replaces the original's two
    regressions, as it does in later comparisons.

    Parameters
    ----------
    mu : float, default=0.1
        The weight μ of keeping neighbours together, relative to keeping a class together. At 0 neighbours do not count.
    alpha : float, default=1e-5
        The ridge penalty α on the projections, which keeps the problem solvable. A larger value regularises more.
    neighbours : int, default=10
        The size of a neighbourhood. Two rows are neighbours if either is among this many nearest to the other.
    m : int, optional
        The dimension of the subspace. By default it is one less than the number of classes in both domains together.
    classifier : {"lda", "svm"}, default="svm"
        The classifier that is trained in the subspace: linear discriminant analysis with shrinkage, or one linear
        support vector machine (SVM) for each class against the rest.
    C : float, default=1.0
        The cost of a training error for the SVM. A smaller value regularises more. It has no effect with
        ``classifier="lda"``.
    max_rank : int, default=100
        The most dimensions that a domain keeps. One of higher rank is first cut to this many by a truncated singular
        value decomposition (SVD) of all its rows, which saves time on wide data.
    max_rows : int, default=10000
        The most rows of a domain among which neighbours are sought, since that takes quadratic time. A larger domain is
        sampled, and a `SubsampleWarning` is given.
    random_state : int, RandomState instance or None, default=0
        The seed for the sample of rows. The same integer gives the same model each time.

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
    C. Wang and S. Mahadevan, "Heterogeneous Domain Adaptation Using Manifold Alignment", IJCAI 2011.

    Examples
    --------
    >>> source = Domain([[-2, -2, 1], [-2, -1, 1], [2, 1, -1], [2, 2, -1]], ["low", "low", "high", "high"])
    >>> model = DAMA().fit([[-4], [-3], [3], [4], [2]], ["low", "low", "high", "high", -1], source=source)
    >>> model.predict([[-5], [5]]).tolist()
    ['low', 'high']
    """

    constraints: ClassVar[dict[str, Constraint]] = {
        **TwoStepClassifier.constraints,
        "mu": NON_NEGATIVE,
        "alpha": POSITIVE,
        "neighbours": COUNT,
        "m": optional(COUNT),
        "max_rows": COUNT,
    }

    def __init__(
        self,
        *,
        mu: float = 0.1,
        alpha: float = 1e-5,
        neighbours: int = 10,
        m: int | None = None,
        classifier: str = "svm",
        C: float = 1.0,
        max_rank: int = 100,
        max_rows: int = 10_000,
        random_state: Any = 0,
    ) -> None:
        self.mu = mu
        self.alpha = alpha
        self.neighbours = neighbours
        self.m = m
        self.classifier = classifier
        self.C = C
        self.max_rank = max_rank
        self.max_rows = max_rows
        self.random_state = random_state

    def _projections(self, source: Domain, target: Domain) -> tuple[np.ndarray, np.ndarray]:
        same, different = label_scatters(source, target)
        close = same + self.mu * self._mean_neighbour_scatter(source, target) + self.alpha * np.eye(len(same))
        n_classes = len({*source.classes.tolist(), *target.classes.tolist()})
        m = min(self.m or n_classes - 1, len(same))
        P = linalg.eigh(different, close, subset_by_index=(len(same) - m, len(same) - 1))[1][:, ::-1]
        return P[: source.X.shape[1]], P[source.X.shape[1] :]

    def _mean_neighbour_scatter(self, source: Domain, target: Domain) -> np.ndarray:
        seed, rows = 0, max(source.X.shape[0], target.X.shape[0])
        # A seed is drawn only where it matters, so that other fits share their graphs whatever their random_state.
        if rows > self.max_rows:
            seed = draw_seed(self.random_state)
            message = f"DAMA seeks neighbours among {self.max_rows:,} of {rows:,} rows. Raise max_rows to use more."
            warn_of_subsample(message)
        graphs = [domain.shared(neighbour_scatter, self.neighbours, self.max_rows, seed) for domain in (source, target)]
        scatters, pairs = zip(*graphs, strict=True)
        return linalg.block_diag(*scatters) / max(sum(pairs), 1)
