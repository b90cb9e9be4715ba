"""Linear discriminant analysis for few labelled rows."""

from typing import Any, ClassVar

import numpy as np

from hdatune.methods.base import LinearTransferClassifier
from hdatune.methods.constraints import COUNT, SHARE, Constraint, optional
from hdatune.methods.domain import WIDE, Domain, dense
from hdatune.methods.matrices import probabilities_from
from hdatune.methods.shared.coordinates import NEGLIGIBLE, coordinates

LEAST_SHRINKAGE = 1e-4


def class_means(domain: Domain) -> np.ndarray:
    members = np.eye(len(domain.classes))[domain.codes[domain.labelled]]
    return (domain.X[domain.labelled].T @ (members / members.sum(axis=0))).T


def ledoit_wolf_shrinkage(X: np.ndarray) -> float:
    """For centred rows x and S = XᵀX / n, return min(1, Σ ‖xᵀx − S‖² / (n² ‖S − (tr S / d) I‖²)).

    scikit-learn's takes time in d², and this in the square of the smaller side.
    """
    (n, d), lengths = X.shape, (X**2).sum(axis=1)
    size = ((X @ X.T if n < d else X.T @ X) ** 2).sum() / n**2
    error, spread = ((lengths**2).mean() - size) / n, size - lengths.mean() ** 2 / d
    return float(min(error / spread, 1)) if d > 1 and spread > 0 else 0.0


class ShrinkageLDA(LinearTransferClassifier):
    """Linear discriminant analysis (LDA) for few labelled rows. It ignores the source.

    Each class c is taken to be Gaussian, with its own mean μ_c and its share π_c of the labelled rows. With S the
    pooled covariance of the d features, all classes have the covariance

        C = (1 − s) S + s (tr S / d) I,

    and a row x gets the class with the largest score

        x C⁻¹ μ_cᵀ − ½ μ_c C⁻¹ μ_cᵀ + log π_c.

    Unlike scikit-learn's LDA, it accepts a single row for each class, and then predicts the nearest mean. It never
    forms a d × d matrix from fewer than d rows.

    Parameters
    ----------
    shrinkage : float, optional
        The share s by which the covariance is drawn towards a multiple of the identity, above 0 and at most 1. Few
        labelled rows need more of it. By default it is estimated from the data by Ledoit and Wolf's formula.
    max_rank : int, default=100
        Data with more than 2,000 features, and at least five times this many rows, is first cut to this many dimensions
        by a truncated singular value decomposition of all its rows.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels of the labelled target rows, sorted.
    coef_ : ndarray of shape (n_classes, n_features)
        The weight of each target feature in each class's score. The class with the largest score is predicted.
    intercept_ : ndarray of shape (n_classes,)
        The constant that is added to each class's score.
    """

    constraints: ClassVar[dict[str, Constraint]] = {"shrinkage": optional(SHARE), "max_rank": COUNT}

    def __init__(self, *, shrinkage: float | None = None, max_rank: int = 100) -> None:
        self.shrinkage = shrinkage
        self.max_rank = max_rank

    def _fit(self, target: Domain, source: Domain | None) -> None:
        if target.X.shape[1] > WIDE and target.X.shape[0] >= 5 * self.max_rank:
            reduced = target.shared(coordinates, self.max_rank)
            self._solve(reduced.domain, source)
            self.coef_ = reduced.lift(self.coef_.T).T
        else:
            self._solve(target, source)

    def _shrink_means(self, means: np.ndarray, variance: float, target: Domain, source: Domain | None) -> np.ndarray:
        """A subclass may know better class means than the sample's."""
        return means

    def _solve(self, target: Domain, source: Domain | None) -> None:
        X, codes, means = dense(target.X[target.labelled]), target.codes[target.labelled], class_means(target)
        residuals = (X - means[codes]) / len(X) ** 0.5
        variance = (residuals**2).sum() / X.shape[1]
        # Rounding leaves traces even where every row equals its class's mean.
        variance *= variance > NEGLIGIBLE**4 * (means**2).mean()
        means = self._shrink_means(means, variance, target, source)
        shrinkage = self.shrinkage or max(ledoit_wolf_shrinkage(residuals), LEAST_SHRINKAGE)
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

    def _calibrate(self, target: Domain) -> None:
        """The scores are log-probabilities already."""

    def predict_proba(self, X: Any) -> np.ndarray:
        """Estimate each class's probability under the fitted Gaussian model.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            Rows with the target's features, in the order that `fit` saw.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            The probabilities, with a column for each of ``classes_``.
        """
        return probabilities_from(self._checked_scores(X), 1.0)
