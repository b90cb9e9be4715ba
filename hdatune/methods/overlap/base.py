"""What the methods for partly shared columns have in common."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
from sklearn.utils.validation import validate_data

from hdatune.methods.base import ScoringClassifier, draw_seed, warn_of_subsample
from hdatune.methods.constraints import one_of
from hdatune.methods.domain import NO_LABEL, Domain, encode_labels, mark_missing
from hdatune.methods.matrices import Matrix, softmax
from hdatune.methods.overlap.blend import Blend, Term
from hdatune.methods.overlap.leaning import METRICS, leaning_for
from hdatune.methods.overlap.posterior import average
from hdatune.methods.overlap.site import MOST_FEATURES, Site
from hdatune.methods.overlap.source import Lesson, Overlap, lesson_of, translation

METRIC = one_of(*METRICS)
PROBES = 64
# A source's class is predicted unless the target's labels should have shown it so many times.
MOST_MISSED = 5

T = TypeVar("T")


class Fitted(NamedTuple):
    """A model's ``terms`` and ``intercept``, and their ``logits`` on the target's rows."""

    terms: tuple[Term, ...]
    intercept: np.ndarray
    logits: np.ndarray


@dataclass(frozen=True)
class Setting:
    """All that one fit works with. The model is to predict the ``classes``."""

    target: Domain
    sources: tuple[Overlap, ...]
    classes: np.ndarray
    seed: int

    @property
    def site(self) -> Site:
        return self.target.shared_by_rows(Site.of)

    @property
    def counts(self) -> np.ndarray:
        """Each labelled target row has a 1 for its class."""
        return self.counts_of(self.target, self.target.labelled)

    def counts_of(self, domain: Domain, rows: np.ndarray) -> np.ndarray:
        return (domain.classes.astype(object)[:, None] == self.classes.astype(object))[domain.codes[rows]].astype(float)

    def remembered(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute something that reads no target label once, for all fits on the same rows."""
        memo = self.target.shared_by_rows(_new_memo)
        if key not in memo:
            memo[key] = compute()
        return memo[key]

    def lesson(self, source: Overlap) -> Lesson:
        lesson = self.target.shared_by_rows(lesson_of, source, self.seed)
        return lesson.times(translation(source.domain.classes, self.classes))

    def is_shared(self, source: Overlap) -> np.ndarray:
        """Say which of the site's features the source has."""
        return np.isin(self.site.curves.columns, source.columns)

    def linear(self, weights: np.ndarray) -> Fitted:
        """Return the model that has these ``weights`` for the site's design."""
        return Fitted((Term(self.site.curves, weights[:-1]),), weights[-1], self.site.design @ weights)

    def alone(self) -> Fitted:
        """Return the Bayesian logistic model of the target's own labels."""
        design, priors = self.site.design, self.site.priors(len(self.classes))
        return self.linear(average(priors, design[self.target.labelled], self.counts, probes(design))[0])


def _new_memo(_: Matrix) -> dict[Hashable, Any]:
    return {}


