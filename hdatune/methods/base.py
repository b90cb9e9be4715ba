"""What the transfer estimators share: scikit-learn's interface round a fit on two domains."""

import warnings
from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from hdatune.methods.constraints import Constraint
from hdatune.methods.domain import NO_LABEL, UNLABELLED, Domain, Matrix, encode_labels, mark_missing


class SubsampleWarning(UserWarning):
    """A method whose cost grows too fast has used only some of the rows."""


def warn_of_subsample(message: str) -> None:
    warnings.warn(message, SubsampleWarning, stacklevel=3)


class TransferClassifier(ClassifierMixin, BaseEstimator, ABC):
    """A classifier for the target domain that may also learn from a source with other features."""

    constraints: ClassVar[dict[str, Constraint]] = {}

    def fit(self, X: Any, y: Any, source: Domain | None = None) -> Self:
        """Fit the model on the target's rows and, if one is given, on a source.

        The target is the domain in which the model will predict. The source is another domain with more labels, and its
        features may differ from the target's in number and meaning.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The target's rows, labelled or not.
        y : array-like of shape (n_samples,)
            The label of each row, where -1, None, NaN or an empty string marks an unlabelled row. The labelled rows
            must have at least two classes.
        source : Domain, optional
            The source's rows and labels, as ``Domain(X_source, y_source)``. Without it the model learns from the target
            alone. The baselines accept a source and ignore it.

        Returns
        -------
        self
            The fitted estimator.
        """
        if source is not None and not isinstance(source, Domain):
            raise TypeError(f"source must be Domain(X_source, y_source) or None, not {type(source).__name__}.")
        X, y = validate_data(self, X, mark_missing(y), accept_sparse="csr", dtype=np.float64)
        self.fit_domains(Domain.from_codes(X, *encode_labels(y)), source)
        if source is not None and (message := self._source_warning(source)):
            warnings.warn(message, stacklevel=2)
        return self

    def fit_domains(self, target: Domain, source: Domain | None) -> Self:
        """Fit the model on two domains, without checking their arrays again.

        This is the quicker way to fit many models on the same data, since fits on the same `Domain` objects share their
        factorisations. Unlike `fit`, it gives no warning when the source has no effect.

        Parameters
        ----------
        target : Domain
            The rows and labels of the domain in which the model will predict.
        source : Domain or None
            The rows and labels of the domain to learn from, or None to use the target alone.

        Returns
        -------
        self
            The fitted estimator.
        """
        for name, constraint in self.constraints.items():
            constraint.check(name, getattr(self, name))
        if target.classes.tolist() == [""]:
            raise ValueError(NO_LABEL)
        if len(target.classes) < 2:
            found = "one class" if len(target.classes) else "no class"
            raise ValueError(
                f"The labelled target rows have {found}; at least two are needed. A label of -1 means unlabelled."
            )
        if source is not None and not len(source.classes):
            raise ValueError("The source has no labelled row.")
        self._fit(target, source)
        self.classes_ = target.classes
        return self

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy on the labelled rows.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            Rows with the target's features, in the order that `fit` saw.
        y : array-like of shape (n_samples,)
            The true label of each row, where -1, None, NaN or an empty string marks an unlabelled row. Those are not
            scored.
        sample_weight : array-like of shape (n_samples,), optional
            The weight of each row in the mean. By default all rows count equally.

        Returns
        -------
        float
            The share of the labelled rows that are predicted correctly, from 0 to 1.
        """
        classes, codes = encode_labels(y)
        labelled = codes != UNLABELLED
        weights = None if sample_weight is None else np.asarray(sample_weight)[labelled]
        return float(np.average(self.predict(X)[labelled] == classes[codes[labelled]], weights=weights))

    @abstractmethod
    def predict(self, X: Any) -> np.ndarray: ...

    @abstractmethod
    def _fit(self, target: Domain, source: Domain | None) -> None: ...

    def _source_warning(self, source: Domain) -> str | None:
        """After a fit, say what became of the source, if that would surprise the caller."""
        return None

    def _validate_X(self, X: Any) -> Matrix:
        check_is_fitted(self)
        return validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=False)

    def __sklearn_is_fitted__(self) -> bool:
        # The usual test, any attribute that ends in an underscore, would count the parameter lambda_.
        return hasattr(self, "classes_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class ScoringClassifier(TransferClassifier, ABC):
    """The class with the largest of `_scores` wins."""

    @abstractmethod
    def _scores(self, X: Any) -> np.ndarray: ...

    def decision_function(self, X: Any) -> np.ndarray:
        """Return each row's score for each class. The class with the largest score is the one predicted.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            Rows with the target's features, in the order that `fit` saw.

        Returns
        -------
        ndarray of shape (n_samples, n_classes) or (n_samples,)
            The scores, with a column for each of ``classes_``. For two classes there is one value for each row, the
            second class's score less the first's.
        """
        scores = self._scores(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: Any) -> np.ndarray:
        """Predict the class of each row, which is the one with the largest score.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            Rows with the target's features, in the order that `fit` saw.

        Returns
        -------
        ndarray of shape (n_samples,)
            One of ``classes_`` for each row.
        """
        best = self._scores(X).argmax(axis=1)
        return self.classes_[best]


class LinearTransferClassifier(ScoringClassifier, ABC):
    """`_fit` sets ``coef_`` (classes × features) and ``intercept_``."""

    coef_: np.ndarray
    intercept_: np.ndarray

    def _scores(self, X: Any) -> np.ndarray:
        return self._validate_X(X) @ self.coef_.T + self.intercept_


def draw_seed(random_state: Any) -> int:
    """Turn a ``random_state`` into an integer, which can key `Domain.shared`."""
    return check_random_state(random_state).randint(2**31)


def linear_by_class(estimator: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return a linear model's weights and intercept for each class. scikit-learn scores only the second of two."""
    coef, intercept = estimator.coef_, estimator.intercept_
    return (coef * [[-0.5], [0.5]], intercept * [-0.5, 0.5]) if len(coef) == 1 else (coef, intercept)
