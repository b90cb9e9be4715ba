"""Putting events in time order, and finding stretches that were written twice."""

import numpy as np
import pandas as pd

from casas.cleaning.timezones import instants
from casas.errors import Faults

LONG_STEP = np.timedelta64(12, "h")
SHORTEST_COPY = 3


def oldest_first(rows: pd.DataFrame, faults: Faults) -> pd.DataFrame:
    """Turn a file round that runs backwards, because ties and the repeated hour are settled by the rows' order."""
    steps = np.diff(rows["timestamp"].to_numpy()).astype(np.int64)
    if (steps < 0).sum() <= 1 + 9 * (steps > 0).sum():
        return rows
    faults.add("rows written newest first, put in order", rows["line"])
    return rows.iloc[::-1]


def in_time_order(events: pd.DataFrame, faults: Faults) -> pd.DataFrame:
    if events["timestamp"].is_monotonic_increasing:
        return events
    is_copy = _copies(events)
    faults.add("rows that repeat an earlier stretch, skipped", events["line"][is_copy])
    events = events[~is_copy]
    steps, lines = np.diff(instants(events["timestamp"])), events["line"].to_numpy()[1:]
    new_sensor = np.diff(events["sensor"].cat.codes) != 0
    back = steps < np.timedelta64(0)
    if _is_grouped(new_sensor, back, events["sensor"].nunique()):
        back &= ~new_sensor
    faults.add("steps back in time, put in order", lines[back & (steps > -LONG_STEP)])
    faults.add(
        "steps back of 12 hours or more, put in order, though a date may be wrong", lines[back & (steps <= -LONG_STEP)]
    )
    return events.sort_values("timestamp", kind="stable")


def _is_grouped(new_sensor: np.ndarray, back: np.ndarray, n_sensors: int) -> bool:
    """Whether each sensor's rows stand together, be it once or in each of several joined downloads."""
    at_new_sensor = (new_sensor & back).sum()
    return new_sensor.sum() < n_sensors or (
        at_new_sensor > 1 and at_new_sensor >= max(new_sensor.sum() / 3, 0.9 * back.sum()) and new_sensor.mean() < 0.6
    )


def _copies(events: pd.DataFrame) -> np.ndarray:
    """Equal rows alone prove nothing, for a switch may go on twice in a second. A copy follows a step back in time."""
    times = instants(events["timestamp"])
    order = np.argsort(times, kind="stable")
    is_tie = np.diff(times[order]) == np.timedelta64(0)
    tied = order[np.append(is_tie, False) | np.append(False, is_tie)]
    stretch = np.append(0, np.cumsum(np.diff(times) < np.timedelta64(0)))[tied]
    key = [column for column in ("timestamp", "sensor", "value", "label") if column in events]
    first_stretch = (
        events[key].iloc[tied].assign(stretch=stretch).groupby(key, observed=True)["stretch"].transform("min")
    )
    repeats = np.sort(tied[stretch > first_stretch.to_numpy()])
    block = np.cumsum(np.diff(repeats, prepend=-2) > 1)
    is_copy = np.zeros(len(events), dtype=bool)
    is_copy[repeats[np.bincount(block)[block] >= SHORTEST_COPY]] = True
    return is_copy
