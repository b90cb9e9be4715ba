"""Rows that are no events: hourly statistics, the states that open a period, and what a restart writes."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from casas.arrays import holds_for
from casas.cleaning.timezones import from_instants, instants
from casas.cleaning.values import NUMBER
from casas.errors import Faults, LogError

HOUR, MINUTE, SECOND = 3600 * 10**6, 60 * 10**6, 10**6
# A sensor that is back within this time has not been away.
RESTART = np.timedelta64(10, "m")
FEWEST_STATISTICS = FEWEST_OPENING = 3


class BySensor(NamedTuple):
    """The ``order`` that groups rows by sensor, and in that order their ``times`` in µs and each group's first."""

    order: np.ndarray
    times: np.ndarray
    is_first: np.ndarray

    @classmethod
    def of(cls, rows: pd.DataFrame) -> "BySensor":
        sensors = rows["sensor"].cat.codes.to_numpy()
        order = np.argsort(sensors, kind="stable")
        return cls(order, instants(rows["timestamp"]).view(np.int64)[order], np.diff(sensors[order], prepend=-1) != 0)

    def bounds(self) -> Iterator[tuple[int, int]]:
        """Yield the places at which each sensor's rows start and stop."""
        return pairwise([*np.flatnonzero(self.is_first).tolist(), len(self.order)])

    def mask(self, places: np.ndarray) -> np.ndarray:
        """Mark, in the order of the rows, those that are at some places of this order."""
        marked = np.zeros(len(self.order), dtype=bool)
        marked[self.order[places]] = True
        return marked


def find_statistics(rows: pd.DataFrame, faults: Faults) -> np.ndarray:
    """Before the days that the recorder keeps, a download has a numeric sensor's mean for each hour.

    They are its first rows, and lie exactly on the hour. Those of a sensor that only ever reports on the hour are
    statistics if they end before the rest of the log begins.
    """
    grouped = BySensor.of(rows)
    times, is_whole = grouped.times, grouped.times % HOUR == 0
    is_number = holds_for(rows["value"], NUMBER.fullmatch)[grouped.order]
    changes = times[~(is_whole & is_number) & ~grouped.is_first]
    begins = changes.min() if len(changes) else times.max()
    found: list[np.ndarray] = []
    for start, stop in grouped.bounds():
        end = stop if is_whole[start:stop].all() else start + is_whole[start:stop].argmin()
        if end - start < FEWEST_STATISTICS or np.median(np.diff(times[start:end])) != HOUR:
            continue
        if is_number[start:end].mean() > 0.5 and (end < stop or times[end - 1] <= begins + HOUR):
            found.append(np.arange(start, end))
    is_statistic = grouped.mask(np.concatenate([np.empty(0, dtype=int), *found]))
    faults.add("rows of hourly statistics from before the recorder's days, skipped", rows["line"][is_statistic])
    return is_statistic


def split_states(
    rows: pd.DataFrame, numeric: np.ndarray, keeps_states: bool, has_lost_opening: bool, faults: Faults
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the events, and the rows that only tell a state. What a brief outage wrote is in neither.

    ``numeric`` says of each sensor whether it measures: a reading that is repeated is a reading all the same.
    """
    grouped, is_known = BySensor.of(rows), rows["level"].notna().to_numpy()
    known = np.flatnonzero(is_known[grouped.order]).astype(np.int32)
    sensors, values = (rows[name].cat.codes.to_numpy()[grouped.order[known]] for name in ("sensor", "value"))
    repeats, follows_outage = (sensors[1:] == sensors[:-1]) & (values[1:] == values[:-1]), np.diff(known) > 1

    lost, back = known[:-1][repeats & follows_outage] + 1, known[1:][repeats & follows_outage]
    is_brief = grouped.times[back] - grouped.times[lost] <= RESTART / np.timedelta64(1, "us")
    steps = np.zeros(len(rows) + 1, dtype=np.int8)
    steps[lost[is_brief]] += 1
    steps[back[is_brief] + 1] -= 1
    is_restart = grouped.mask(steps.cumsum(dtype=np.int8)[:-1] > 0)
    faults.add("rows of a restart, after which the state was the same, skipped", rows["line"][is_restart])

    is_state = grouped.mask(known[1:][repeats & (follows_outage | (keeps_states & ~numeric[sensors[1:]]))])
    if "is_restated" in rows:
        is_state |= rows.pop("is_restated").to_numpy(dtype=bool)
    opening, start = _opening(grouped) if keeps_states else (np.empty(0, dtype=int), 0)
    is_state[grouped.order[opening]] = True
    is_event = ~is_state & ~is_restart
    if is_event.all() or not is_event.any():
        return rows, rows.iloc[:0]
    states, events = rows[is_state & ~is_restart], rows[is_event]
    if len(opening):
        # The days that had only statistics are gone, and so the period opens later.
        first = instants(events["timestamp"].iloc[:1])[0] if has_lost_opening else np.datetime64(start, "us")
        times = from_instants(np.maximum(instants(states["timestamp"]), first), rows["timestamp"].dt.tz)
        states = states.assign(timestamp=times)
    return events.reset_index(drop=True), states.reset_index(drop=True)


def _opening(grouped: BySensor) -> tuple[np.ndarray, int]:
    """Return the places of the rows that open the period, and its start.

    A history gives each entity the state that it already had, stamped with the start, or with the time of that state.
    The start is a time that several first rows share, or a whole minute among times that have fractions of a second.
    No sensor changes before it.
    """
    firsts, later = np.flatnonzero(grouped.is_first), grouped.times[~grouped.is_first]
    moments, counts = np.unique(grouped.times[firsts], return_counts=True)
    if len(later):
        is_round = (moments % MINUTE == 0) & ((later % SECOND != 0).mean() > 0.5)
        if (possible := ((counts > 1) | is_round) & (moments <= later.min())).any():
            start = int(moments[(counts * possible).argmax()])
            return firsts[grouped.times[firsts] <= start], start
    elif counts.max() >= max(FEWEST_OPENING, len(firsts) / 2):
        raise LogError(
            "Nothing changes in this history: it has only each entity's opening state. Give a longer period."
        )
    return firsts[:0], 0
