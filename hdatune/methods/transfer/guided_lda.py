"""Linear discriminant analysis that borrows the arrangement of its classes from a source."""

from typing import ClassVar

import numpy as np
from scipy.optimize import minimize_scalar

from hdatune.methods.baselines.lda import ShrinkageLDA, class_means
from hdatune.methods.constraints import SHARE, Constraint
from hdatune.methods.domain import Domain
from hdatune.methods.shared.similarity import same_class

MOST_AGREEMENT = 0.999


class GuidedLDA(ShrinkageLDA):
    """Linear discriminant analysis (`ShrinkageLDA`) that borrows the arrangement of its class means from the source.

    One to three rows give a poor mean. But classes that lie close in the source's features often lie close in the
    target's too, and can pool their rows. Let G be the Gram matrix of the source's centred class means, with a mean
    diagonal of 1. Each feature's column of the target's centred sample means M is taken to be Gaussian with covariance

        τ (ρ G + (1 − ρ) I),

    whose second term holds both sampling noise and whatever the source does not explain. τ and ρ maximise the
    likelihood. If σ² is the pooled variance, a class of n rows has the noise σ²/n, at most τ (1 − ρ). With N the
    diagonal matrix of those, the means become M − ``trust`` · N (τρG + τ(1 − ρ)I)⁻¹ M.

    A source that does not resemble the target gets ρ near 0, and changes little. Where no class has two rows, half
    the second term counts as noise. Classes are matched by name, and those that the source lacks keep their means.

    Parameters
    ----------
    trust : float, default=1.0
        The share of the correction to the class means that is made, above 0 and at most 1. A smaller value stays closer
        to the target's own means.
    shrinkage : float, optional
        The share s by which the covariance is drawn towards a multiple of the identity, above 0 and at most 1. Few
        labelled rows need more of it. By default it is estimated from the data by Ledoit and Wolf's formula.
    max_rank : int, default=100
        Data with more than 2,000 features, and at least five times this many rows, is first cut to this many dimensions
        by a truncated singular value decomposition of all its rows.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels of the labelled target rows, sorted.
    agreement_ : float
        The estimate ρ of how well the source's pattern of classes fits the target's, from 0 to 1. It is 0 without a
        source that has three of the target's classes.
    coef_ : ndarray of shape (n_classes, n_features)
        The weight of each target feature in each class's score. The class with the largest score is predicted.
    intercept_ : ndarray of shape (n_classes,)
        The constant that is added to each class's score.

    Examples
    --------
    >>> source = Domain([[0], [1], [2], [3]], ["a", "b", "c", "d"])
    >>> model = GuidedLDA().fit([[0, 0.1], [1, 0.8], [2, 2.2], [3, 3]], ["a", "b", "c", "d"], source=source)
    >>> model.agreement_ > 0.9
    True
    """

    constraints: ClassVar[dict[str, Constraint]] = {**ShrinkageLDA.constraints, "trust": SHARE}

    def __init__(self, *, trust: float = 1.0, shrinkage: float | None = None, max_rank: int = 100) -> None:
        super().__init__(shrinkage=shrinkage, max_rank=max_rank)
        self.trust = trust

    def _shrink_means(self, means: np.ndarray, variance: float, target: Domain, source: Domain | None) -> np.ndarray:
        self.agreement_ = 0.0
        if source is None:
            return means
        theirs, ours = np.nonzero(same_class(source, target))
        if len(ours) < 3:
            return means
        # Centring costs one direction, so the model lives in the other L − 1.
        contrasts = np.linalg.svd(np.ones((1, len(ours))))[2][1:].T
        pattern = contrasts.T @ source.shared(class_means)[theirs]
        values, vectors = np.linalg.eigh(pattern @ pattern.T)
        directions = contrasts @ vectors
        observed = directions.T @ means[ours]
        energy = (observed**2).mean(axis=1)
        if values.max() <= 0 or not energy.any():
            return means

        def shape(agreement: float) -> np.ndarray:
            return agreement * values.clip(0) / values.mean() + 1 - agreement

        def deviance(agreement: float) -> float:
            return float(np.log(shape(agreement)).mean() + np.log((energy / shape(agreement)).mean()))

        self.agreement_ = float(minimize_scalar(deviance, bounds=(0, MOST_AGREEMENT), method="bounded").x)
        size, counts = (energy / shape(self.agreement_)).mean(), np.bincount(target.codes[target.labelled])
        spare = counts.sum() - len(counts)
        unexplained = size * (1 - self.agreement_)
        noise = (variance * counts.sum() / spare if spare else unexplained / 2) / counts[ours]
        noise = noise.clip(max=unexplained)
        improved = means.copy()
        improved[ours] -= self.trust * noise[:, None] * (directions / (size * shape(self.agreement_)) @ observed)
        return improved
