"""Scores from counts, so that they can be summed over units and recomputed cheaply."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

METRIC_NAMES = {"accuracy": "accuracy", "macro_f1": "macro-F1"}
LEAST_OVERLAP = 0.1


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


def class_scores(truth: np.ndarray, guess: np.ndarray, classes: np.ndarray) -> list[dict[str, Any]]:
    """Return the precision, recall, F1 and true rows of each of a model's ``classes``, and of any other true one."""
    actual, guessed, hits = Counter(truth), Counter(guess), Counter(truth[truth == guess])

    def scores(name: str) -> dict[str, float | None]:
        totals = {"precision": guessed[name], "recall": actual[name], "f1": (guessed[name] + actual[name]) / 2}
        return {key: round(hits[name] / total, 12) if total and actual[name] else None for key, total in totals.items()}

    return [{"label": name, **scores(name), "rows": actual[name]} for name in sorted({*classes, *actual})]


def episode_f1(truth: np.ndarray, guess: np.ndarray, steps: np.ndarray) -> dict[str, float]:
    """Return each true class's segmental F1 (Lea et al. 2017), for rows at the whole, ascending times ``steps``.

    An episode is a run of one class. A predicted one points to the true one of its class with which it has the
    greatest intersection over union, if that is at least 0.1. With h true episodes pointed to, of n true and m
    predicted ones, F1 = 2h / (n + m). So an episode that is told in three pieces is one hit and two false alarms.
    """
    begins = [np.append(True, (names[1:] != names[:-1]) | (np.diff(steps) > 1)) for names in (truth, guess)]
    episodes = np.cumsum(begins, axis=1) - 1
    (true, told), shared = np.unique(episodes[:, truth == guess], axis=1, return_counts=True)
    overlap = shared / (np.bincount(episodes[0])[true] + np.bincount(episodes[1])[told] - shared)
    pairs = pd.Series(true, told).iloc[np.argsort(-overlap, kind="stable")[: (overlap >= LEAST_OVERLAP).sum()]]
    hits = Counter(truth[begins[0]][pairs[~pairs.index.duplicated()].unique()])
    actual, guessed = Counter(truth[begins[0]]), Counter(guess[begins[1]])
    return {name: 2 * hits[name] / (count + guessed[name]) for name, count in actual.items()}
