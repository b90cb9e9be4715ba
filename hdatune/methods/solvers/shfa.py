"""SHFA's problem for one class against the rest. The symbols are those of the estimator's docstring."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag

from hdatune.methods.solvers.squared_hinge import SquaredHinge

MAX_WEIGHT_UPDATES = 100


class Solution(NamedTuple):
    """Candidate k is column k of ``labellings`` and of ``directions``, whose g stands for h = Rg.

    ``dual`` is α/ρ. It maximises Σa − ½ aᵀQa over a ≥ 0, which spares the constraint Σα = 1, and the ``value`` of
    that maximum is 1/(2ρ), where −ρ/2 is SHFA's objective.
    """

    labellings: np.ndarray
    directions: np.ndarray
    weights: np.ndarray
    dual: np.ndarray
    value: float


def _power(matrix: np.ndarray, exponent: float) -> np.ndarray:
    """Raise a positive semidefinite matrix to a power, on the eigenvalues that rounding has not swamped."""
    values, vectors = np.linalg.eigh(matrix)
    kept = values > values.max(initial=0) * len(values) * np.finfo(float).eps
    return vectors[:, kept] * values[kept] ** exponent @ vectors[:, kept].T


@dataclass
class Problem:
    """Rows run from the source's to the target's, and the last ``n_unlabelled`` have no label."""

    source: np.ndarray
    target: np.ndarray
    n_unlabelled: int
    C: float
    C_u: float
    lambda_: float
    p: float

    def __post_init__(self) -> None:
        blocks = (self.source, self.target)
        n = len(self.source) + len(self.target)
        self.n_source, self.n_labelled = len(self.source), n - self.n_unlabelled
        self.ridge = np.repeat([1 / self.C, 1 / self.C_u], [self.n_labelled, self.n_unlabelled])
        self.first_direction = np.concatenate([_power(block, -0.5).sum(axis=1) for block in blocks]) / n**0.5
        self.features = _power((1 + self.lambda_) * block_diag(*blocks) + 1, 0.5)

    def kernel_times(self, vectors: np.ndarray) -> np.ndarray:
        return np.concatenate([self.source @ vectors[: self.n_source], self.target @ vectors[self.n_source :]])

    def solve(self, signs: np.ndarray, positives: int, max_iter: int, tol: float) -> Solution:
        """Given the labelled rows' signs, add a candidate a round until the objective settles."""
        labelling = np.r_[signs, _top_as_positive(self._target_only_scores(signs[self.n_source :]), positives)]
        found = self.weigh(labelling[:, None], self.first_direction[:, None], np.ones(len(labelling)), tol)
        for _ in range(max_iter - 1):
            labelling = self.most_violated(found.dual, labelling)
            beta = found.dual * labelling
            direction = beta / np.sqrt(max(beta @ self.kernel_times(beta), np.finfo(float).eps * (beta @ beta)))
            before = found.value
            found = self.weigh(np.c_[found.labellings, labelling], np.c_[found.directions, direction], found.dual, tol)
            if abs(found.value - before) <= tol * before:
                break
        return found

    def _target_only_scores(self, signs: np.ndarray) -> np.ndarray:
        """Score the unlabelled rows by the same kind of SVM, trained on the labelled target rows alone."""
        known = len(signs)
        signed = self.target[:known, :known] * np.outer(signs, signs)
        dual, _ = SquaredHinge(signed.dot, 1.0, signs[:, None], self.ridge[:known]).solve(np.ones(known))
        return self.target[known:, :known] @ (dual * signs)

    def weigh(self, labellings: np.ndarray, directions: np.ndarray, dual: np.ndarray, tol: float) -> Solution:
        """Alternate between α and the candidates' weights, d_k ∝ (d_k² αᵀQ_kα)^(1/(p+1)), from equal weights."""
        projections = self.kernel_times(directions) * labellings * self.lambda_**0.5
        weights, before = np.ones(labellings.shape[1]), 0.0
        for _ in range(MAX_WEIGHT_UPDATES):
            weights = weights / np.linalg.norm(weights, self.p)
            dual, value = self._dual(labellings, projections, weights, dual)
            found = Solution(labellings, directions, weights, dual, value)
            if len(weights) == 1 or abs(value - before) <= tol * before:
                break
            betas = dual[:, None] * labellings
            source_beta, target_betas = betas[: self.n_source, 0], betas[self.n_source :]
            own = source_beta @ self.source @ source_beta + (target_betas * (self.target @ target_betas)).sum(axis=0)
            norms = own.clip(np.finfo(float).tiny) + (dual @ projections) ** 2 + betas.sum(axis=0) ** 2
            weights, before = (weights**2 * norms) ** (1 / (self.p + 1)), value
        return found

    def _dual(
        self, labellings: np.ndarray, projections: np.ndarray, weights: np.ndarray, start: np.ndarray
    ) -> tuple[np.ndarray, float]:
        """Q = Σ d_k Q_k + D is never formed: it is two diagonal blocks, a term of low rank, and D."""
        split, total = self.n_source, weights.sum()
        signs, weighted = labellings[:split, 0], labellings * weights**0.5
        target = weighted[split:] @ weighted[split:].T
        target *= self.target
        low_rank = np.c_[weighted, projections * weights**0.5]

        def times(a: np.ndarray) -> np.ndarray:
            return np.concatenate([total * signs * (self.source @ (signs * a[:split])), target @ a[split:]])

        # A Gaussian kernel has ones on its diagonal.
        return SquaredHinge(times, total, low_rank, self.ridge).solve(start)

    def most_violated(self, dual: np.ndarray, labelling: np.ndarray) -> np.ndarray:
        """Relabel the unlabelled rows, with as many positives as before, to maximise ‖Σ yᵢ αᵢ Fᵢ‖_∞.

        F is the root of (1 + λ) K + 11ᵀ. A coordinate is largest if the rows with the largest αᵢFᵢⱼ are the
        positive ones, and smallest if those with the smallest are, so sorting settles each.
        """
        known, count = self.n_labelled, int((labelling[self.n_labelled :] > 0).sum())
        terms = self.features[:, known:] * dual[known:]
        all_negative = self.features[:, :known] @ (dual * labelling)[:known] - terms.sum(axis=1)
        ordered = np.sort(terms, axis=1)
        extremes = [ordered[:, self.n_unlabelled - count :].sum(axis=1), ordered[:, :count].sum(axis=1)]
        side, coordinate = divmod(int(np.abs(all_negative + 2 * np.array(extremes)).argmax()), len(terms))
        return np.r_[labelling[:known], _top_as_positive(terms[coordinate] * (1, -1)[side], count)]

    def expansion(self, found: Solution) -> tuple[np.ndarray, float]:
        """Return the weights of the target's rows, Σ d_k (β_k + λ (β_kᵀK g_k) g_k) / ρ, and the intercept."""
        betas = found.dual[:, None] * found.labellings
        along = (betas * self.kernel_times(found.directions)).sum(axis=0)
        weights = (betas + self.lambda_ * along * found.directions) @ found.weights
        return weights[self.n_source :], float(betas.sum(axis=0) @ found.weights)


def _top_as_positive(scores: np.ndarray, count: int) -> np.ndarray:
    signs = np.full(len(scores), -1.0)
    signs[np.argsort(-scores, kind="stable")[:count]] = 1
    return signs
