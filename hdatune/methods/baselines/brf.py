"""The baseline random forest (BRF) of the LSDHTL-WIA paper."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from hdatune.methods.base import TransferClassifier, draw_seed
from hdatune.methods.constraints import COUNT, SHARE, Constraint, optional
from hdatune.methods.domain import Domain, Matrix, narrow_if_sparse


@dataclass(frozen=True)
class ForestSettings:
    """Hashable, so that it can key `Domain.shared`."""

    trees: int
    min_samples_leaf: int
    max_features: float | None
    seed: int

    def grow(self, X: Matrix, codes: np.ndarray) -> RandomForestClassifier:
        width = X.shape[1]
        tried = min(math.isqrt(width) + 5, width) if self.max_features is None else float(self.max_features)
        forest = RandomForestClassifier(
            self.trees, min_samples_leaf=self.min_samples_leaf, max_features=tried, random_state=self.seed
        )
        return forest.fit(narrow_if_sparse(X), codes)


class BRF(TransferClassifier):
    """A random forest on the labelled target rows. It ignores the source and the unlabelled rows.

    BRF stands for baseline random forest. It shows what the target's own labels achieve without any transfer.

    Each tree grows on a bootstrap sample, taking at each node the split that lowers Gini impurity most among a
    random set of features. A row gets the class with the largest share in its leaves, averaged over the trees.

    The paper of `LSDHTLWIA` neither expands the name nor gives settings. Reading it as "baseline", not
    "balanced", is an interpretation, and so are the defaults.

    Parameters
    ----------
    trees : int, default=100
        The number of trees in the forest. More trees give steadier predictions and take longer.
    min_samples_leaf : int, default=1
        The fewest training rows that a leaf of the forest may hold. A larger value smooths the model.
    max_features : float, optional
        The share of the features that a node tries when it looks for a split, above 0 and at most 1. By default it
        tries ⌊√d⌋ + 5 of the d features.
    random_state : int, RandomState instance or None, default=0
        The seed for the samples of rows and features that the trees grow on. The same integer gives the same model each
        time.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels of the labelled target rows, sorted.
    forest_ : RandomForestClassifier
        The forest that predicts. Its labels are indices into ``classes_``.

    References
    ----------
    L. Breiman, "Random Forests", 2001.
    S. Sukhija, "Label Space Driven Heterogeneous Transfer Learning with Web Induced Alignment", table 1.

    Examples
    --------
    >>> BRF(trees=10).fit([[1], [2], [8], [9], [7]], ["near", "near", "far", "far", -1]).predict([[0], [10]]).tolist()
    ['near', 'far']
    """

    constraints: ClassVar[dict[str, Constraint]] = {
        "trees": COUNT,
        "min_samples_leaf": COUNT,
        "max_features": optional(SHARE),
    }

    def __init__(
        self, *, trees: int = 100, min_samples_leaf: int = 1, max_features: float | None = None, random_state: Any = 0
    ) -> None:
        self.trees = trees
        self.min_samples_leaf = min_samples_leaf
        self.max_features = max_features
        self.random_state = random_state

    def _fit(self, target: Domain, source: Domain | None) -> None:
        settings = ForestSettings(self.trees, self.min_samples_leaf, self.max_features, draw_seed(self.random_state))
        self.forest_ = settings.grow(*self._training_rows(target, source, settings))

    def _training_rows(
        self, target: Domain, source: Domain | None, settings: ForestSettings
    ) -> tuple[Matrix, np.ndarray]:
        return target.X[target.labelled], target.codes[target.labelled]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Estimate each class's probability as its share of a row's leaf, averaged over the trees.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            Rows with the target's features, in the order that `fit` saw.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            The probabilities, with a column for each of ``classes_``.
        """
        rows = narrow_if_sparse(self._validate_X(X))
        return self.forest_.predict_proba(rows)

    def predict(self, X: Any) -> np.ndarray:
        """Predict the class of each row, which is the one with the largest probability.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            Rows with the target's features, in the order that `fit` saw.

        Returns
        -------
        ndarray of shape (n_samples,)
            One of ``classes_`` for each row.
        """
        favourite = self.predict_proba(X).argmax(axis=1)
        return self.classes_[favourite]
