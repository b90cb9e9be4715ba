"""The form that every fitted model of this package takes. It is plain NumPy, since `predict` computes with it."""

from dataclasses import dataclass, replace
from typing import Protocol, Self

import numpy as np

from hdatune.methods.matrices import Matrix, dense, softmax

# Spread over the classes and added to a forest's votes, so that no class is ruled out.
VOTE_FLOOR = 0.06
# So much of every row is simply shifted by the leaning, which breaks the ties and keeps the rows in their order.
SHIFTED_SHARE = 0.01


class Voter(Protocol):
    def shares(self, X: Matrix) -> np.ndarray:
        """Return each row's share of the votes for each class."""


def log_votes(shares: np.ndarray) -> np.ndarray:
    return np.log(shares + VOTE_FLOOR / shares.shape[-1])


@dataclass(frozen=True)
class Curves:
    """Each of the ``columns`` goes through a broken line, from its ``knots`` to its ``levels``, and is flat beyond.

    Both have the shape (views, columns, knots). A view is one way of putting the columns on a common scale.
    """

    columns: np.ndarray
    knots: np.ndarray
    levels: np.ndarray

    def views(self, X: Matrix) -> np.ndarray:
        """Return an array of (views, rows, columns)."""
        values = dense(X[:, self.columns]).T
        lines = zip(self.knots, self.levels, strict=True)
        return np.array([list(map(np.interp, values, *view)) for view in lines]).transpose(0, 2, 1)

    def beside(self, other: "Curves") -> Self:
        """Add the views of ``other``, which has as many columns, under whatever numbers."""
        knots, levels = np.vstack([self.knots, other.knots]), np.vstack([self.levels, other.levels])
        return replace(self, knots=knots, levels=levels)


@dataclass(frozen=True)
class Term:
    """The ``weights`` apply to the scaled columns, or to the logarithms of a ``forest``'s votes on them."""

    curves: Curves
    weights: np.ndarray
    forest: Voter | None = None

    def by_view(self, X: Matrix) -> np.ndarray:
        views = self.curves.views(X)
        if self.forest is not None:
            views = log_votes(self.forest.shares(np.vstack(list(views)))).reshape(*views.shape[:2], -1)
        return views @ self.weights

    def times(self, matrix: np.ndarray) -> Self:
        return replace(self, weights=self.weights @ matrix)


@dataclass(frozen=True)
class Blend:
    """A class's logit is the ``intercept`` plus the ``terms``, each averaged over its views.

    The class that is predicted has the greatest logit plus ``leaning``: see `lifted`.
    """

    terms: tuple[Term, ...]
    intercept: np.ndarray
    leaning: np.ndarray

    def scores(self, X: Matrix) -> np.ndarray:
        logits = sum((term.by_view(X).mean(axis=0) for term in self.terms), self.intercept)
        return lifted(logits, self.leaning)


def lifted(logits: np.ndarray, leaning: np.ndarray) -> np.ndarray:
    """Return logits in which the class with the greatest ``logits + leaning`` leads, changing as little as possible.

    Macro-F1 gains by predicting a rare class that is not the likeliest. Adding the leaning to every row would spoil
    all their probabilities. So where it decides otherwise, the chosen class is pooled with the likelier ones, at their
    mean, which is the nearest distribution in which none is above it.
    """
    if not leaning.any():
        return logits
    shares, chosen = softmax(logits), (np.arange(len(logits)), (logits + leaning).argmax(axis=1))
    totals = shares[chosen][:, None] + np.sort(shares, axis=1)[:, :0:-1].cumsum(axis=1)
    level = (totals / np.arange(2, shares.shape[1] + 1)).max(axis=1)
    pooled = np.minimum(shares, level[:, None])
    pooled[chosen] = level
    return np.log((1 - SHIFTED_SHARE) * pooled + SHIFTED_SHARE * softmax(logits + leaning) + np.finfo(float).tiny)
