"""When one sensor is on and when it fires, by the rule of its `Meaning`. Times are in seconds here.

Each rule has a causal form, in which nothing depends on a later row: it ends a span only once it can know of the end.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from casas.cleaning.meanings import Meaning
from casas.cleaning.meanings.readings import LONE_INTERVALS, change_within
from casas.cleaning.restated import RESTART

RESTART_SECONDS = RESTART / np.timedelta64(1, "s")
LONGEST_RISE = 6 * 3600
SOAK_PAUSES = 3


class Track(NamedTuple):
    """``on[i]`` holds before ``changes[i]``, so it is one longer. ``firings`` begins with −∞ and ends with ∞."""

    changes: np.ndarray
    on: np.ndarray
    firings: np.ndarray

    @classmethod
    def of(cls, changes: np.ndarray, on: np.ndarray, firings: np.ndarray) -> "Track":
        return cls(changes, np.append(False, on), np.concatenate([[-np.inf], firings, [np.inf]]))


class Reports(NamedTuple):
    """A sensor's rows. ``positions`` are their ``times`` in slices of ``step`` seconds."""

    times: np.ndarray
    positions: np.ndarray
    step: int
    levels: np.ndarray
    is_event: np.ndarray


def plain_track(reports: Reports, numeric: bool) -> Track:
    """A reading is on above the middle of its range over the day before, and an unavailable sensor is off."""
    levels, known = reports.levels, ~np.isnan(reports.levels)
    if numeric and len(levels):
        day = pd.Series(levels, index=reports.times).rolling("1D")
        on = levels > ((day.min() + day.max()) / 2).to_numpy()
    else:
        on = levels > 0
    states = on[known]
    is_news = states != np.append(False, states[:-1])
    if not numeric:  # several sensors may share a name, so a repeated state is a firing too
        is_news |= np.append(True, known[:-1])[: len(known)][known]
    return Track.of(reports.positions, on, reports.positions[known][is_news & reports.is_event[known]])


def track_of(reports: Reports, meaning: Meaning, causal: bool) -> Track:
    known = ~np.isnan(reports.levels)
    if meaning.rule == "press":
        presses = reports.positions[known & reports.is_event]
        return Track.of(presses, np.zeros(len(presses), dtype=bool), presses)
    if meaning.has_states or meaning.rule == "range":
        track = plain_track(reports, not meaning.has_states)
        track = track._replace(changes=track.changes[known], on=track.on[np.append(True, known)])
    else:
        seconds, readings = reports.positions[known] * reports.step, reports.levels[known]
        starts, ends = SPANS[meaning.rule](seconds, readings, meaning, causal)
        edges = np.column_stack([starts, ends]).ravel() / reports.step
        # What was on as the period opened has not fired.
        is_opening = len(starts) and not reports.is_event[known][0] and starts[0] == seconds[0]
        edges = edges[np.isfinite(edges)]
        track = Track.of(edges, np.arange(len(edges)) % 2 == 0, edges[int(is_opening) :])
    return track if known.all() else _off_in_outages(track, reports, causal)


def _off_in_outages(track: Track, reports: Reports, causal: bool) -> Track:
    """A sensor keeps its state through a restart, and is off in a longer outage."""
    starts, ends = _spans(reports.positions, np.isnan(reports.levels))
    grace = RESTART_SECONDS / reports.step
    is_long = ends - starts > grace
    return off_between(track, np.column_stack([starts[is_long] + grace * causal, ends[is_long]]).ravel())


def off_between(track: Track, edges: np.ndarray) -> Track:
    """``edges`` are the starts and the ends of some periods, in turn."""
    changes = np.sort(np.append(track.changes, np.setdiff1d(edges[np.isfinite(edges)], track.changes)))
    on = track.on[track.changes.searchsorted(changes, side="right")] & (
        edges.searchsorted(changes, side="right") % 2 == 0
    )
    return Track(changes, np.append(False, on), track.firings)


def _spans(times: np.ndarray, on: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the starts and the ends of the runs of rows that are ``on``. One that has not ended ends at ∞."""
    edges = np.append(times, np.inf)[np.flatnonzero(np.diff(on, prepend=False, append=False))]
    return edges[::2], edges[1::2]


def _joined(starts: np.ndarray, ends: np.ndarray, pause: float | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    is_apart = starts[1:] - ends[:-1] > pause
    return starts[np.append(True, is_apart)[: len(starts)]], ends[np.append(is_apart, True)[: len(ends)]]


def _cycles(seconds: np.ndarray, readings: np.ndarray, meaning: Meaning, causal: bool) -> tuple[np.ndarray, np.ndarray]:
    """In hindsight a soak counts too: a longer pause that is a small part of the work before and after it."""
    starts, ends = _joined(*_spans(seconds, readings > meaning.threshold), meaning.seconds)
    if causal:
        return starts, ends + meaning.seconds
    work = np.minimum(ends, seconds[-1:]) - starts
    return _joined(starts, ends, np.minimum(SOAK_PAUSES * meaning.seconds, (work[:-1] + work[1:]) / 4))


def _growth(seconds: np.ndarray, readings: np.ndarray, meaning: Meaning, causal: bool) -> tuple[np.ndarray, np.ndarray]:
    """A report tells of the time before it. Live, the total is on until its next report is overdue."""
    steps, is_lone = np.diff(readings), np.diff(seconds) > LONE_INTERVALS * meaning.seconds
    grown = np.flatnonzero(steps > np.maximum(meaning.threshold, meaning.creep * is_lone)) + 1
    ends, slack = seconds[grown], meaning.seconds / 2
    if causal:
        return _joined(ends, ends + meaning.seconds + slack, 0)
    return _joined(np.maximum(ends - meaning.seconds, seconds[grown - 1]), ends, slack)


def _rises(seconds: np.ndarray, readings: np.ndarray, meaning: Meaning, causal: bool) -> tuple[np.ndarray, np.ndarray]:
    """A rise lasts until the reading has fallen from its peak by half the threshold. Both forms are causal."""
    is_sudden = change_within(seconds, readings, meaning.seconds) >= meaning.threshold
    spans = [(-np.inf, -np.inf)]
    for row in np.flatnonzero(is_sudden[1:] & (np.diff(readings) > 0)) + 1:
        if seconds[row] > spans[-1][1]:
            later = readings[row : seconds.searchsorted(seconds[row] + LONGEST_RISE)]
            has_fallen = later <= np.maximum.accumulate(later) - meaning.threshold / 2
            end = seconds[row + has_fallen.argmax()] if has_fallen.any() else seconds[row] + LONGEST_RISE
            spans.append((seconds[row], end))
    return tuple(np.array(spans)[1:].T)


SPANS = {"cycle": _cycles, "total": _growth, "rise": _rises}
