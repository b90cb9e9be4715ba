"""Features of slices of time, which give every home the same grid however often its sensors fire."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from datetime import tzinfo

import numpy as np
import pandas as pd

from casas.arrays import look_up
from casas.cleaning.spans import OTHER_ACTIVITY, activity_names, on_labelled_days, shortest_span_codes
from casas.cleaning.timezones import from_instants, instants, wall_clock
from casas.features.tracks import Reports, Track, plain_track, track_of
from casas.fileio.limits import SILENT_DAYS
from casas.home import Home

LONGEST_SILENCE = np.timedelta64(SILENT_DAYS, "D")
NEVER = 10_000.0
LONGEST_QUIET = 600.0


@dataclass(frozen=True)
class Signals:
    """A row for each slice and a column for each sensor, and each slice's ``hour`` on the local clock.

    ``since`` and ``until`` are the minutes from the sensor's last firing and to its next, and 0 if it fires in the
    slice. It is ``active`` if it fires, or is on as the slice begins.
    """

    hour: np.ndarray
    active: np.ndarray
    fired: np.ndarray
    since: np.ndarray
    until: np.ndarray

    def of_sensors(self, columns: list[int]) -> "Signals":
        return Signals(self.hour, *(each[:, columns] for each in (self.active, self.fired, self.since, self.until)))

    def by_sensor(self, windows: tuple[float, ...], causal: bool) -> dict[str, np.ndarray]:
        """For each window w, in minutes, ``after_w`` is exp(−since / w) and ``before_w`` is exp(−until / w)."""
        sides = [("last", "after", self.since), ("next", "before", self.until)][: 1 if causal else 2]
        features = {"active": self.active, "fired": self.fired}
        for nearest, side, minutes in sides:
            features[nearest] = minutes <= minutes.min(axis=1, keepdims=True, initial=NEVER - 1)
            # Cut short, since arithmetic on the tiniest floats is slow.
            features |= {f"{side}_{window:g}": np.exp(np.maximum(minutes / -window, -30)) for window in windows}
        return features

    def general(self, causal: bool) -> dict[str, np.ndarray]:
        """The time of day on a circle, and log(1 + minutes) since any sensor fired and until one does."""
        angle = self.hour * np.pi / 12
        features = {f"{wave.__name__}_{turns}": wave(turns * angle) for turns in (1, 2) for wave in (np.sin, np.cos)}
        sides = [("quiet_since", self.since), ("quiet_until", self.until)][: 1 if causal else 2]
        return features | {name: np.log1p(minutes.min(axis=1, initial=LONGEST_QUIET)) for name, minutes in sides}


class TimeSlices:
    """A home cut into equal slices of time, each of which gives one row of features.

    The slices run from the first event to the last, and ``len`` counts them. In a long silence they stop after three
    days, and start again with the next event.

    A switch *fires* with each event. A numeric sensor is on by the rule in the home's ``meanings``, and fires when that
    changes. A sensor that is unavailable for over ten minutes is off, and neither its loss nor its return in the same
    state is a firing.

    Parameters
    ----------
    home : Home
        The home, from `read_home`.
    seconds : int, default 60
        The length of a slice. It must be at least 1.
    sensors : sequence of str, optional
        The sensors to make features of. By default they are all. The slices cover the whole log in either case.

    Attributes
    ----------
    sensors : list of str
        The names of the sensors, in the order of their columns.
    seconds : int
        The length of a slice.
    starts : pandas.DatetimeIndex
        The time at which each slice starts, in the home's time zone.
    numbers : numpy.ndarray of int
        The number of each slice, counted from the start of 1970. Slices that follow one another differ by 1.
    days : numpy.ndarray of datetime64[D]
        The local day on which each slice starts.
    hours : numpy.ndarray of float
        The local time of day at which each slice starts, in hours.
    """

    def __init__(self, home: Home, seconds: int = 60, sensors: Sequence[str] | None = None) -> None:
        if seconds < 1:
            raise ValueError(f"A slice needs at least one second, not {seconds}.")
        self.sensors: list[str] = home.sensors.index.tolist() if sensors is None else list(sensors)
        self.seconds = seconds
        self._step = np.timedelta64(seconds * 10**6, "us")
        times = instants(home.events["timestamp"])
        if home.states is not None and len(home.states):
            opening = instants(home.states["timestamp"])[0]
            times = np.append(opening, times) if opening < times[0] else times
        self._lay_out(self._cover(times), home.events["timestamp"].dt.tz)

        table = (home if sensors is None else home.of_sensors(sensors)).reports()
        rows_of, times = table.groupby("sensor", observed=True).indices, instants(table["timestamp"])
        levels, is_event, numeric = table["level"].to_numpy(), table["is_event"].to_numpy(), home.sensors["numeric"]
        self._tracks, self._causal_tracks = list[Track](), list[Track]()
        for sensor in self.sensors:
            rows = rows_of.get(sensor, np.empty(0, dtype=int))
            positions = self._position(times[rows])
            if len(rows) and not is_event[rows[0]]:  # the state that it already had holds as that slice begins
                positions[0] = positions[0] // 1 - 1e-6
            reports = Reports(times[rows], positions, seconds, levels[rows], is_event[rows])
            meaning = (home.meanings or {}).get(sensor)
            track = track_of(reports, meaning, causal=False) if meaning else plain_track(reports, numeric[sensor])
            self._tracks.append(track)
            differs = meaning and (meaning.rule in ("cycle", "total") or np.isnan(reports.levels).any())
            self._causal_tracks.append(track_of(reports, meaning, causal=True) if meaning and differs else track)

    @classmethod
    def _of_tracks(cls, tracks: dict[str, Track], numbers: np.ndarray, zone: tzinfo | None) -> "TimeSlices":
        slices = cls.__new__(cls)
        slices.sensors, slices.seconds, slices._step = list(tracks), 60, np.timedelta64(60 * 10**6, "us")
        slices._tracks = slices._causal_tracks = list(tracks.values())
        slices._lay_out(numbers, zone)
        return slices

    def __setstate__(self, state: dict[str, object]) -> None:
        """The first release pickled one set of tracks, which was causal."""
        vars(self).update({"_causal_tracks": state["_tracks"]} | state)

    def __len__(self) -> int:
        return len(self.numbers)

    def _lay_out(self, numbers: np.ndarray, zone: tzinfo | None) -> None:
        self.numbers = numbers
        self.starts = from_instants(np.datetime64(0, "us") + numbers * self._step, zone)
        clock = wall_clock(self.starts)
        self.days = clock.astype("datetime64[D]")
        self.hours = ((clock - self.days) / np.timedelta64(1, "h")).astype(np.float32)

    def _position(self, times: np.ndarray) -> np.ndarray:
        return (times - np.datetime64(0, "us")) / self._step

    def _cover(self, times: np.ndarray) -> np.ndarray:
        gaps = np.flatnonzero(np.diff(times) > LONGEST_SILENCE)
        firsts = self._position(times[np.append(0, gaps + 1)]) // 1
        lasts = self._position(np.append(times[gaps] + LONGEST_SILENCE, times[-1])) // 1
        lasts[:-1] = np.minimum(lasts[:-1], firsts[1:] - 1)
        return np.concatenate([np.arange(a, b + 1, dtype=np.int64) for a, b in zip(firsts, lasts, strict=True)])

    def until(self, end: pd.Timestamp) -> "TimeSlices":
        """Carry the slices on to a time after the log's end.

        Parameters
        ----------
        end : pandas.Timestamp
            The time that the slices must reach. It has a time zone if the home has one.

        Returns
        -------
        TimeSlices
            A copy with those slices. After the log's end every sensor keeps its last state.
        """
        last, changed = int(np.ceil(self._position(instants(pd.Index([end])))[0])) - 1, copy(self)
        if last > self.numbers[-1]:
            later = np.arange(self.numbers[-1] + 1, min(last, self.numbers[-1] + LONGEST_SILENCE // self._step + 1))
            changed._lay_out(np.concatenate([self.numbers, later, [last]]), self.starts.tz)
        return changed

    def activities(self, home: Home) -> pd.Categorical:
        """Give each slice the shortest activity that overlaps it, so that brief activities are not lost.

        Parameters
        ----------
        home : Home
            The home whose ``spans`` and ``labelled_days`` give the labels. It is usually the one that was sliced.

        Returns
        -------
        pandas.Categorical
            An activity for each slice. It is `OTHER_ACTIVITY` in a labelled day's gaps, and missing on other days.
        """
        spans = home.spans[home.spans["activity"] != OTHER_ACTIVITY]
        names = activity_names(spans["activity"].unique().tolist())
        firsts = self.numbers.searchsorted(np.floor(self._position(instants(spans["start"]))))
        stops = self.numbers.searchsorted(np.ceil(self._position(instants(spans["end"]))))
        codes = shortest_span_codes(spans, firsts, stops, names, len(self))
        return on_labelled_days(codes, names, self.starts, home.labelled_days)

    def signals(self, rows: np.ndarray, causal: bool = False) -> Signals:
        """Find what each sensor was doing in some slices. The features are made from this.

        Parameters
        ----------
        rows : numpy.ndarray of int
            The positions of the slices, counted from 0.
        causal : bool, default False
            Whether a sensor is on by the past alone. An appliance then stays on until its pause has lasted too long.

        Returns
        -------
        Signals
            Four arrays with a row for each slice and a column for each sensor, and ``hour``, the slices' local times of
            day. ``fired`` says whether the sensor fires in the slice, and ``active`` whether it fires or is on as the
            slice begins. ``since`` and ``until`` are the minutes since its last firing and until its next. They are
            0 if it fires in the slice, and at most 10,000.
        """
        start, minutes = self.numbers[rows].astype(float), self.seconds / 60
        end = start + 1
        active, fired = np.empty((2, len(self._tracks), len(start)), dtype=bool)
        since, until = np.empty((2, *active.shape), dtype=np.float32)
        for sensor, track in enumerate(self._causal_tracks if causal else self._tracks):
            last = look_up(track.firings[1:], track.firings, end)
            fired[sensor] = last >= start
            active[sensor] = fired[sensor] | look_up(track.changes, track.on, start)
            since[sensor] = (start - last) * minutes
            until[sensor] = (look_up(track.firings, track.firings, start) - end) * minutes
        for elapsed in (since, until):
            elapsed.clip(0, NEVER, out=elapsed)
        return Signals(self.hours[rows], active.T, fired.T, since.T, until.T)

    def firings(self, repeats: bool = True, causal: bool = False) -> list[np.ndarray]:
        """List when each sensor fires.

        Parameters
        ----------
        repeats : bool, default True
            Whether a switch fires when it repeats its state. One that has only a single state always does.
        causal : bool, default False
            Whether a sensor is on by the past alone, as in `signals`.

        Returns
        -------
        list of numpy.ndarray
            For each of ``sensors``, the times of its firings in slices since 1970, like ``numbers`` with a fraction.
        """
        found = []
        for track in self._causal_tracks if causal else self._tracks:
            firings, takes_all = track.firings[1:-1], repeats or track.on[1:].all() or not track.on.any()
            found.append(firings if takes_all else firings[np.isin(firings, track.changes[np.diff(track.on)])])
        return found

    def seconds_on(self, rows: np.ndarray) -> list[np.ndarray]:
        """Measure how long each sensor stayed on, each time that it reported being on in some slices.

        Parameters
        ----------
        rows : numpy.ndarray of int
            The positions of the slices, counted from 0.

        Returns
        -------
        list of numpy.ndarray
            For each of ``sensors``, the seconds from each such report to the sensor's next event.
        """
        durations = []
        for track in self._tracks:
            begins = track.on[1:-1] & np.isin(track.changes[:-1].astype(np.int64), self.numbers[rows])
            durations.append(np.diff(track.changes)[begins] * self.seconds)
        return durations

    def features(
        self, rows: np.ndarray | None = None, windows: tuple[float, ...] = (3, 20), causal: bool = False
    ) -> pd.DataFrame:
        """Make a table of features, with a row for each slice.

        Parameters
        ----------
        rows : numpy.ndarray of int, optional
            The positions of the slices, counted from 0. By default it takes all. Fewer save memory on a long log.
        windows : tuple of float, default (3, 20)
            The minutes over which a firing fades. Each gives every sensor an ``after`` and a ``before`` column.
        causal : bool, default False
            Whether to use nothing that happens after a slice's end, as in a live home. This leaves out the columns
            ``quiet_until``, ``next`` and ``before``.

        Returns
        -------
        pandas.DataFrame
            The features, indexed by the slices' starts. These are the columns:

            - ``sin_1``, ``cos_1``, ``sin_2`` and ``cos_2`` put the time of day on a circle of 24 hours and one of 12.
            - ``quiet_since`` and ``quiet_until`` are log(1 + minutes) since any sensor fired, and until one does.
            - ``active:SENSOR`` and ``fired:SENSOR`` are 1 or 0, as `signals` describes.
            - ``last:SENSOR`` and ``next:SENSOR`` are 1 for the sensors that fired last, and those that fire next.
            - ``after_W:SENSOR`` and ``before_W:SENSOR`` are exp(−minutes / W) for each window W, with the minutes since
              the sensor fired and until it does.
        """
        rows = np.arange(len(self)) if rows is None else np.asarray(rows)
        signals = self.signals(rows, causal)
        general, by_sensor = signals.general(causal), signals.by_sensor(windows, causal)
        names = [*general, *(f"{feature}:{sensor}" for feature in by_sensor for sensor in self.sensors)]
        values = np.vstack([*general.values(), *(block.T for block in by_sensor.values())], dtype=np.float32)
        return pd.DataFrame(values.T, index=self.starts[rows], columns=names, copy=False)
