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
from hdatune.methods.matrices import probabilities_from
from hdatune.methods.temperature import platt_temperature, sample_by_class


class SubsampleWarning(UserWarning):
    """A method whose cost grows too fast has used only some of the rows."""


def warn_of_subsample(message: str) -> None:
    warnings.warn(message, SubsampleWarning, stacklevel=3)


class TransferClassifier(ClassifierMixin, BaseEstimator, ABC):
    """The base of a classifier for the target domain that may also learn from a source with other features.

    To write a method of your own, derive from this class and give it:

    - an ``__init__`` that only stores its parameters under their own names, as scikit-learn asks;
    - ``fit(self, X, y, source=None)``, which sets ``classes_`` and returns ``self``. In ``y``, -1 marks an unlabelled
      row, and is no class. ``source`` is a `Domain`, or None if the model is to learn from the target alone;
    - at least one of ``predict``, ``predict_proba`` and ``decision_function``. The last two have a column for each of
      ``classes_``, although for two classes ``decision_function`` may give the second's lead alone.

    The class then has `predict`, `score` and `fit_domains`, and scikit-learn's ``get_params`` and ``set_params``. It
    has ``predict_proba`` and ``decision_function`` only if you write them.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels of the labelled target rows, sorted. The estimator counts as fitted once it has them.

    Examples
    --------
    This method predicts the nearest class mean, and takes the classes' shares from the source.

    >>> import numpy as np
    >>> class NearestMean(TransferClassifier):
    ...     def fit(self, X, y, source=None):
    ...         target = Domain(X, y)
    ...         self.classes_ = target.classes
    ...         self.means_ = np.array([target.X[target.y == name].mean(axis=0) for name in self.classes_])
    ...         counted = target if source is None else source
    ...         self.counts_ = np.array([1 + np.sum(counted.y == name) for name in self.classes_])
    ...         return self
    ...
    ...     def decision_function(self, X):
    ...         return np.log(self.counts_) - ((np.asarray(X)[:, None] - self.means_) ** 2).sum(axis=2) / 2
    >>> source = Domain([[3, 1], [4, 1], [5, 9]], [1, 1, 0])
    >>> NearestMean().fit([[0], [4], [3]], [0, 1, -1], source=source).predict([[1], [2]]).tolist()
    [0, 1]
    """

    constraints: ClassVar[dict[str, Constraint]] = {}
    # What `_calibrate` keeps: some training rows' scores and classes. Pickles of the first release have none.
    _calibration: tuple[np.ndarray, np.ndarray] | None = None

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
        if not self._fits_on_domains():
            raise NotImplementedError(
                f"{type(self).__name__} needs a fit(self, X, y, source=None) of its own, without super().fit()."
            )
        if source is not None and not isinstance(source, Domain):
            raise TypeError(f"source must be Domain(X_source, y_source) or None, not {type(source).__name__}.")
        X, y = validate_data(self, X, mark_missing(y), accept_sparse="csr", dtype=np.float64)
        self.fit_domains(Domain.from_codes(X, *encode_labels(y)), source)
        if source is not None and (message := self._source_warning(source)):
            warnings.warn(message, stacklevel=2)
        return self

    def fit_domains(self, target: Domain, source: Domain | None, *, calibrate: bool = True) -> Self:
        """Fit the model on two domains, without checking their arrays again.

        This is the quicker way to fit many models on the same data, since fits on the same `Domain` objects share their
        factorisations. Unlike `fit`, it gives no warning when the source has no effect. For a subclass that has only
        its own `fit`, it calls that.

        Parameters
        ----------
        target : Domain
            The rows and labels of the domain in which the model will predict.
        source : Domain or None
            The rows and labels of the domain to learn from, or None to use the target alone.
        calibrate : bool, default=True
            Whether to score training rows, from which `predict_proba` learns its temperature. Without that, a fit is
            a little quicker and predicts the same classes, but its probabilities are rougher.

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
        if self._fits_on_domains():
            self._fit(target, source)
            self.classes_ = target.classes
            self._calibration = None
            if calibrate:
                self._calibrate(target)
        else:
            self.fit(target.X, target.y, source=source)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Predict the class of each row, which is the one with the largest probability, or else the largest score.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            Rows with the target's features, in the order that `fit` saw.

        Returns
        -------
        ndarray of shape (n_samples,)
            One of ``classes_`` for each row.
        """
        check_is_fitted(self)
        method = getattr(self, "predict_proba", None) or getattr(self, "decision_function", None)
        if method is None:
            raise NotImplementedError(f"{type(self).__name__} needs predict, predict_proba or decision_function.")
        classes, scores = np.asarray(self.classes_), np.asarray(method(X))
        if len(classes) == 2 and scores.ndim == 1 and not hasattr(self, "predict_proba"):
            return classes[(scores > 0).astype(int)]
        if scores.shape[1:] != classes.shape:
            raise ValueError(
                f"{type(self).__name__}.{method.__name__} gave the shape {scores.shape}, but needs a column for each "
                f"of the {len(classes)} classes_."
            )
        return classes[scores.argmax(axis=1)]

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
        return float(np.average(np.asarray(self.predict(X))[labelled] == classes[codes[labelled]], weights=weights))

    def _fit(self, target: Domain, source: Domain | None) -> None:
        """A subclass that implements this in place of `fit` gets its input checked, and ``classes_`` set."""
        raise NotImplementedError

    def _fits_on_domains(self) -> bool:
        return type(self)._fit is not TransferClassifier._fit

    def _calibrate(self, target: Domain) -> None:
        """After `_fit`, keep what the probabilities need of the target."""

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
        tags.input_tags.sparse = self._fits_on_domains()
        return tags


