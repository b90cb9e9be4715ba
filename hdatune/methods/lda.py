"""Linear discriminant analysis for few labelled rows."""

from typing import Any, ClassVar

import numpy as np
from scipy.special import softmax
from sklearn.covariance import ledoit_wolf_shrinkage

from hdatune.methods.base import TransferClassifier
from hdatune.methods.constraints import SHARE, Constraint, optional
from hdatune.methods.domain import Domain, dense

LEAST_SHRINKAGE = 1e-4


class ShrinkageLDA(TransferClassifier):
    """Gaussian classes with one covariance C = (1 − s) S + s (tr S / d) I, where S is the pooled covariance.

    Class c scores x C⁻¹ μ_cᵀ − ½ μ_c C⁻¹ μ_cᵀ + log π_c. By default s is Ledoit and Wolf's estimate.
    Unlike scikit-learn's, it takes one row a class (it is then the nearest mean) and never forms a d × d matrix
    from fewer than d rows. It ignores the source.
    """

    constraints: ClassVar[dict[str, Constraint]] = {"shrinkage": optional(SHARE)}

    def __init__(self, *, shrinkage: float | None = None) -> None:
        self.shrinkage = shrinkage

    def _fit(self, target: Domain, source: Domain | None) -> None:
        X, codes = dense(target.X[target.labelled]), target.codes[target.labelled]
        means = np.array([X[codes == code].mean(axis=0) for code in range(len(target.classes))])
        residuals = (X - means[codes]) / len(X) ** 0.5
        variance = (residuals**2).sum() / X.shape[1]
        shrinkage = self.shrinkage or max(ledoit_wolf_shrinkage(residuals, assume_centered=True), LEAST_SHRINKAGE)
        ridge = shrinkage * variance or 1.0
        residuals *= (1 - shrinkage) ** 0.5

        centre = X.mean(axis=0)
        means -= centre
        if X.shape[1] <= len(X):
            self.coef_ = np.linalg.solve(residuals.T @ residuals + ridge * np.eye(X.shape[1]), means.T).T
        else:  # Woodbury's identity
            inner = np.linalg.solve(residuals @ residuals.T + ridge * np.eye(len(X)), residuals @ means.T)
            self.coef_ = (means - inner.T @ residuals) / ridge
        log_priors = np.log(np.bincount(codes) / len(codes))
        self.intercept_ = log_priors - 0.5 * (self.coef_ * means).sum(axis=1) - self.coef_ @ centre

    def predict_proba(self, X: Any) -> np.ndarray:
        return softmax(self._checked(X) @ self.coef_.T + self.intercept_, axis=1)

    def predict(self, X: Any) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]
