"""Folds for minutes. Neighbours have nearly the same features, so these follow time and are never random."""

import numpy as np

from hdatune.tasks.task import Fold

BLOCK_MINUTES = 120
MARGIN_MINUTES = 10


def time_folds(rows: np.ndarray, days: np.ndarray, count: int) -> list[Fold]:
    """Split ``rows`` (ascending minutes) into ``count`` folds. ``days`` gives every minute's day.

    With enough days, each fold validates on a run of whole days. Otherwise blocks of two hours are dealt out in
    turn, so that each fold has some of every time of day, and training keeps ten minutes from what is scored.
    """
    distinct = np.unique(days[rows])
    if len(distinct) >= count:
        scored = [np.isin(days[rows], run) for run in np.array_split(distinct, count)]
        return [Fold(rows[~part], rows[part]) for part in scored]
    # A second day starts one turn on, so that no hour is held out on both.
    turns = (blocks(rows) + distinct.searchsorted(days[rows])) % count
    parts = [rows[turns == turn] for turn in range(count)]
    return [Fold(clear_of(rows, part), part) for part in parts if len(part)]


def blocks(rows: np.ndarray) -> np.ndarray:
    return np.arange(len(rows)) // BLOCK_MINUTES


def clear_of(rows: np.ndarray, scored: np.ndarray) -> np.ndarray:
    """Keep the rows that are more than the margin away from every ``scored`` row."""
    return rows[scored.searchsorted(rows - MARGIN_MINUTES) == scored.searchsorted(rows + MARGIN_MINUTES, side="right")]
