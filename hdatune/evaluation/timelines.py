"""A home's days as spans of labelled and of predicted activities, so that the report needs no data to draw them."""

from typing import Any

import numpy as np

from hdatune.evaluation.predictions import Predictions
from hdatune.methods.domain import UNLABELLED
from hdatune.tasks.task import Task

MOST_LABELLED_DAYS = 60


def timelines(task: Task, judged: Predictions, other_rows: np.ndarray, other_guess: np.ndarray) -> list[dict[str, Any]]:
    """A labelled minute has a prediction only from a model that was not shown its label. Other rows are unlabelled."""
    problem = task.splits[-1].problem
    minutes, labels, days = problem.features, problem.labels, problem.features.slices.days
    truth, guess = np.full((2, len(minutes)), "", dtype=object)
    shown = np.flatnonzero(labels.codes != UNLABELLED)
    truth[shown], guess[other_rows] = labels.names(shown), other_guess
    truth[judged.rows], guess[judged.rows] = judged.truth, judged.guess
    judged_days = np.unique(days[judged.rows])[-MOST_LABELLED_DAYS:]
    others = np.setdiff1d(days[shown], judged_days)[::-1][: MOST_LABELLED_DAYS - len(judged_days)]
    described = []
    for day in np.unique(np.concatenate([judged_days, others, days[other_rows]])):
        rows = np.flatnonzero(days == day)
        clock = (60 * minutes.slices.hours[rows]).round().astype(int)
        described.append(
            {"day": str(day), "labelled": _spans(clock, truth[rows]), "predicted": _spans(clock, guess[rows])}
        )
    return described


def _spans(clock: np.ndarray, names: np.ndarray) -> dict[str, list[list[int]]]:
    """Return, for each activity, the minute of the day at which each of its spans starts, and its length."""
    firsts = np.flatnonzero(np.append(True, (names[1:] != names[:-1]) | (np.diff(clock) != 1)))
    spans: dict[str, list[list[int]]] = {}
    for first, length in zip(firsts, np.diff(firsts, append=len(names)).tolist(), strict=True):
        if names[first]:
            spans.setdefault(names[first], []).append([int(clock[first]), length])
    return spans
