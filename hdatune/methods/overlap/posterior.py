"""Logistic regression of any number of classes under a Gaussian prior, by Laplace's approximation."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hdatune.methods.matrices import softmax

NEWTON_STEPS, GRADIENT_STEPS, HALVINGS = 50, 25, 20
# Of the log posterior, and of the squared residual of a Newton step.
TOLERANCE, STEP_TOLERANCE = 2e-3, 1e-2
# MacKay's π/8 is for the posterior's mean. Its mode lies nearer to zero already, and needs less.
MODERATION = 0.15


class Prior(NamedTuple):
    """The weights, of (features, classes), are ``mean`` + ``root`` Θ ``class_root``ᵀ, where Θ is standard normal.

    ``chance`` is how likely this prior is among several, before any label is seen.
    """

    mean: np.ndarray
    root: np.ndarray
    class_root: np.ndarray
    chance: float = 1.0


class Posterior(NamedTuple):
    """The most probable ``weights``, and the logarithm of the labels' marginal likelihood."""

    weights: np.ndarray
    evidence: float


def contrasts(n_classes: int) -> np.ndarray:
    """Return an orthonormal basis, of (classes, classes − 1), of the logits that sum to zero."""
    return np.linalg.svd(np.ones((1, n_classes)))[2][1:].T


def square_root(covariance: np.ndarray) -> np.ndarray:
    values, vectors = np.linalg.eigh(covariance)
    return vectors * np.sqrt(values.clip(0))


def average(
    priors: Sequence[Prior], X: np.ndarray, counts: np.ndarray, probes: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Return the mean of the weights under several ``priors``, and each one's posterior chance, which weighs it."""
    weights, evidence = zip(*(posterior(prior, X, counts, probes) for prior in priors), strict=True)
    chances = softmax((np.log([prior.chance for prior in priors]) + evidence)[None])[0]
    return np.tensordot(chances, weights, axes=1), chances


def posterior(prior: Prior, X: np.ndarray, counts: np.ndarray, probes: np.ndarray | None = None) -> Posterior:
    """Fit the rows ``X``, each of which was seen ``counts`` times in each class. Those need not be whole numbers.

    Newton's method finds the mode of Θ. With H the negative Hessian there, the evidence is the log posterior less
    ½ log |H|. With ``probes``, which are typical rows, the weights are divided by √(1 + 0.15 v), where v is the mean
    posterior variance of the difference of two logits. So few labels give modest probabilities (MacKay 1992).
    """
    features, basis = X @ prior.root, None
    if len(features) < features.shape[1]:
        # The labels say nothing of directions that the rows do not span.
        basis = np.linalg.qr(features.T)[0]
        features = features @ basis
    theta, height, curvature = _mode(features, prior.class_root, X @ prior.mean, counts)
    weights = prior.mean + prior.root @ (theta if basis is None else basis @ theta) @ prior.class_root.T
    if probes is not None:
        whole = probes @ prior.root
        learnt = curvature.variance_removed(whole if basis is None else whole @ basis)
        variance = ((whole**2).sum() * (prior.class_root**2).sum() - learnt) / len(probes)
        weights = weights / np.sqrt(1 + MODERATION * 2 * variance / prior.class_root.shape[1])
    return Posterior(weights, height - np.log(curvature.values).sum() / 2)


class _Curvature:
    """The negative Hessian H = I + Σᵢ xᵢxᵢᵀ ⊗ Aᵢ, where Aᵢ = nᵢ Cᵀ (diag pᵢ − pᵢpᵢᵀ) C and C is the class root.

    It has too many entries to factorise if classes are many. Giving every Aᵢ the same shape, at its own trace, makes
    it I + F ⊗ A, whose eigenvalues are 1 + fⱼaₖ. That gives the determinant, and preconditions conjugate gradients on
    the true H. For two classes it is exact.
    """

    def __init__(self, X: np.ndarray, class_root: np.ndarray, shares: np.ndarray, totals: np.ndarray) -> None:
        self.X, self.class_root, self.shares, self.expected = X, class_root, shares, totals * shares
        means = shares @ class_root
        traces = (totals[:, 0] * (shares @ (class_root**2).sum(axis=1) - (means**2).sum(axis=1))).clip(0)
        shape = (class_root.T * self.expected.sum(axis=0)) @ class_root - (totals * means).T @ means
        by_feature, self.left = np.linalg.eigh((X.T * traces) @ X)
        by_class, self.right = np.linalg.eigh(shape / (traces.sum() + np.finfo(float).eps))
        self.values = 1 + np.outer(by_feature.clip(0), by_class.clip(0))

    def times(self, direction: np.ndarray) -> np.ndarray:
        change = self.X @ direction @ self.class_root.T
        change -= (self.shares * change).sum(axis=1, keepdims=True)
        return direction + self.X.T @ (self.expected * change @ self.class_root)

    def roughly_solve(self, gradient: np.ndarray) -> np.ndarray:
        return self.left @ (self.left.T @ gradient @ self.right / self.values) @ self.right.T

    def solve(self, gradient: np.ndarray) -> np.ndarray:
        direction = self.roughly_solve(gradient)
        if gradient.shape[1] == 1 or not gradient.any():
            return direction
        step, residual = np.zeros_like(gradient), gradient
        size = first = np.vdot(residual, direction)
        for _ in range(GRADIENT_STEPS):
            image = self.times(direction)
            length = size / np.vdot(direction, image)
            step, residual = step + length * direction, residual - length * image
            guess, before = self.roughly_solve(residual), size
            if (size := np.vdot(residual, guess)) <= STEP_TOLERANCE * first:
                break
            direction = guess + size / before * direction
        return step

    def variance_removed(self, rows: np.ndarray) -> float:
        """Return by how much the labels have lowered the variance of the logits, summed over rows and classes."""
        by_feature, by_class = (rows @ self.left) ** 2, (self.class_root @ self.right) ** 2
        return float(by_feature.sum(axis=0) @ (1 - 1 / self.values) @ by_class.sum(axis=0))


def _mode(
    X: np.ndarray, class_root: np.ndarray, offsets: np.ndarray, counts: np.ndarray
) -> tuple[np.ndarray, float, _Curvature]:
    """Return the most probable Θ, the log posterior there, and its curvature."""
    totals = counts.sum(axis=1, keepdims=True)

    def evaluate(theta: np.ndarray) -> tuple[float, np.ndarray]:
        logits = offsets + X @ theta @ class_root.T
        logits -= logits.max(axis=1, keepdims=True)
        powers = np.exp(logits)
        sums = powers.sum(axis=1, keepdims=True)
        return float(np.vdot(counts, logits - np.log(sums)) - np.vdot(theta, theta) / 2), powers / sums

    theta = np.zeros((X.shape[1], class_root.shape[1]))
    height, shares = evaluate(theta)
    for _ in range(NEWTON_STEPS):
        curvature = _Curvature(X, class_root, shares, totals)
        gradient = X.T @ ((counts - curvature.expected) @ class_root) - theta
        step = curvature.solve(gradient)
        if np.vdot(gradient, step) < TOLERANCE:
            break
        for _ in range(HALVINGS):
            reached, shares = evaluate(theta + step)
            if reached >= height:
                break
            step = step / 2
        theta, height = theta + step, reached
    return theta, height, curvature
