"""The rows on which the model is judged, and how it does on each class."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from hdatune.evaluation.finalists import Finalists
from hdatune.models.home.predictor import HomePredictor
from hdatune.tasks.task import Task


class Judged(NamedTuple):
    """The held-out rows of all splits, each predicted by its split's winner, or else validation's."""

    basis: str
    rows: np.ndarray
    truth: np.ndarray
    guess: np.ndarray

    @classmethod
    def of(cls, task: Task, finalists: list[Finalists]) -> "Judged":
        splits = ((split.held_out, outcome) for split, outcome in zip(task.splits, finalists, strict=True))
        basis, parts = task.basis, [(part.rows, part.labels, each.chosen.guess) for part, each in splits if part]
        if not parts:
            folds = zip(task.splits[-1].problem.folds, finalists[-1].outcomes, strict=True)
            parts = [(fold.validation, outcome.truth, outcome.guess) for fold, outcome in folds]
            basis = "validation" if parts else "none"
        nothing = (np.empty(0, dtype=int), *np.empty((2, 0), dtype=object))
        return cls(basis, *map(np.concatenate, zip(nothing, *parts, strict=True)))

    def confusion(self) -> list[tuple[str, str, int]]:
        """Return each label and prediction that occur together, with their number of rows."""
        return sorted((*pair, count) for pair, count in Counter(zip(self.truth, self.guess, strict=True)).items())


def winning_sources(final: Finalists) -> list[dict[str, Any]]:
    winner = final.winning_model
    return winner.sources if isinstance(winner, HomePredictor) else []


def class_results(task: Task, final: Finalists, judged: Judged) -> dict[str, Any]:
    actual, guessed = Counter(judged.truth), Counter(judged.guess)
    hits, shown = Counter(judged.truth[judged.truth == judged.guess]), set(task.splits[-1].problem.labels.classes)

    def scores(name: str) -> dict[str, float | None]:
        totals = {"precision": guessed[name], "recall": actual[name], "f1": (guessed[name] + actual[name]) / 2}
        return {key: round(hits[name] / total, 12) if total and actual[name] else None for key, total in totals.items()}

    names = sorted({*final.model.classes, *actual})
    return {
        "per_class": [{"label": name, **scores(name), "rows": actual[name]} for name in names],
        "per_class_basis": judged.basis,
        "borrowed": [name for name in sorted(final.model.classes) if name not in shown],
        "sources": winning_sources(final),
    }
