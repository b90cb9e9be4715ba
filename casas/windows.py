"""The field's standard features, from a window of events that slides one event at a time."""

import numpy as np
import pandas as pd
from scipy.special import entr

from casas.errors import LogError
from casas.home import Home
from casas.zones import instants, wall_clock

DAY_SECONDS = 86_400
RESTART_SECONDS = 2 * DAY_SECONDS
# Doors and lights may send ON and OFF too. A sensor of unknown kind is given the benefit of the doubt.
MOTION_KINDS = r"^$|motion|occupancy|presence|pir|binary sensor"


class EventWindows:
    """Windows of ``size`` events from a home's switches. Measurements and unavailable states are left out.

    ``events`` keeps the events that count; window i ends with its row i and uses nothing later. Windows start again
    after a gap of two days. A sensor whose room is unknown is a room of its own.
    """

    def __init__(self, home: Home, size: int = 30) -> None:
        if size < 1:
            raise ValueError(f"A window needs at least one event, not {size}.")
        switches = home.sensors[~home.sensors["numeric"]]
        rooms = {sensor: room or sensor for sensor, room in switches["room"].items()}
        counted = home.events["sensor"].isin(list(rooms)) & home.events["level"].notna()
        if not counted.any():
            raise LogError("This home has no switch with a known state. Add motion, door or other on/off sensors.")
        self.events = home.events[counted].reset_index(drop=True)
        self.size = size
        self._sensors, self._rooms = list(rooms), sorted(set(rooms.values()))
        self._room_of = np.array([self._rooms.index(room) for room in rooms.values()])
        self._codes = self.events["sensor"].astype("category").cat.set_categories(self._sensors).cat.codes.to_numpy()
        self._microseconds = instants(self.events["timestamp"]).astype(np.int64)
        self._rows_of = [np.flatnonzero(self._codes == code) for code in range(len(rooms))]

        position = np.arange(len(self.events))
        restarts = np.diff(self._microseconds, prepend=self._microseconds[:1]) >= RESTART_SECONDS * 1e6
        self._restart = np.maximum.accumulate(np.where(restarts, position, 0))
        may_be_motion = switches["kind"].str.contains(MOTION_KINDS, case=False).to_numpy()
        motion = may_be_motion[self._codes] & self.events["value"].isin(["ON", "OFF"]).to_numpy()
        self._last_motion = np.maximum.accumulate(np.where(motion, position, -1))
        motion_rows = np.flatnonzero(motion)
        moved = np.zeros(len(position), dtype=np.int64)
        moved[motion_rows[1:]] = np.diff(self._codes[motion_rows]) != 0
        self._transitions = moved.cumsum()

    def features(self, rows: np.ndarray | None = None) -> pd.DataFrame:
        """Return the features of the windows that end at ``rows`` (all by default). Times are in seconds.

        ``count:SENSOR`` weighs the newest event 1 and each older one 1/size less. ``seconds_since:SENSOR`` is
        capped at a day. ``entropy`` is −Σ p log₂ p over the sensors' shares of the window.
        """
        rows = np.arange(len(self.events)) if rows is None else np.asarray(rows)
        restart = self._restart[rows]
        first = np.maximum(rows - self.size + 1, restart)
        duration = self._between(first, rows)
        of_day = wall_clock(self.events["timestamp"].iloc[rows]).astype(np.int64) % (DAY_SECONDS * 10**6) / 1e6
        counts = self._counts(rows, np.ones(self.size))
        last_motion = self._last_motion[rows]
        general = {
            "hour": of_day // 3600,
            "seconds_past_midnight": of_day,
            "weekday": self.events["timestamp"].iloc[rows].dt.day_of_week.to_numpy(),
            "window_seconds": duration,
            "seconds_since_previous": self._between(np.maximum(rows - 1, restart), rows),
            "dominant_sensor_1": self._dominant(np.maximum(rows - 1, restart)),
            "dominant_sensor_2": self._dominant(np.maximum(rows - 2, restart)),
            "last_sensor": pd.Categorical.from_codes(self._codes[rows], self._sensors),
            "last_room": pd.Categorical.from_codes(self._room_of[self._codes[rows]], self._rooms),
            "last_motion_room": pd.Categorical.from_codes(
                np.where(last_motion >= restart, self._room_of[self._codes[last_motion]], -1), self._rooms
            ),
            "entropy": entr(counts / counts.sum(axis=1, keepdims=True)).sum(axis=1) / np.log(2),
            "first_half_share": self._between(first, (first + rows) // 2) / np.where(duration > 0, duration, 1),
            "motion_transitions": self._transitions[rows] - self._transitions[first],
        }
        weighted = self._counts(rows, 1 - np.arange(self.size) / self.size)
        by_sensor = {f"count:{sensor}": weighted[:, code] for code, sensor in enumerate(self._sensors)}
        recency = {f"seconds_since:{sensor}": self._since(code, rows) for code, sensor in enumerate(self._sensors)}
        return pd.DataFrame(general | by_sensor | recency, index=rows)

    def _between(self, earlier: np.ndarray, later: np.ndarray) -> np.ndarray:
        return (self._microseconds[later] - self._microseconds[earlier]) / 1e6

    def _counts(self, rows: np.ndarray, weight_by_age: np.ndarray) -> np.ndarray:
        members = rows[:, None] - np.arange(self.size)
        weights = weight_by_age * (members >= self._restart[rows, None])
        width = len(self._sensors)
        cells = np.arange(len(rows))[:, None] * width + self._codes[members.clip(0)]
        return np.bincount(cells.ravel(), weights.ravel(), len(rows) * width).reshape(-1, width)

    def _dominant(self, rows: np.ndarray) -> pd.Categorical:
        return pd.Categorical.from_codes(self._counts(rows, np.ones(self.size)).argmax(axis=1), self._sensors)

    def _since(self, code: int, rows: np.ndarray) -> np.ndarray:
        own = self._rows_of[code]
        if not len(own):
            return np.full(len(rows), float(DAY_SECONDS))
        latest = own.searchsorted(rows, side="right") - 1
        return np.where(latest >= 0, self._between(own[latest], rows).clip(max=DAY_SECONDS), DAY_SECONDS)
