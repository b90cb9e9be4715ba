"""The field's standard features, from a window of events that slides one event at a time."""

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from casas.arrays import look_up
from casas.cleaning.timezones import DAY_SECONDS, instants, wall_clock
from casas.errors import LogError
from casas.home import Home

RESTART_SECONDS = 2 * DAY_SECONDS
# Doors and lights may send ON and OFF too. A sensor of unknown kind is given the benefit of the doubt.
MOTION_KINDS = r"^$|motion|occupancy|presence|pir|binary sensor"


class EventWindows:
    """A window over a home's latest events, which slides one event at a time and gives a row of features for each.

    Only the events of switches count: measurements and unavailable states are left out. A window uses nothing that
    comes after its last event, and windows start afresh after a gap of two days. A sensor whose room is unknown is a
    room of its own.

    Parameters
    ----------
    home : Home
        The home, from `read_home`.
    size : int, default 30
        The number of events in a window. It must be at least 1.

    Attributes
    ----------
    events : pandas.DataFrame
        The events that count, with the columns of ``Home.events``. Window i ends with row i, so ``events["activity"]``
        holds the windows' labels.
    size : int
        The number of events in a window.

    Raises
    ------
    LogError
        If the home has no switch with a known state.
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
        self._sensor_type, self._room_type = pd.CategoricalDtype(self._sensors), pd.CategoricalDtype(self._rooms)
        self._by_sensor = pd.Index([f"{feature}:{name}" for feature in ("count", "seconds_since") for name in rooms])
        self._room_of = np.array([self._rooms.index(room) for room in rooms.values()])
        self._codes = self.events["sensor"].astype("category").cat.set_categories(self._sensors).cat.codes.to_numpy()
        self._microseconds = instants(self.events["timestamp"]).astype(np.int64)
        self._rows_of = [np.flatnonzero(self._codes == code) for code in range(len(rooms))]
        long_ago = self._microseconds[0] - DAY_SECONDS * 10**6
        self._times_of = [np.append(long_ago, self._microseconds[rows]) for rows in self._rows_of]
        self._newest_first = sliding_window_view(np.pad(self._codes, (size - 1, 0)), size)[:, ::-1]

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
        """Make a table of features, with a row for each window.

        Parameters
        ----------
        rows : numpy.ndarray of int, optional
            The rows of ``events`` at which the windows end. By default it takes all. Fewer save memory on a long log.

        Returns
        -------
        pandas.DataFrame
            The features, indexed by ``rows``. Sensors and rooms are categorical. These are the columns:

            - ``hour``, ``seconds_past_midnight`` and ``weekday`` (0 is Monday) give the local time of the last event.
            - ``window_seconds`` is the window's duration, and ``first_half_share`` the share that its first half took.
            - ``seconds_since_previous`` is the time between the last two events.
            - ``dominant_sensor_1`` and ``dominant_sensor_2`` are the commonest sensors of the two windows before.
            - ``last_sensor``, ``last_room`` and ``last_motion_room`` tell where the last event and motion were.
            - ``entropy`` is −Σ p log₂ p over the sensors' shares of the window.
            - ``motion_transitions`` counts the moves from one motion sensor to another.
            - ``count:SENSOR`` counts the sensor's events. The newest weighs 1, and each older one 1/size less.
            - ``seconds_since:SENSOR`` is the time since the sensor's last event, and at most a day.
        """
        rows = np.arange(len(self.events)) if rows is None else np.asarray(rows)
        restart = self._restart[rows]
        first = np.maximum(rows - self.size + 1, restart)
        duration = self._between(first, rows)
        of_day = wall_clock(self.events["timestamp"].iloc[rows]).astype(np.int64) % (DAY_SECONDS * 10**6) / 1e6
        # A window's two predecessors are mostly among the rows themselves.
        places, ends = pd.factorize(np.maximum(rows - np.arange(3)[:, None], restart).ravel())
        places = places.reshape(3, -1)
        counts, weighted = self._counts(ends)
        dominant, entropy = counts.argmax(axis=1), self._entropy(counts)
        last_motion = self._last_motion[rows]
        columns = {
            "hour": of_day // 3600,
            "seconds_past_midnight": of_day,
            "weekday": self.events["timestamp"].iloc[rows].dt.day_of_week.to_numpy(),
            "window_seconds": duration,
            "seconds_since_previous": self._between(np.maximum(rows - 1, restart), rows),
            "dominant_sensor_1": pd.Categorical.from_codes(dominant[places[1]], dtype=self._sensor_type),
            "dominant_sensor_2": pd.Categorical.from_codes(dominant[places[2]], dtype=self._sensor_type),
            "last_sensor": pd.Categorical.from_codes(self._codes[rows], dtype=self._sensor_type),
            "last_room": pd.Categorical.from_codes(self._room_of[self._codes[rows]], dtype=self._room_type),
            "last_motion_room": pd.Categorical.from_codes(
                np.where(last_motion >= restart, self._room_of[self._codes[last_motion]], -1), dtype=self._room_type
            ),
            "entropy": entropy[places[0]],
            "first_half_share": self._between(first, (first + rows) // 2) / np.where(duration > 0, duration, 1),
            "motion_transitions": self._transitions[rows] - self._transitions[first],
        }
        by_sensor, width = np.empty((len(self._by_sensor), len(rows))), len(self._sensors)
        by_sensor[:width], now, after = weighted[places[0]].T, self._microseconds[rows], rows + 1
        for since, own, times in zip(by_sensor[width:], self._rows_of, self._times_of, strict=True):
            np.minimum((now - look_up(own, times, after)) / 1e6, DAY_SECONDS, out=since)
        parts = pd.DataFrame(columns, rows, copy=False), pd.DataFrame(by_sensor.T, rows, self._by_sensor, copy=False)
        return pd.concat(parts, axis=1)

    def _between(self, earlier: np.ndarray, later: np.ndarray) -> np.ndarray:
        return (self._microseconds[later] - self._microseconds[earlier]) / 1e6

    def _counts(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Count each sensor's events in the windows, plainly and weighed by age."""
        ages, width = np.arange(self.size), len(self._sensors)
        cells = np.arange(len(rows))[:, None] * width + self._newest_first[rows]
        # Events before a restart go to a spare cell at the end.
        short, spare = np.flatnonzero(rows - self._restart[rows] < self.size), len(rows) * width
        cells[short] = np.where(rows[short, None] - ages < self._restart[rows[short], None], spare, cells[short])
        weights = np.tile(1 - ages / self.size, len(rows))
        plain, weighted = (np.bincount(cells.ravel(), each, spare + 1)[:-1] for each in (None, weights))
        return plain.reshape(-1, width), weighted.reshape(-1, width)

    def _entropy(self, counts: np.ndarray) -> np.ndarray:
        """With n = Σc it is (n log₂ n − Σ c log₂ c) / n, whose terms come from a short table."""
        every = np.arange(self.size + 1)
        terms, totals = every * np.log(every.clip(1)) / np.log(2), counts.sum(axis=1)
        return (terms[totals] - terms.take(counts).sum(axis=1)) / totals
