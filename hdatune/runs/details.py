"""The content of details.json: what the report needs beyond the result, so that it can be drawn without the data."""

from typing import Any

import numpy as np

from hdatune.evaluation.next_labels import Outlook
from hdatune.methods.domain import UNLABELLED
from hdatune.runs.classes import Judged
from hdatune.tasks.homes.minutes import Minutes
from hdatune.tasks.task import Task

MOST_LABELLED_DAYS = 60


def build_details(task: Task, judged: Judged, outlook: Outlook, matches: list[dict[str, Any]]) -> dict[str, Any]:
    days = _days(task, task.rows, judged, outlook) if isinstance(task.rows, Minutes) else []
    return {"confusion": judged.confusion(), "matches": matches, "days": days}


def _days(task: Task, minutes: Minutes, judged: Judged, outlook: Outlook) -> list[dict[str, Any]]:
    """A labelled minute has a prediction only from a model that was not shown its label."""
    labels, days = task.splits[-1].problem.labels, minutes.slices.days
    truth, guess = np.full((2, len(minutes)), "", dtype=object)
    shown = np.flatnonzero(labels.codes != UNLABELLED)
    truth[shown], guess[outlook.rows] = labels.names(shown), outlook.guess
    truth[judged.rows], guess[judged.rows] = judged.truth, judged.guess
    judged_days = np.unique(days[judged.rows])[-MOST_LABELLED_DAYS:]
    others = np.setdiff1d(days[shown], judged_days)[::-1][: MOST_LABELLED_DAYS - len(judged_days)]
    described = []
    for day in np.unique(np.concatenate([judged_days, others, days[outlook.rows]])):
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
