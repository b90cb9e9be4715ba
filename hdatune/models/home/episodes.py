"""From each minute's scores to whole episodes."""

import numpy as np

# Added to a minute's shares, so that no one minute can force a change of activity by itself.
EPISODE_FLOOR = 0.01


def with_neighbours(scores: np.ndarray, cost: float, look_ahead: bool) -> np.ndarray:
    """Score each activity of each minute by the best timeline through it, in which every change costs ``cost``.

    With s the scores, the best that the past offers is f_t = s_t + max(f_(t−1) − max f_(t−1), −cost), and b_t is the
    same from the future. The greatest of f_t + b_t − s_t lies on Viterbi's path. From the past alone it is f_t.
    """
    forward = _carried(scores, cost)
    return forward + _carried(scores[::-1], cost)[::-1] - scores if look_ahead else forward


def _carried(scores: np.ndarray, cost: float) -> np.ndarray:
    """The cost bounds how far a minute's influence reaches, so all are updated at once until none changes."""
    best, stale = scores.copy(), np.arange(1, len(scores))
    while len(stale):
        before = best[stale - 1]
        updated = scores[stale] + np.maximum(before - before.max(axis=1, keepdims=True), -cost)
        changed = stale[(updated != best[stale]).any(axis=1)]
        best[stale] = updated
        stale = changed[changed < len(scores) - 1] + 1
    return best


def bounds_of(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return where each run of equal values begins, and where the next does."""
    firsts = np.flatnonzero(np.append(True, values[1:] != values[:-1]))
    return firsts, np.append(firsts[1:], len(values))


def nearness_to_change(values: np.ndarray) -> np.ndarray:
    """Return 1 / (1 + minutes to the nearest change). The middle of a long night teaches little, and its ends much."""
    firsts, stops = bounds_of(values)
    lengths = stops - firsts
    place = np.arange(len(values)) - firsts.repeat(lengths)
    return 1 / (1.5 + np.minimum(place, lengths.repeat(lengths) - 1 - place))
