"""The predictions on which a model is judged."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from hdatune.evaluation.finalists import Finalists
from hdatune.tasks.task import Task


class Predictions(NamedTuple):
    """The held-out rows of all splits, each predicted by its split's winner, or else validation's."""

    basis: str
    rows: np.ndarray
    truth: np.ndarray
    guess: np.ndarray

    @classmethod
    def of(cls, task: Task, finalists: list[Finalists]) -> "Predictions":
        splits = ((split.held_out, outcome) for split, outcome in zip(task.splits, finalists, strict=True))
        basis, parts = task.basis, [(part.rows, part.labels, each.chosen.guess) for part, each in splits if part]
        if not parts:
            pairs = zip(task.splits[-1].problem.folds, finalists[-1].folds, strict=True)
            parts = [(fold.validation, scored.truth, scored.guess) for fold, scored in pairs]
            basis = "validation" if parts else "none"
        nothing = (np.empty(0, dtype=int), *np.empty((2, 0), dtype=object))
        return cls(basis, *map(np.concatenate, zip(nothing, *parts, strict=True)))

    def confusion(self) -> list[tuple[str, str, int]]:
        """Return each label and prediction that occur together, with their number of rows."""
        return sorted((*pair, count) for pair, count in Counter(zip(self.truth, self.guess, strict=True)).items())
