"""Fitting a model's temperature, so that its confidence foretells how often it is right."""

import numpy as np
from scipy.optimize import minimize_scalar

from hdatune.models.predictor import top_share

LOG_DEVIATION = 0.25


def fit_temperature(scores: list[np.ndarray], correct: np.ndarray, are_logits: bool = False) -> float:
    """Find the T for which max softmax(scores / T) best foretells, by log loss, whether a validation row was right.

    The outcomes are drawn slightly towards ½, by Laplace's rule, so that faultless folds do not give T = 0.
    If the scores ``are_logits``, log T has a normal prior about 0, so that it takes many rows to move it far.
    """
    spread = float(np.mean([fold.std(axis=1).mean() for fold in scores]))
    if spread == 0:
        return 1.0
    outcome = (correct * len(correct) + 1) / (len(correct) + 2)

    def loss(log_ratio: float) -> float:
        confidence = np.concatenate([top_share(fold, spread * np.exp(log_ratio)) for fold in scores])
        confidence = confidence.clip(max=1 - 1e-12)
        penalty = are_logits * ((np.log(spread) + log_ratio) / LOG_DEVIATION) ** 2 / 2
        return float(penalty - outcome @ np.log(confidence) - (1 - outcome) @ np.log1p(-confidence))

    return spread * float(np.exp(minimize_scalar(loss, bounds=(-7, 5), method="bounded").x))
