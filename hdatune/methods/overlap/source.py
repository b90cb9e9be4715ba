"""What a source has to offer on the columns that it shares with the target: a model, and its rows."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_softmax
from sklearn.ensemble import ExtraTreesClassifier

from hdatune.methods.domain import Domain
from hdatune.methods.matrices import Matrix
from hdatune.methods.overlap.blend import Term, log_votes
from hdatune.methods.overlap.posterior import average, posterior
from hdatune.methods.overlap.site import Site, fit_curves, sample_rows

MOST_ROWS = 10_000
TREES, LEAF_ROWS, FOLDS = 60, 3, 3
# The weights of the linear model and of the forest, before the source's own rows have judged them.
USUAL_MIX, MIX_DEVIATION = np.array([0.6, 0.4]), 0.25
# Shuffled labels seldom raise the log likelihood of held-out rows by more.
GAIN_BY_LUCK = 5.0


@dataclass(frozen=True, eq=False)
class Overlap:
    """The features of a source's ``domain`` are those of the target that have the numbers ``columns``."""

    domain: Domain
    columns: np.ndarray


@dataclass(frozen=True)
class Trees:
    forest: ExtraTreesClassifier

    @classmethod
    def grow(cls, X: np.ndarray, codes: np.ndarray, seed: int, weights: np.ndarray | None = None) -> "Trees":
        """Without ``weights``, each tree takes a bootstrap sample, so that the other rows can judge it."""
        tried, is_judged = int(np.ceil(min(X.shape[1] / 2, 3 * X.shape[1] ** 0.5))), weights is None
        forest = ExtraTreesClassifier(TREES, min_samples_leaf=LEAF_ROWS, max_features=tried, random_state=seed)
        return cls(forest.set_params(bootstrap=is_judged, oob_score=is_judged).fit(X, codes, weights))

    def shares(self, X: Matrix) -> np.ndarray:
        return self.forest.predict_proba(X)


class Lesson(NamedTuple):
    """A source's model, as it reads the target's rows. Its ``logits`` on those are the ``terms`` and the ``intercept``.

    It reads each row in two views, and takes their mean. One is on the source's scale, which is right if the sites
    measure alike and differ in who comes. The other is on the target's own, which is right if their instruments
    differ. ``doubt`` is by how much the mean logits differ between the two. ``credence`` is the chance that the
    source's labels have anything to do with these columns.
    """

    terms: tuple[Term, ...]
    intercept: np.ndarray
    logits: np.ndarray
    doubt: np.ndarray
    credence: float

    def times(self, matrix: np.ndarray) -> "Lesson":
        terms = tuple(term.times(matrix) for term in self.terms)
        return Lesson(terms, self.intercept @ matrix, self.logits @ matrix, self.doubt @ matrix, self.credence)


def lesson_of(X: Matrix, source: Overlap, seed: int) -> Lesson:
    """Return the source's model for the target's rows ``X``, in the source's classes."""
    terms, intercept, credence = source.domain.shared(_learn, seed)
    curves = fit_curves(X, source.columns[terms[0].curves.columns]).beside(terms[0].curves)
    terms = tuple(replace(term, curves=curves) for term in terms)
    views = sum((term.by_view(X) for term in terms), intercept)
    return Lesson(terms, intercept, views.mean(axis=0), (views[1] - views[0]).mean(axis=0), credence)


def translation(theirs: np.ndarray, ours: np.ndarray) -> np.ndarray:
    """Return the matrix that takes logits from one list of classes to another. They sum to 0; a new class gets 0."""
    same = (theirs.astype(object)[:, None] == ours.astype(object)).astype(float)
    return same - np.outer(same.sum(axis=1), same.sum(axis=0)) / max(same.sum(), 1)


def _learn(source: Domain, seed: int) -> tuple[tuple[Term, ...], np.ndarray, float]:
    """Stack a logistic model and a forest, by their logits for rows that they have not seen."""
    rows = source.labelled[sample_rows(source.codes[source.labelled], MOST_ROWS)]
    site, codes, n_classes = Site.of(source.X[rows]), source.codes[rows], len(source.classes)
    counts, priors = np.eye(n_classes)[codes], site.priors(n_classes)
    weights, chances = average(priors, site.design, counts)
    linear, folds = np.empty(counts.shape), codes.argsort(kind="stable").argsort() % FOLDS
    for fold in range(FOLDS):
        others = posterior(priors[chances.argmax()], site.design[folds != fold], counts[folds != fold])
        linear[folds == fold] = site.scaled[folds == fold] @ others.weights[:-1]
    trees = Trees.grow(site.scaled, codes, seed)
    mix, intercept, gain = _stack(np.array([linear, log_votes(trees.forest.oob_decision_function_)]), counts)
    terms = Term(site.curves, mix[0] * weights[:-1]), Term(site.curves, mix[1] * np.eye(n_classes), trees)
    return terms, intercept, float(expit(max(gain, 0) - GAIN_BY_LUCK))


def _stack(logits: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """Return the weights of two models' ``logits``, and the intercept, that have the least penalised log loss.

    Third comes by how much that loss is below the one of the classes' shares alone.
    """
    means = logits.mean(axis=1)
    centred = logits - means[:, None]

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        mix, away = point[:2], (point[:2] - USUAL_MIX) / MIX_DEVIATION
        logs = log_softmax(np.tensordot(mix, centred, axes=1) + point[2:], axis=1)
        errors = np.exp(logs) - counts
        gradient = np.append(np.tensordot(centred, errors) + away / MIX_DEVIATION, errors.sum(axis=0))
        return away @ away / 2 - np.vdot(counts, logs), gradient

    start, bounds = np.append(USUAL_MIX, np.log(counts.mean(axis=0))), [(0, None)] * 2 + [(None, None)] * len(means.T)
    best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds)
    mix, intercept = np.split(best.x, [2])
    return mix, intercept - mix @ means, -counts.sum(axis=0) @ start[2:] - best.fun
