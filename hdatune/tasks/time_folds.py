"""Folds for events. Neighbouring windows overlap, so these follow time and are never random."""

import numpy as np

from hdatune.tasks.task import Fold

MOST_BLOCKS_PER_FOLD = 4
WINDOWS_PER_BLOCK = 3


def time_folds(rows: np.ndarray, days: np.ndarray, count: int, window: int) -> list[Fold]:
    """Split ``rows`` (ascending event numbers) into ``count`` folds. ``days`` gives every event's day.

    With enough days, each fold validates on a run of whole days. Otherwise the events are cut into blocks and dealt
    out in turn, so that each fold has some of every time of day. Training then keeps a window's distance from what
    is scored, which takes rows from both ends of a block: the fewer the events, the fewer the blocks.
    """
    distinct = np.unique(days[rows])
    if len(distinct) >= count:
        scored = [np.isin(days[rows], run) for run in np.array_split(distinct, count)]
        return [Fold(rows[~part], rows[part]) for part in scored]
    turns = np.clip(len(rows) // (count * WINDOWS_PER_BLOCK * window), 1, MOST_BLOCKS_PER_FOLD)
    blocks = np.array_split(rows, count * turns)
    parts = [np.concatenate(blocks[turn::count]) for turn in range(count)]
    return [Fold(clear_of(rows, part, window), part) for part in parts if len(part)]


def clear_of(rows: np.ndarray, scored: np.ndarray, window: int) -> np.ndarray:
    """Keep the rows whose window shares no event with that of a ``scored`` row."""
    return rows[scored.searchsorted(rows - window, side="right") == scored.searchsorted(rows + window)]
