"""A finer score, for candidates that validation scores alike."""

from collections.abc import Iterable
from statistics import NormalDist

import numpy as np

# It stands for certainty, so that margins without any spread have a finite score.
LARGEST_RATIO = 7.0


def margins(scores: np.ndarray, classes: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Return how far each row's true class leads the best other. A class that the model lacks has the lowest score."""
    is_true, lowest = truth[:, None] == classes, scores.min(axis=1, keepdims=True)
    return np.where(is_true, scores, lowest).max(axis=1) - np.where(is_true, lowest, scores).max(axis=1)


def smoothed_accuracy(margins_by_fold: Iterable[np.ndarray]) -> float:
    """Return Φ(mean / deviation) of the margins: the share that would be positive if they were normally distributed.

    It has no unit, so it compares methods whose scores do, and it still tells models apart that made no error.
    """
    pooled = np.concatenate([*margins_by_fold])
    mean, deviation = float(pooled.mean()), float(pooled.std())
    ratio = mean / max(deviation, abs(mean) / LARGEST_RATIO) if mean else 0.0
    return round(NormalDist().cdf(ratio), 12)
