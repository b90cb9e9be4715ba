"""A fitted model: features in, a label and a confidence out."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import softmax

from hdatune.methods.domain import Matrix
from hdatune.models.heads import Head
from hdatune.models.scaling import Scaler
from hdatune.tasks.homes.minutes import FeatureSet
from hdatune.tasks.task import Rows, chunks


@dataclass(frozen=True)
class Predictor:
    """``offsets`` are added to the head's scores. ``view`` says which features of a home it reads, if it is for one.

    ``remarks`` are the method's own on this fit, and are not saved.
    """

    scaler: Scaler
    head: Head
    offsets: np.ndarray
    classes: np.ndarray
    temperature: float = 1.0
    view: FeatureSet | None = None
    remarks: tuple[str, ...] = ()

    def scaled_scores(self, X: Matrix) -> np.ndarray:
        return self.head.scores(X) + self.offsets

    def scores(self, rows: Any, which: np.ndarray) -> np.ndarray:
        views = () if self.view is None else (self.view,)
        pieces = (self.scaler.transform(rows.features(chunk, *views)) for chunk in chunks(which))
        return np.concatenate([self.scaled_scores(piece) for piece in pieces])

    def predict(self, rows: Rows, which: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return decide_by_parts(self, rows, chunks(which))


def decide_by_parts(model: Any, rows: Rows, parts: Iterable[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Only one part's scores are in memory at a time."""
    decided = [decide(model.scores(rows, part), model.classes, model.temperature) for part in parts]
    labels, confidence = map(np.concatenate, zip(*decided, strict=True))
    return labels, confidence


def decide(scores: np.ndarray, classes: np.ndarray, temperature: float) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's label and confidence."""
    return classes[scores.argmax(axis=1)], top_share(scores, temperature).round(4)


def top_share(scores: np.ndarray, temperature: float) -> np.ndarray:
    return softmax(scores / temperature, axis=1).max(axis=1)


def fit_temperature(scores: list[np.ndarray], correct: np.ndarray) -> float:
    """Find the T for which max softmax(scores / T) best foretells, by log loss, whether a validation row was right.

    The outcomes are drawn slightly towards ½, by Laplace's rule, so that faultless folds do not give T = 0.
    """
    spread = float(np.mean([fold.std(axis=1).mean() for fold in scores]))
    if spread == 0:
        return 1.0
    outcome = (correct * len(correct) + 1) / (len(correct) + 2)

    def loss(log_ratio: float) -> float:
        confidence = np.concatenate([top_share(fold, spread * np.exp(log_ratio)) for fold in scores])
        confidence = confidence.clip(max=1 - 1e-12)
        return -float(outcome @ np.log(confidence) + (1 - outcome) @ np.log1p(-confidence))

    return spread * float(np.exp(minimize_scalar(loss, bounds=(-7, 5), method="bounded").x))