def probes(rows: np.ndarray) -> np.ndarray:
    return rows[:: 1 + len(rows) // PROBES]


class OverlapClassifier(ScoringClassifier, ABC):
    """A classifier that learns from sources which have some of the target's columns. It needs no target label."""

    metric: str
    random_state: Any = 0

    def fit(self, X: Any, y: Any, source: Domain | Sequence[Domain] | None = None) -> Self:
        """Fit the model on the target's rows and on the columns that each source shares with them.

        If the target and a source are data frames, they share the columns that have the same name. Otherwise they
        share all columns if they have equally many, and none if not. The columns need no scaling.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The target's rows, labelled or not.
        y : array-like of shape (n_samples,)
            The label of each row, where -1, None, NaN or an empty string marks an unlabelled row. With a source, no
            row needs a label: give -1 for all.
        source : Domain or list of Domain, optional
            The rows and labels of each source, as ``Domain(X_source, y_source)``. Without one that shares a column, the
            model is that of `BayesLogistic`.

        Returns
        -------
        self
            The fitted estimator.
        """
        sources: list[Any] = [] if source is None else list(source) if isinstance(source, list | tuple) else [source]
        for each in sources:
            if not isinstance(each, Domain):
                raise TypeError(f"source must be Domain(X_source, y_source) or None, not {type(each).__name__}.")
        X, y = validate_data(self, X, mark_missing(y), accept_sparse="csr", dtype=np.float64)
        target = Domain.from_codes(X, *encode_labels(y))
        target.columns = list(self.feature_names_in_) if hasattr(self, "feature_names_in_") else None
        overlaps = _overlaps(target, sources)
        if len(overlaps) < len(sources) and self._uses_sources:
            warnings.warn("A source shares no column with the target, so it has no effect.", stacklevel=2)
        return self._fit_overlaps(target, overlaps)

    def fit_domains(self, target: Domain, source: Domain | None, *, calibrate: bool = True) -> Self:
        """Fit the model on two domains, without checking their arrays again.

        Parameters
        ----------
        target : Domain
            The rows and labels of the domain in which the model will predict.
        source : Domain or None
            The rows and labels of the domain to learn from, or None to use the target alone.
        calibrate : bool, default=True
            It has no effect here, as these models give probabilities by themselves.

        Returns
        -------
        self
            The fitted estimator.
        """
        self._fit(target, source)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Estimate each class's probability. The likeliest class is the one predicted.

        Where the ``metric`` gains by predicting a rarer class than the likeliest, that class is raised until it just
        leads. The other rows keep the model's own probabilities to within 0.01. The default metric changes none.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            Rows with the target's features, in the order that `fit` saw.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            The probabilities, with a column for each of ``classes_``. Each row sums to 1.
        """
        return softmax(self._scores(self._validate_X(X)))

    _uses_sources = True

    def _fit(self, target: Domain, source: Domain | None) -> None:
        self._fit_overlaps(target, _overlaps(target, [] if source is None else [source]))

    def _fit_overlaps(self, target: Domain, sources: Sequence[Overlap]) -> Self:
        for name, constraint in self.constraints.items():
            constraint.check(name, getattr(self, name))
        if any(not len(source.domain.classes) for source in sources):
            raise ValueError("The source has no labelled row.")
        sources = sources if self._uses_sources else []
        classes = _classes(target, [source.domain for source in sources])
        if classes.tolist() == [""]:
            raise ValueError(NO_LABEL)
        if len(classes) < 2:
            found = "one class" if len(classes) else "no class"
            raise ValueError(
                f"The labelled target rows have {found}; at least two are needed. A label of -1 means unlabelled."
            )
        if target.X.shape[1] > MOST_FEATURES:
            warn_of_subsample(f"it reads {MOST_FEATURES:,} of the {target.X.shape[1]:,} features.")
        useful = tuple(source for source in sources if translation(source.domain.classes, classes).any())
        setting = Setting(target, useful, classes, draw_seed(self.random_state))
        terms, intercept, logits = self._learn(setting) if useful else self._learn_alone(setting)
        self.classes_, self.blend_ = classes, Blend(terms, intercept, leaning_for(self.metric, softmax(logits)))
        return self

    @abstractmethod
    def _learn(self, setting: Setting) -> Fitted:
        """Fit a model with at least one source, each of which has two of the classes."""

    def _learn_alone(self, setting: Setting) -> Fitted:
        return setting.alone()

    def _scores(self, X: Matrix) -> np.ndarray:
        return self.blend_.scores(X)


def _overlaps(target: Domain, sources: Sequence[Domain]) -> list[Overlap]:
    found = []
    for source in sources:
        if target.columns is not None and source.columns is not None:
            if names := [name for name in target.columns if name in source.columns]:
                narrowed = source.shared(_narrowed, *map(source.columns.index, names))
                found.append(Overlap(narrowed, np.flatnonzero(np.isin(target.columns, names))))
        elif source.X.shape[1] == target.X.shape[1]:
            found.append(Overlap(source, np.arange(target.X.shape[1])))
    return found


def _narrowed(source: Domain, *columns: int) -> Domain:
    return Domain.from_codes(source.X[:, list(columns)], source.classes, source.codes)


def _classes(target: Domain, sources: Sequence[Domain]) -> np.ndarray:
    """Return the target's classes, and those of the sources that its few labels may have missed by chance.

    A source that lacks one of the target's classes adds none, since it may only have another name for it.
    """
    classes = [target.classes] if len(target.classes) else []
    for source in sources:
        if set(target.classes) <= set(source.classes):
            expected = np.bincount(source.codes[source.labelled]) / len(source.labelled) * len(target.labelled)
            classes.append(source.classes[(expected < MOST_MISSED) | (len(target.classes) < 2)])
    return np.unique(np.concatenate(classes)) if classes else target.classes
