"""Sparse heterogeneous feature representation with random forests (SHFR-RF)."""

from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from hdatune.methods.baselines.brf import ForestSettings
from hdatune.methods.constraints import COUNT, Constraint
from hdatune.methods.domain import Domain, Matrix
from hdatune.methods.shared.common_classes import Classes, rows_of
from hdatune.methods.shared.mapped_forest import MappedForest


def class_importances(domain: Domain, classes: Classes, settings: ForestSettings) -> np.ndarray:
    """Return a row for each class: the features' importances in a forest that tells it from the others."""
    X, codes = rows_of(domain, classes)
    return np.array([settings.grow(X, codes == code).feature_importances_ for code in range(len(classes))])


class SHFRRF(MappedForest):
    """Map source features to target features that matter to the same classes.

    Sparse heterogeneous feature representation with random forests (SHFR-RF) translates the source's rows into the
    target's features, and trains a random forest on both. The translation is fitted on pivots, which are things that
    both domains have and that each describes by a weight for each of its d features. The subscripts s and t stand for
    the source and the target.

    The paper of `LSDHTLWIA` reports a method of this name without defining or citing it. The whole of this one is
    therefore an interpretation: `SHFRECOC` with forests in place of its SVMs.

    The pivots are the N classes that both domains have. In each domain a forest tells one of them from the others, and
    the share of its decrease in Gini impurity that each feature brings makes that class's row of W_s or W_t. Minimise
    over P ≥ 0 (d_s × d_t)

        ‖W_t − W_s P‖² / N + λ Σ_ij P_ij,

    and grow the final forest on the labelled target rows and the mapped source rows X_s P of those classes. Unlabelled
    rows are not used, and input is not scaled. Without a source, or if P is zero, this is `BRF`.

    Importances have no sign, so P suits counts. It reads at most the 500 most important source features, with a
    `SubsampleWarning` if more have any importance.

    Parameters
    ----------
    lambda_ : float, default=0.01
        The penalty λ that makes the map sparse, as a share of the least value that would make P zero. It lies above 0
        and is at most 1. A larger value links fewer features.
    pivot_trees : int, default=20
        The number of trees in each of the forests that measure the importances. There is one for each common class in
        each domain.
    match_scale : bool, default=False
        Whether to rescale each feature of the mapped source rows to the root mean square that it has in the labelled
        target rows.
    trees : int, default=100
        The number of trees in the final forest. More trees give steadier predictions and take longer.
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
    S. Sukhija, "Label Space Driven Heterogeneous Transfer Learning with Web Induced Alignment", table 1.

    Examples
    --------
    >>> source = Domain([[0, 3], [1, 3], [5, 3], [6, 3]], ["near", "near", "far", "far"])
    >>> model = SHFRRF(trees=10).fit([[1], [2], [8], [9]], ["near", "near", "far", "far"], source=source)
    >>> model.predict([[0], [10]]).tolist()
    ['near', 'far']
    """

    constraints: ClassVar[dict[str, Constraint]] = {**MappedForest.constraints, "pivot_trees": COUNT}

    def __init__(
        self,
        *,
        lambda_: float = 0.01,
        pivot_trees: int = 20,
        match_scale: bool = False,
        trees: int = 100,
        min_samples_leaf: int = 1,
        max_features: float | None = None,
        random_state: Any = 0,
    ) -> None:
        self.lambda_ = lambda_
        self.pivot_trees = pivot_trees
        self.match_scale = match_scale
        super().__init__(
            trees=trees, min_samples_leaf=min_samples_leaf, max_features=max_features, random_state=random_state
        )

    def _pivots(
        self, target: Domain, source: Domain, classes: Classes, settings: ForestSettings
    ) -> tuple[Matrix, Matrix]:
        settings = replace(settings, trees=self.pivot_trees, min_samples_leaf=1)
        return source.shared(class_importances, classes, settings), target.shared(class_importances, classes, settings)
