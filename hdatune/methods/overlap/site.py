"""One table's rows on a common scale, and what they say before any label is read."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import block_diag
from scipy.special import ndtri

from hdatune.methods.matrices import Matrix, dense
from hdatune.methods.overlap.blend import Curves
from hdatune.methods.overlap.posterior import Prior, contrasts, square_root

MOST_FEATURES = 1000
KNOTS, FURTHEST = 65, 4.0
# In deviations. Standardising a rare category would make it weigh as much as a whole column of numbers.
LARGEST_STEP = 1.7
# How far the weights are expected to correlate as their columns do.
ALIKE = 0.5
LEAST_RIDGE = 0.1
# The deviation of a logit over the rows, from a faint signal to classes that are far apart, and the chance of each.
STRENGTHS = {0.6: 0.45, 1.3: 0.3, 2.8: 0.17, 6.0: 0.08}
USUAL_STRENGTH, INTERCEPT_DEVIATION = 2.0, 0.9
# So many rows keep a class in a sample, however rare it is.
LEAST_OF_A_CLASS = 20


def fit_curves(X: Matrix, columns: np.ndarray) -> Curves:
    """Give each column the mean 0 and a deviation of at most 1, halfway between its z-scores and its normal scores.

    Ranks tame skew and outliers, and z-scores keep the gaps between clusters.
    """
    knots, levels = zip(*map(_curve, np.sort(dense(X[:, columns]).T)), strict=True)
    return Curves(columns, np.array([knots]), np.array([levels]))


def _curve(ordered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    knots = ordered[np.linspace(0, len(ordered) - 1, KNOTS).round().astype(int)]
    # A mean that fills a constant column's gaps differs from it by rounding alone.
    if np.isclose(knots[0], knots[-1], rtol=1e-12, atol=0):
        return knots, np.zeros(KNOTS)
    ranks = (ordered.searchsorted(knots, "left") + ordered.searchsorted(knots, "right")) / (2 * len(ordered))
    levels = ndtri(ranks) + ((knots - ordered.mean()) / ordered.std()).clip(-FURTHEST, FURTHEST)
    scaled = np.interp(ordered, knots, levels)
    return knots, (levels - scaled.mean()) / max(scaled.std(), np.diff(levels).max() / LARGEST_STEP)


def sample_rows(codes: np.ndarray, most: int) -> np.ndarray:
    """Number about so many rows at most, in order, with the classes in their proportions."""
    random, share = np.random.default_rng(0), most / max(len(codes), most)
    by_class = (random.permutation(np.flatnonzero(codes == code)) for code in np.unique(codes))
    kept = [rows[: max(round(share * len(rows)), LEAST_OF_A_CLASS)] for rows in by_class]
    return np.sort(np.concatenate([np.empty(0, dtype=int), *kept]))


@dataclass(frozen=True, eq=False)
class Site:
    """``scaled`` has the rows as the ``curves`` give them."""

    curves: Curves
    scaled: np.ndarray

    @classmethod
    def of(cls, X: Matrix) -> "Site":
        """Of too many features, it keeps those that are 0 least often, and so leaves out the rarest categories."""
        filled = np.asarray((X != 0).sum(axis=0)).ravel()
        curves = fit_curves(X, np.sort(np.argsort(-filled, kind="stable")[:MOST_FEATURES]))
        return cls(curves, curves.views(X)[0])

    @cached_property
    def design(self) -> np.ndarray:
        return with_ones(self.scaled)

    @cached_property
    def covariance(self) -> np.ndarray:
        return self.scaled.T @ self.scaled / len(self.scaled)

    @cached_property
    def weight_covariance(self) -> np.ndarray:
        """The prior's, scaled to give logits of variance 1. Columns that go together tend to say the same thing."""
        shape = (1 - ALIKE) * np.eye(len(self.covariance)) + ALIKE * self.covariance
        return shape / (np.vdot(shape, self.covariance) or 1.0)

    @cached_property
    def weight_root(self) -> np.ndarray:
        return square_root(self.weight_covariance)

    def root(self, strength: float) -> np.ndarray:
        """Return the root of a prior for the weights of the ``design``."""
        return block_diag(strength * self.weight_root, INTERCEPT_DEVIATION)

    def priors(self, n_classes: int) -> list[Prior]:
        """Return what is expected of the weights of the ``design`` without a source, for each strength."""
        mean, class_root = np.zeros((self.design.shape[1], n_classes)), contrasts(n_classes)
        return [Prior(mean, self.root(strength), class_root, chance) for strength, chance in STRENGTHS.items()]

    def usual_prior(self, n_classes: int) -> Prior:
        """Return one prior that is wide enough for most tables, for rows so many that it matters little."""
        return Prior(np.zeros((self.design.shape[1], n_classes)), self.root(USUAL_STRENGTH), contrasts(n_classes))

    def regress(self, values: np.ndarray, is_known: np.ndarray) -> np.ndarray:
        """Return the weights by which some of the features best foretell the rows' ``values``, by ridge regression."""
        known = self.scaled[:, is_known]
        covariance = self.covariance[np.ix_(is_known, is_known)] + self.ridge(known.shape[1])
        return np.linalg.solve(covariance, known.T @ values / len(known))

    def ridge(self, width: int) -> np.ndarray:
        """Return what steadies a covariance of so many features. Fewer rows need more."""
        return (LEAST_RIDGE + width / len(self.scaled)) * np.eye(width)

    def completion(self, is_known: np.ndarray) -> np.ndarray:
        """Return the matrix that takes a row's known features to all of them, the others as they are expected."""
        matrix = np.eye(len(is_known))[is_known]
        matrix[:, ~is_known] = self.regress(self.scaled[:, ~is_known], is_known)
        return matrix


def with_ones(X: np.ndarray) -> np.ndarray:
    return np.column_stack([X, np.ones(len(X))])