class ScoringClassifier(TransferClassifier, ABC):
    """The class with the largest of `_scores` wins, and their softmax gives the probabilities."""

    @abstractmethod
    def _scores(self, X: Matrix) -> np.ndarray:
        """Score rows that are already checked."""

    def _calibrate(self, target: Domain) -> None:
        # Solving for the temperature is left to `predict_proba`, as a search makes thousands of fits without it.
        rows = sample_by_class(target.labelled, target.codes)
        self._calibration = self._scores(target.X[rows]), target.codes[rows]

    def _usual_temperature(self) -> float:
        """It serves a model without a `_calibration`, and this one suits the margins of an SVM."""
        return 0.4

    def _checked_scores(self, X: Any) -> np.ndarray:
        return self._scores(self._validate_X(X))

    def predict_proba(self, X: Any) -> np.ndarray:
        """Estimate each class's probability as softmax(scores / T). The likeliest class is the one predicted.

        The temperature T has the least log loss on the labelled training rows, whose labels are softened so that a
        faultless fit does not claim certainty. That is rougher than calibration on rows that the model has not seen.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            Rows with the target's features, in the order that `fit` saw.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            The probabilities, with a column for each of ``classes_``. Each row sums to 1.
        """
        scores = self._checked_scores(X)
        temperature = self._usual_temperature() if self._calibration is None else platt_temperature(*self._calibration)
        return probabilities_from(scores, temperature)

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
        scores = self._checked_scores(X)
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
        best = self._checked_scores(X).argmax(axis=1)
        return self.classes_[best]


class LinearTransferClassifier(ScoringClassifier, ABC):
    """`_fit` sets ``coef_`` (classes × features) and ``intercept_``."""

    coef_: np.ndarray
    intercept_: np.ndarray

    def _scores(self, X: Matrix) -> np.ndarray:
        return X @ self.coef_.T + self.intercept_


def draw_seed(random_state: Any) -> int:
    """Turn a ``random_state`` into an integer, which can key `Domain.shared`."""
    return check_random_state(random_state).randint(2**31)


def linear_by_class(estimator: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return a linear model's weights and intercept for each class. scikit-learn scores only the second of two."""
    coef, intercept = estimator.coef_, estimator.intercept_
    return (coef * [[-0.5], [0.5]], intercept * [-0.5, 0.5]) if len(coef) == 1 else (coef, intercept)
