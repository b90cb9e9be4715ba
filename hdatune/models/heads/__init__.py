"""Fitted classifiers as plain arrays, so that a saved model needs neither a pickle nor any version of scikit-learn."""

from dataclasses import replace
from typing import Any, TypeAlias

from hdatune.methods.base import linear_by_class
from hdatune.methods.baselines.brf import BRF
from hdatune.methods.baselines.svm_ecoc import SVMECOC
from hdatune.methods.shared.kernel import KernelClassifier
from hdatune.methods.transfer.lsdhtl import LSDHTLWIA
from hdatune.models.heads.code import HingeCode
from hdatune.models.heads.forest import Forest, join_forests
from hdatune.models.heads.kernel import KernelExpansion
from hdatune.models.heads.linear import Linear

Head: TypeAlias = Linear | Forest | HingeCode | KernelExpansion
HEADS: dict[str, Any] = {"linear": Linear, "forest": Forest, "hinge_code": HingeCode, "kernel": KernelExpansion}


def extract_head(estimator: Any) -> Head:
    """Take the arrays of a fitted estimator. The head scores each of its classes."""
    if isinstance(estimator, KernelClassifier):
        return KernelExpansion.of(estimator)
    if isinstance(estimator, LSDHTLWIA):
        head, basis = extract_head(estimator.classifier_), estimator.projection_
        if isinstance(head, Forest):
            return replace(head, projection=basis)
        return head if basis is None else replace(head, weights=basis @ head.weights)
    if isinstance(estimator, SVMECOC):
        return HingeCode(estimator.column_coef_.T, estimator.column_intercept_, estimator.code_matrix_)
    if isinstance(estimator, BRF):
        return join_forests([estimator.forest_])
    if hasattr(estimator, "estimators_"):
        return join_forests([estimator])
    coef, intercept = linear_by_class(estimator)
    return Linear(coef.T, intercept)
