"""Supervised heterogeneous domain adaptation via random forests (SHDA-RF)."""

from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from hdatune.methods.baselines.brf import ForestSettings
from hdatune.methods.constraints import COUNT, Constraint
from hdatune.methods.domain import Domain, Matrix
from hdatune.methods.shared.common_classes import Classes, rows_of
from hdatune.methods.shared.mapped_forest import MappedForest


def leaf_contributions(
    domain: Domain, classes: Classes, settings: ForestSettings, resolution: int
) -> tuple[dict[tuple[int, ...], int], sparse.csr_array]:
    """Grow a forest. Number its leaves' rounded distributions, and give each a row: its mean contribution vector."""
    forest = settings.grow(*rows_of(domain, classes))
    trees = [member.tree_ for member in forest.estimators_]
    feature = np.concatenate([tree.feature for tree in trees])
    weight = 0.5 ** np.concatenate([tree.compute_node_depths() - 1 for tree in trees])
    parent = _parents(trees)

    shares = np.concatenate([tree.value[tree.feature < 0, 0] for tree in trees])
    distributions, groups, counts = np.unique(
        np.rint(shares * resolution).astype(int), axis=0, return_inverse=True, return_counts=True
    )
    means = sparse.csr_array((len(distributions), domain.X.shape[1]))
    nodes = parent[feature < 0]
    while (below_root := nodes >= 0).any():  # climb from all leaves at once
        nodes, groups = nodes[below_root], groups[below_root]
        means += sparse.csr_array((weight[nodes] / counts[groups], (groups, feature[nodes])), shape=means.shape)
        nodes = parent[nodes]
    return {tuple(each): row for row, each in enumerate(distributions.tolist())}, means


def _parents(trees: list[Any]) -> np.ndarray:
    """Number the nodes of all trees in turn, and return each one's parent, which is -1 for a root."""
    parent, root = np.full(sum(tree.node_count for tree in trees), -1), 0
    for tree in trees:
        inner = np.flatnonzero(tree.feature >= 0)
        parent[root + tree.children_left[inner]] = parent[root + tree.children_right[inner]] = root + inner
        root += tree.node_count
    return parent


class SHDARF(MappedForest):
    """Map source features to target features that lead to the same class distributions in a forest's leaves.

    Supervised heterogeneous domain adaptation via random forests (SHDA-RF) translates the source's rows into the
    target's features, and trains a random forest on both. The translation is fitted on pivots, which are things that
    both domains have and that each describes by a weight for each of its d features. The subscripts s and t stand for
    the source and the target.

    Grow a forest in each domain. A leaf's contribution vector gives feature j the sum of 2^(−depth) over the nodes
    above it that split on j, the root having depth 0. The pivots are the N class distributions that leaves of both
    forests have, and a pivot's row of W_s or W_t is the mean vector of those leaves. Minimise over P ≥ 0 (d_s × d_t)

        ‖W_t − W_s P‖² / N + λ Σ_ij P_ij,

    and grow the final forest on the labelled target rows and the mapped source rows X_s P. Unlabelled rows are not
    used, and input is not scaled. Without a source or a pivot, or if P is zero, this is `BRF`.

    Only the outline was checked against the authors' abstracts, so the formulas are an interpretation. In addition:

    - The pivots come from the classes that both domains have. Source rows of other classes are left out.
    - Two distributions count as the same if they are equal after rounding.
    - P reads at most the 500 source features with the largest weights, with a `SubsampleWarning` if there are more.

    P is fitted on how much features matter but applied to their values, so it loses the sign of a feature's effect.
    It suits counts.

    Parameters
    ----------
    lambda_ : float, default=0.01
        The penalty λ that makes the map sparse, as a share of the least value that would make P zero. It lies above 0
        and is at most 1. A larger value links fewer features.
    pivot_leaf : int, default=3
        The fewest rows in a leaf of the two forests that give the pivots. At 1 the leaves are pure, which gives one
        pivot for each class.
    resolution : int, default=10
        A leaf's class shares are rounded to multiples of 1 / ``resolution`` before leaves are compared. A smaller value
        lets more leaves count as alike.
    match_scale : bool, default=False
        Whether to rescale each feature of the mapped source rows to the root mean square that it has in the labelled
        target rows. This is an addition to the method.
    trees : int, default=100
        The number of trees in each of the three forests. More trees give steadier predictions and take longer.
    min_samples_leaf : int, default=1
        The fewest training rows that a leaf of the final forest may hold. A larger value smooths the model.
    max_features : float, optional
        The share of the features that a node of any forest tries when it looks for a split, above 0 and at most 1. By
        default it tries ⌊√d⌋ + 5 of the d features.
    random_state : int, RandomState instance or None, default=0
        The seed for the samples of rows and features that the trees grow on. The same integer gives the same model each
        time.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels of the labelled target rows, sorted.
    mapping_ : sparse array of shape (n_source_features, n_features) or None
        The map P, or None if nothing was mapped.
    forest_ : RandomForestClassifier
        The forest that predicts. Its labels are indices into ``classes_``.

    References
    ----------
    S. Sukhija, N. C. Krishnan and G. Singh, "Supervised Heterogeneous Domain Adaptation via Random Forests",
    IJCAI, 2016.

    Examples
    --------
    >>> source = Domain([[0, 3], [1, 3], [5, 3], [6, 3]], ["near", "near", "far", "far"])
    >>> model = SHDARF(trees=10, pivot_leaf=1).fit([[1], [2], [8], [9]], ["near", "near", "far", "far"], source=source)
    >>> model.predict([[0], [10]]).tolist()
    ['near', 'far']
    """

    constraints: ClassVar[dict[str, Constraint]] = {
        **MappedForest.constraints,
        "pivot_leaf": COUNT,
        "resolution": COUNT,
    }

    def __init__(
        self,
        *,
        lambda_: float = 0.01,
        pivot_leaf: int = 3,
        resolution: int = 10,
        match_scale: bool = False,
        trees: int = 100,
        min_samples_leaf: int = 1,
        max_features: float | None = None,
        random_state: Any = 0,
    ) -> None:
        super().__init__(
            trees=trees, min_samples_leaf=min_samples_leaf, max_features=max_features, random_state=random_state
        )
        self.lambda_ = lambda_
        self.pivot_leaf = pivot_leaf
        self.resolution = resolution
        self.match_scale = match_scale

    def _pivots(
        self, target: Domain, source: Domain, classes: Classes, settings: ForestSettings
    ) -> tuple[Matrix, Matrix]:
        settings = replace(settings, min_samples_leaf=self.pivot_leaf)
        in_source, source_means = source.shared(leaf_contributions, classes, settings, self.resolution)
        in_target, target_means = target.shared(leaf_contributions, classes, settings, self.resolution)
        pivots = [distribution for distribution in in_target if distribution in in_source]
        return source_means[[in_source[each] for each in pivots]], target_means[[in_target[each] for each in pivots]]
