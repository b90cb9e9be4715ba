"""What HeMap, DAMA, Co-HTL and CDSPP share: their coordinates, and the step from a subspace to classes."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np
from sklearn.svm import LinearSVC

from hdatune.methods.base import LinearTransferClassifier, linear_by_class
from hdatune.methods.baselines.lda import ShrinkageLDA
from hdatune.methods.constraints import COUNT, POSITIVE, Constraint, one_of
from hdatune.methods.domain import Domain, dense
from hdatune.methods.shared.coordinates import coordinates
from hdatune.methods.shared.similarity import same_class


def ridge_inverse(A: np.ndarray, gamma: float) -> np.ndarray:
    """Return (AᵀA + γI)⁻¹Aᵀ."""
    return np.linalg.solve(A.T @ A + gamma * np.eye(A.shape[1]), A.T)


def labelled_part(domain: Domain) -> tuple[np.ndarray, np.ndarray]:
    return dense(domain.X[domain.labelled]), domain.codes[domain.labelled]


def class_sums(rows: np.ndarray, codes: np.ndarray, n_classes: int) -> np.ndarray:
    return np.eye(n_classes)[codes].T @ rows


def in_joint_codes(source: Domain, target: Domain) -> tuple[np.ndarray, np.ndarray]:
    """Return the source's labelled rows with the target's codes. A class that the target lacks gets a higher code."""
    same, (rows, codes) = same_class(source, target), labelled_part(source)
    return rows, np.where(same.any(axis=1), same.argmax(axis=1), len(target.classes) + np.arange(len(same)))[codes]


class SubspaceClassifier(LinearTransferClassifier, ABC):
    """Project both domains into one subspace, and classify there with a linear model.

    `_fit_reduced` sees each domain in its `Coordinates`. Dividing by r weighs the domains alike, whatever their
    units and widths, so that one penalty suits all data. Where there is no source, or it has none of the target's
    classes, the target is its own source.
    """

    constraints: ClassVar[dict[str, Constraint]] = {"max_rank": COUNT}
    max_rank: int

    def _source_warning(self, source: Domain) -> str | None:
        is_used = self.source_projection_ is not None
        return None if is_used else "The source has none of the target's classes, so it has no effect."

    def _fit(self, target: Domain, source: Domain | None) -> None:
        if source is None or not same_class(source, target).any():
            source = target
        S, T = (domain.shared(coordinates, self.max_rank) for domain in (source, target))
        P_s, P_t, weights, self.intercept_ = self._fit_reduced(S.domain, T.domain)
        self.source_projection_ = None if source is target else S.lift(P_s)
        self.target_projection_ = T.lift(P_t)
        self.coef_ = weights @ self.target_projection_.T

    @abstractmethod
    def _fit_reduced(self, source: Domain, target: Domain) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Return both projections, and the weights (classes × m) and intercepts of the scores in the subspace."""


class TwoStepClassifier(SubspaceClassifier, ABC):
    """First find the projections, then train a ``classifier`` on the projected labelled rows of both domains."""

    constraints: ClassVar[dict[str, Constraint]] = {
        **SubspaceClassifier.constraints,
        "classifier": one_of("lda", "svm"),
        "C": POSITIVE,
    }
    classifier: str
    C: float

    @abstractmethod
    def _projections(self, source: Domain, target: Domain) -> tuple[np.ndarray, np.ndarray]: ...

    def _fit_reduced(self, source: Domain, target: Domain) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        P_s, P_t = self._projections(source, target)
        (X_s, y_s), (X_t, y_t) = in_joint_codes(source, target), labelled_part(target)
        known = y_s < len(target.classes)
        rows, codes = np.vstack([X_s[known] @ P_s, X_t @ P_t]), np.concatenate([y_s[known], y_t])
        # The size of an embedding is arbitrary, and C must not depend on it.
        centre, spread = rows.mean(axis=0), float(rows.var(axis=0).sum()) ** 0.5 or 1.0
        rows = (rows - centre) / spread
        # Classes keep the shares that they have in the target, or one that the source lacks would be swamped.
        class_weights = np.bincount(y_t) / len(y_t) / (np.bincount(codes) / len(codes))
        weights, intercept = self._classify(rows, codes, class_weights)
        return P_s, P_t, weights / spread, intercept - weights @ centre / spread

    def _usual_temperature(self) -> float:
        return 3.0 if self.classifier == "lda" else super()._usual_temperature()

    def _classify(self, rows: np.ndarray, codes: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if self.classifier == "lda":
            lda = ShrinkageLDA().fit_domains(Domain.from_codes(rows, np.arange(len(weights)), codes), None)
            return lda.coef_, lda.intercept_ + np.log(weights)
        svm = LinearSVC(C=self.C, dual=False).fit(rows, codes, sample_weight=weights[codes])
        return linear_by_class(svm)
