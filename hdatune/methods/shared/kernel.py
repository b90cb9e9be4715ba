"""What the kernel methods share: a Gaussian kernel on a sample of each domain, and prediction by a kernel expansion."""

from abc import ABC
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances

from hdatune.methods.base import ScoringClassifier, draw_seed, warn_of_subsample
from hdatune.methods.constraints import COUNT, NON_NEGATIVE, POSITIVE, Constraint
from hdatune.methods.domain import UNLABELLED, Domain
from hdatune.methods.matrices import Matrix, expand


@dataclass(frozen=True)
class Gram:
    """The kernel ``matrix`` of some ``rows`` of a domain. The labelled ones come first."""

    domain: Domain
    rows: np.ndarray
    gamma: float
    matrix: np.ndarray

    def signs(self, name: Any) -> np.ndarray:
        """For each labelled row, 1 if its class is ``name`` and −1 otherwise."""
        by_code = np.array([1.0 if each == name else -1.0 for each in self.domain.classes.tolist()])
        codes = self.domain.codes[self.rows]
        return by_code[codes[codes != UNLABELLED]]


def _sample(domain: Domain, with_unlabelled: bool, limit: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Return at most ``limit`` rows, but one of every class, and their squared distances.

    The largest classes are cut first. Labelled and unlabelled rows can each claim half of the room.
    """
    order = np.random.default_rng(seed).permutation(len(domain.codes))
    codes = domain.codes[order]
    turns = np.empty(len(order), dtype=int)
    for code in np.unique(codes):
        turns[codes == code] = np.arange((codes == code).sum())
    queue = order[turns.argsort(kind="stable")]
    is_labelled = domain.codes[queue] != UNLABELLED
    unlabelled = queue[~is_labelled & with_unlabelled]
    labelled = queue[is_labelled][: max(limit - len(unlabelled), limit // 2, len(domain.classes))]
    rows = np.r_[np.sort(labelled), np.sort(unlabelled[: max(limit - len(labelled), 0)])]
    return rows, euclidean_distances(domain.X[rows], squared=True)


class KernelClassifier(ScoringClassifier, ABC):
    """The classes score Σⱼ exp(−``gamma_`` ‖x − ``centres_``ⱼ‖²) ``dual_coef_``ⱼ + ``intercept_``; the largest wins."""

    constraints: ClassVar[dict[str, Constraint]] = {
        "C": POSITIVE,
        "lambda_": NON_NEGATIVE,
        "bandwidth": POSITIVE,
        "max_rows": COUNT,
    }
    bandwidth: float
    max_rows: int
    random_state: Any

    def _gram(self, domain: Domain, role: str, with_unlabelled: bool = False) -> Gram:
        # A search has few sources, but too many folds of the target to keep a square matrix for each.
        arguments = (with_unlabelled, self.max_rows, draw_seed(self.random_state))
        rows, distances = domain.shared(_sample, *arguments) if role == "source" else _sample(domain, *arguments)
        if len(rows) < len(domain.codes if with_unlabelled else domain.labelled):
            warn_of_subsample(
                f"{type(self).__name__} samples the {role}'s rows, as its cost grows with their square or faster. "
                f"Raise max_rows from {self.max_rows} to use more."
            )
        gamma = 1 / (self.bandwidth * (distances.mean() or 1.0))
        return Gram(domain, rows, gamma, np.exp(-gamma * distances))

    def _store_expansion(self, target: Gram, weights: np.ndarray, intercepts: np.ndarray) -> None:
        """Store the expansion, given a weight for each of the target's rows and each class."""
        # Never empty, so that a model in which only the source has support vectors can still predict.
        used = weights.any(axis=1) if weights.any() else np.arange(1)
        self.centres_, self.gamma_ = target.domain.X[target.rows[used]], target.gamma
        self.dual_coef_, self.intercept_ = weights[used], intercepts

    def _scores(self, X: Matrix) -> np.ndarray:
        return expand(X, self.centres_, self.gamma_, self.dual_coef_) + self.intercept_
