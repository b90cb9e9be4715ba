"""Scores from counts, so that they can be summed over units and recomputed cheaply."""

from collections import Counter
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

METRIC_NAMES = {
    "accuracy": "accuracy",
    "macro_f1": "macro-F1",
    "balanced_accuracy": "balanced accuracy",
    "roc_auc": "ROC AUC",
}
LEAST_OVERLAP = 0.1
CHANCE_AUC = 0.5


class Probabilities(NamedTuple):
    """The ``values`` have a row for each predicted row, and a column for each of the ``classes``."""

    values: np.ndarray
    classes: np.ndarray

    def ranking(self, name: Any) -> np.ndarray:
        """Return what orders the rows by their chance of a class. One that the model lacks has no chance.

        Of two classes, the second's probability ranks both, as in scikit-learn: next to 1, floats are coarser.
        """
        is_named = self.classes == name
        if len(self.classes) == 2 and is_named[0]:
            return -self.values[:, 1]
        return self.values[:, is_named].sum(axis=1)


# What a metric reads of a model: probabilities if it `needs_probabilities`, and otherwise the predicted labels.
Guess: TypeAlias = np.ndarray | Probabilities


def needs_probabilities(metric: str) -> bool:
    return metric == "roc_auc"


def is_defined(metric: str, truth: np.ndarray) -> bool:
    """ROC AUC is about pairs of rows of different classes."""
    return metric != "roc_auc" or bool((truth != truth[0]).any())


def tally(truth: np.ndarray, guess: Guess, units: np.ndarray | None = None) -> np.ndarray:
    """Count hits, guesses and true rows, by unit and by class in ``truth``: an array of (units, 3, classes).

    Probabilities are counted by `_tally_placements`.
    """
    true_codes, classes = pd.factorize(truth, sort=True)
    unit_codes = np.zeros(len(truth), dtype=int) if units is None else pd.factorize(units, sort=True)[0]
    if isinstance(guess, Probabilities):
        by_class = [_tally_placements(truth == name, guess.ranking(name), unit_codes) for name in classes]
        return np.stack(by_class, axis=-1)
    guess_codes = pd.Index(classes).get_indexer(guess)
    shape = (unit_codes.max() + 1, len(classes))

    def count(codes: np.ndarray, counted: np.ndarray) -> np.ndarray:
        cells = unit_codes[counted] * len(classes) + codes[counted]
        return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)

    parts = [(true_codes, true_codes == guess_codes), (guess_codes, guess_codes >= 0), (true_codes, true_codes >= 0)]
    return np.stack([count(*part) for part in parts], axis=1)


def _tally_placements(is_member: np.ndarray, ranking: np.ndarray, units: np.ndarray) -> np.ndarray:
    """For each unit, sum the credits of a class's members and of the other rows, and count both: (units, 4).

    A row's placement V is the share of the other side that it is ranked rightly against, a tie counting half. On
    either side, the mean of V is the area A under the ROC curve. When rows are reweighted, A moves to first order by
    the sum of the two means' moves (DeLong et al. 1988), and so as the average of the two means of the credit 2V − A.
    """

    def share_below(values: np.ndarray, others: np.ndarray) -> np.ndarray:
        others = np.sort(others)
        return (others.searchsorted(values, "left") + others.searchsorted(values, "right")) / (2 * len(others))

    members, others = ranking[is_member], ranking[~is_member]
    placements = np.empty(len(ranking))
    placements[is_member], placements[~is_member] = share_below(members, others), 1 - share_below(others, members)
    credits = 2 * placements - placements[is_member].mean()
    columns = (credits * is_member, credits * ~is_member, is_member, ~is_member)
    return np.column_stack([np.bincount(units, column) for column in columns])


def from_tally(metric: str, counts: np.ndarray) -> np.ndarray:
    """Score what `tally` counted, summed over units. A class has F1 = 2·hits / (guesses + true rows)."""
    if metric == "roc_auc":
        return (counts[..., :2, :] / counts[..., 2:, :]).mean(axis=(-2, -1))
    hits, guesses, actual = np.moveaxis(counts, -2, 0)
    if metric == "accuracy":
        return hits.sum(axis=-1) / actual.sum(axis=-1)
    return (hits / actual if metric == "balanced_accuracy" else 2 * hits / (guesses + actual)).mean(axis=-1)


def score(metric: str, truth: np.ndarray, guess: Guess) -> float:
    """All but accuracy are means over the classes in ``truth``. Where ROC AUC is not defined, it is that of chance."""
    if metric == "accuracy":
        return float(np.mean(truth == guess))
    if not is_defined(metric, truth):
        return CHANCE_AUC
    value = float(from_tally(metric, tally(truth, guess)[0]))
    # Sums of credits are not exact, and must neither pass 1 nor break a tie.
    return abs(round(value, 12)) if metric == "roc_auc" else value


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
