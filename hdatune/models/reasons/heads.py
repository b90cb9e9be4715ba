"""Tracing a head's scores back to its features, at about the cost of one more prediction.

A tracer takes rows and a direction for each. It divides (scores − typical scores) · direction among the features.
"""

from collections.abc import Callable
from functools import singledispatch
from typing import Any, TypeAlias

import numpy as np

from hdatune.methods.matrices import compressed, squared_lengths
from hdatune.methods.overlap import blend
from hdatune.models.heads.forest import VOTE_FLOOR, Forest
from hdatune.models.heads.kernel import KernelExpansion
from hdatune.models.heads.linear import HingeCode, Linear
from hdatune.models.reasons.trees import Paths

Tracer: TypeAlias = Callable[[np.ndarray, np.ndarray], np.ndarray]

# Gauss and Legendre's three points on a line from 0 to 1, and their weights.
QUADRATURE = ((0.5 - 0.15**0.5, 5 / 18), (0.5, 8 / 18), (0.5 + 0.15**0.5, 5 / 18))
# A projected feature that is this near its typical value, in variances, passes on only half of its effect.
NEARLY_TYPICAL = 0.02


@singledispatch
def tracer_for(head: Any, typical: np.ndarray) -> Tracer | None:
    """Return None for a head whose inside is not known. The ``typical`` rows are scaled, as the head's input is."""
    return None


@tracer_for.register
def _linear(head: Linear, typical: np.ndarray) -> Tracer:
    """These are the exact Shapley values."""
    return lambda X, directions: (X - typical.mean(axis=0)) * (directions @ head.weights.T)


@tracer_for.register
def _hinge_code(head: HingeCode, typical: np.ndarray) -> Tracer:
    def gradient(X: np.ndarray, directions: np.ndarray) -> np.ndarray:
        outputs = X @ head.weights + head.intercept
        slopes = (outputs < 1) * (directions @ (head.code > 0)) - (outputs > -1) * (directions @ (head.code < 0))
        return slopes @ head.weights.T / head.code.shape[1]

    return _integrated(gradient, typical.mean(axis=0))


@tracer_for.register
def _kernel(head: KernelExpansion, typical: np.ndarray) -> Tracer:
    centres: Any = head.centres
    if head.positions is not None:
        centres = compressed((centres, tuple(head.positions)), shape=(len(head.weights), typical.shape[1]))
    lengths = squared_lengths(centres)

    def gradient(X: np.ndarray, directions: np.ndarray) -> np.ndarray:
        distances = squared_lengths(X)[:, None] + lengths - 2 * (X @ centres.T)
        pulls = np.exp(-head.gamma * distances.clip(0)) * (directions @ head.weights.T)
        return 2 * head.gamma * (pulls @ centres - pulls.sum(axis=1, keepdims=True) * X)

    return _integrated(gradient, typical.mean(axis=0))


def _integrated(gradient: Tracer, start: np.ndarray) -> Tracer:
    """Integrate the gradient on the line from the typical row to each row (Sundararajan et al. 2017)."""

    def trace(X: np.ndarray, directions: np.ndarray) -> np.ndarray:
        steps = X - start
        return steps * sum(weight * gradient(start + place * steps, directions) for place, weight in QUADRATURE)

    return trace


@tracer_for.register
def _forest(head: Forest, typical: np.ndarray) -> Tracer:
    """A projected feature's effect goes to the features in proportion to what each adds to it."""
    if (projection := head.projection) is None:
        return Paths(head, typical, VOTE_FLOOR).trace
    projected = typical @ projection
    paths, slack = Paths(head, projected, VOTE_FLOOR), NEARLY_TYPICAL * projected.var(axis=0) + np.finfo(float).tiny

    def trace(X: np.ndarray, directions: np.ndarray) -> np.ndarray:
        steps = X - typical.mean(axis=0)
        moves = steps @ projection
        return steps * ((paths.trace(X @ projection, directions) * moves / (moves**2 + slack)) @ projection.T)

    return trace


@tracer_for.register
def _blend(head: blend.Blend, typical: np.ndarray) -> Tracer:
    """Each curve reads one feature, so an effect on the curve is that feature's."""

    def view_tracer(term: blend.Term, view: np.ndarray) -> Tracer:
        if not isinstance(forest := term.forest, Forest):
            return _linear(Linear(term.weights, head.intercept), view)
        paths = Paths(forest, view, blend.VOTE_FLOOR / len(term.weights))
        return lambda X, directions: paths.trace(X, directions @ term.weights.T)

    tracers = [[view_tracer(term, view) for view in term.curves.views(typical)] for term in head.terms]

    def trace(X: np.ndarray, directions: np.ndarray) -> np.ndarray:
        effects = np.zeros(X.shape)
        for term, own in zip(head.terms, tracers, strict=True):
            for view, tracer in zip(term.curves.views(X), own, strict=True):
                effects[:, term.curves.columns] += tracer(view, directions) / len(own)
        return effects

    return trace
