"""Precision and recall for each class, and what the model took from its sources."""

from typing import Any

import numpy as np
import pandas as pd

from hdatune.models.finalists import Finalists
from hdatune.models.home.predictor import HomePredictor
from hdatune.tasks.task import Task


def class_results(task: Task, finalists: list[Finalists]) -> dict[str, Any]:
    """The rows are the held-out ones of all splits, each predicted by its split's winner, or else validation's."""
    model, shown = finalists[-1].model, set(task.splits[-1].problem.labels.classes)
    splits = zip(task.splits, finalists, strict=True)
    pairs = [(split.held_out.labels, outcome.chosen.guess) for split, outcome in splits if split.held_out is not None]
    basis = task.basis
    if not pairs:
        pairs = [(fold.truth, fold.guess) for fold in finalists[-1].outcomes]
        basis = "validation" if pairs else "none"
    truth, guess = (np.concatenate([np.empty(0, dtype=object), *(pair[side] for pair in pairs)]) for side in (0, 1))
    actual, guessed, hits = (pd.Series(each).value_counts().to_dict() for each in (truth, guess, truth[truth == guess]))

    def share(name: str, of: dict[str, int]) -> float | None:
        return round(hits.get(name, 0) / of[name], 12) if name in actual and name in of else None

    return {
        "per_class": [
            {
                "label": name,
                "precision": share(name, guessed),
                "recall": share(name, actual),
                "rows": actual.get(name, 0),
            }
            for name in sorted({*model.classes, *actual})
        ],
        "per_class_basis": basis,
        "borrowed": [name for name in sorted(model.classes) if name not in shown],
        "sources": winner.sources if isinstance(winner := finalists[-1].winning_model, HomePredictor) else [],
    }
