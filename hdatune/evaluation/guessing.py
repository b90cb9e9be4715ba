"""Whether a model does better than one that reads no column."""

from typing import Any

import numpy as np
import pandas as pd

from hdatune.evaluation.verdict import trials
from hdatune.metrics import CHANCE_AUC, needs_probabilities, score

ONE_SIDED_QUANTILE = 1.645


def against_guessing(metric: str, own_score: float, truth: np.ndarray, guess: np.ndarray) -> dict[str, Any] | None:
    """Return the ``score`` of guessing, and whether the model's own ``is_better``: None if that may be luck.

    For accuracy, the best guess is the commonest class. Guesses in the shares of the K classes have a macro-F1 of 1/K.
    Whatever ignores the rows has a balanced accuracy of 1/K with the variance (K − 1) / (K² n), and a ROC AUC of ½ with
    the variance 1 / 3n, where n is what the rows are worth as `trials`. A lead is luck unless it passes that test.
    """
    shares = pd.Series(truth).value_counts(normalize=True)
    if len(shares) < 2:
        return None
    worth, chance = trials(truth, np.arange(len(truth)), by_class=True), 1 / len(shares)
    if needs_probabilities(metric):
        guessed, lead, variance = CHANCE_AUC, own_score - CHANCE_AUC, 1 / 3
    else:
        guessed = round(float(shares.max() if metric == "accuracy" else chance), 12)
        lead, variance = score("balanced_accuracy", truth, guess) - chance, chance * (1 - chance)
    is_clear = lead > ONE_SIDED_QUANTILE * (variance / worth) ** 0.5
    return {"score": guessed, "is_better": own_score > guessed and (True if is_clear else None)}
