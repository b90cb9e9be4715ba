"""Taking a head from a fitted estimator, and checking it against that estimator."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier

from hdatune.methods.base import linear_by_class
from hdatune.methods.baselines.brf import BRF
from hdatune.methods.baselines.svm_ecoc import SVMECOC
from hdatune.methods.matrices import Matrix
from hdatune.methods.overlap.base import OverlapClassifier
from hdatune.methods.overlap.source import Trees
from hdatune.methods.shared.kernel import KernelClassifier
from hdatune.methods.transfer.lsdhtl import LSDHTLWIA
from hdatune.models.heads import Head
from hdatune.models.heads.forest import Forest, join_forests
from hdatune.models.heads.kernel import KernelExpansion
from hdatune.models.heads.linear import HingeCode, Linear
from hdatune.tasks.task import spread_sample

# Of the scores' range: a forest's votes are kept in single precision, so a tie may fall the other way.
TIE = 1e-5


def extract_head(estimator: Any) -> Head:
    """Take the arrays of a fitted estimator. The head scores each of its classes."""
    if isinstance(estimator, OverlapClassifier):
        grown: Any = estimator.blend_.terms
        terms = (replace(term, forest=term.forest and _forest_of(term.forest)) for term in grown)
        return replace(estimator.blend_, terms=tuple(terms))
    if isinstance(estimator, KernelClassifier):
        return KernelExpansion.of(estimator)
    if isinstance(estimator, LSDHTLWIA):
        head, basis = extract_head(estimator.classifier_), estimator.projection_
        if isinstance(head, Forest):
            return replace(head, projection=basis)
        if basis is None:
            return head
        assert isinstance(head, Linear | HingeCode)
        return replace(head, weights=basis @ head.weights)
    if isinstance(estimator, SVMECOC):
        return HingeCode(estimator.column_coef_.T, estimator.column_intercept_, estimator.code_matrix_)
    if isinstance(estimator, BRF):
        return join_forests([estimator.forest_])
    if isinstance(estimator, RandomForestClassifier | ExtraTreesClassifier):
        return join_forests([estimator])
    if not hasattr(estimator, "coef_"):
        raise TypeError(
            f"{type(estimator).__name__} is neither linear, with coef_ and intercept_, nor a random forest, so it has "
            "no saved form. Give it one in hdatune/models/heads"
        )
    coef, intercept = linear_by_class(estimator)
    return Linear(coef.T, intercept)


@lru_cache(8)
def _forest_of(trees: Trees) -> Forest:
    """A source's forest is the same in every fit."""
    return join_forests([trees.forest])


def check_head(head: Head, estimator: Any, X: Matrix) -> None:
    """Raise an error unless the head predicts as its estimator does, on a sample of the rows ``X``."""
    X = X[spread_sample(X.shape[0])]
    scores, predicted = head.scores(X), estimator.classes_.searchsorted(estimator.predict(X))
    shortfall = scores.max(axis=1) - scores[np.arange(len(scores)), predicted]
    if wrong := (shortfall > TIE * np.ptp(scores)).sum():
        raise ValueError(
            f"The saved form of {type(estimator).__name__} predicts otherwise than the estimator, in {wrong} of "
            f"{len(scores)} rows. Give it one of its own in hdatune/models/heads"
        )
