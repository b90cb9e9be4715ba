"""Scores from counts, so that they can be summed over units and recomputed cheaply."""

import numpy as np
import pandas as pd

METRIC_NAMES = {"accuracy": "accuracy", "macro_f1": "macro-F1"}


def tally(truth: np.ndarray, guess: np.ndarray, units: np.ndarray | None = None) -> np.ndarray:
    """Count hits, guesses and true rows, by unit and by class in ``truth``: an array of (units, 3, classes)."""
    true_codes, classes = pd.factorize(truth, sort=True)
    guess_codes = pd.Index(classes).get_indexer(guess)
    unit_codes = np.zeros(len(truth), dtype=int) if units is None else pd.factorize(units, sort=True)[0]
    shape = (unit_codes.max() + 1, len(classes))

    def count(codes: np.ndarray, counted: np.ndarray) -> np.ndarray:
        cells = unit_codes[counted] * len(classes) + codes[counted]
        return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)

    parts = [(true_codes, true_codes == guess_codes), (guess_codes, guess_codes >= 0), (true_codes, true_codes >= 0)]
    return np.stack([count(*part) for part in parts], axis=1)


def from_tally(metric: str, counts: np.ndarray) -> np.ndarray:
    """Score counts of shape (..., 3, classes). A class has F1 = 2·hits / (guesses + true rows)."""
    hits, guesses, actual = np.moveaxis(counts, -2, 0)
    if metric == "accuracy":
        return hits.sum(axis=-1) / actual.sum(axis=-1)
    return (2 * hits / (guesses + actual)).mean(axis=-1)


def score(metric: str, truth: np.ndarray, guess: np.ndarray) -> float:
    if metric == "accuracy":
        return float(np.mean(truth == guess))
    return float(from_tally(metric, tally(truth, guess)[0]))
