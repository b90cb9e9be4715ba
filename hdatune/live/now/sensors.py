"""The model's sensors as their reports come in, and the latest minutes as the model reads them."""

import math
from datetime import tzinfo
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from casas import Home
from casas.cleaning import Meaning
from casas.features import Follower, minutes_of
from hdatune.models.home.role_features import COUNTED_MINUTES
from hdatune.tasks.homes.minutes import Minutes
from hdatune.tasks.homes.schema import LEAST_SILENT_HOURS, SILENCE_FACTOR, HomeSchema

# The features count firings over so many minutes. Of the time before, they need only the last.
REACH = 2 * max(COUNTED_MINUTES) + 1
UNAVAILABLE_MINUTES = 60

Event = tuple[int, str, str]


class Sensors:
    """``window`` is the most events that the model reads at once, and 0 unless it has features of events."""

    def __init__(self, schema: HomeSchema, window: int) -> None:
        self._described = {each["name"]: each for each in schema.sensors}
        self.followers = {
            name: Follower(Meaning(**each["meaning"]) if "meaning" in each else None, each["numeric"])
            for name, each in self._described.items()
        }
        self.names = {name: name for name in self.followers}
        self.names |= {old: new for old, new in schema.successors.items() if new in self.followers}
        self._window = window
        self._devices, self._events = dict[str, list[str]](), list[Event]()
        self.dead = set[str]()

    def add(self, time: int, device: str, value: str, is_event: bool) -> str | None:
        """Return the model's name for the sensor, if what the model reads has changed."""
        if (name := self.names.get(device)) is None:
            return None
        # A device counts until its successor is first heard, though it may go on to report that it is unavailable.
        follower, devices = self.followers[name], self._devices.setdefault(name, [device])
        if device not in devices and follower.knows(value):
            devices.append(device)
        if device != devices[-1]:
            return None
        before = follower.events
        has_changed = follower.add(time, value, is_event)
        if self._window and follower.events > before and not self._described[name]["numeric"]:
            self._events.append((time, name, follower.value))
        return name if has_changed else None

    def minutes(self, numbers: np.ndarray, zone: tzinfo | None) -> Minutes:
        return _LatestMinutes(minutes_of(self.followers, numbers, zone), self._described, self._events)

    def forget(self, minute: int) -> None:
        """Drop what no minute from that one on depends upon."""
        for follower in self.followers.values():
            follower.forget(minute - REACH)
        # Two earlier windows count too, and so does the time since each sensor's last event.
        cut = max(sum(time < minute * 60 * 10**6 for time, *_ in self._events) - self._window - 2, 0)
        self._events[:cut] = sorted({event[1]: event for event in self._events[:cut]}.values())

    def find_dead(self, now: float, lived_in: tuple[float, float]) -> None:
        """A sensor's silence counts only during the latest period in which the home was ``lived_in``."""
        for name, follower in self.followers.items():
            hours = max(SILENCE_FACTOR * self._described[name]["longest_silence"], LEAST_SILENT_HOURS)
            if now - follower.lost > UNAVAILABLE_MINUTES or lived_in[1] - max(follower.heard, lived_in[0]) > 60 * hours:
                self.dead.add(name)
            elif follower.heard >= lived_in[0] and not math.isnan(follower.level):
                self.dead.discard(name)


class _LatestMinutes(Minutes):
    def __init__(self, slices: Any, sensors: dict[str, dict[str, Any]], events: list[Event]) -> None:
        self.slices, self._sensors, self._events = slices, sensors, events

    @cached_property
    def home(self) -> Home:  # type: ignore[override]
        """Only features of events read it. They need at least one, so it ends with one that no minute reaches."""
        sensors = pd.DataFrame(self._sensors.values()).set_index("name")
        beyond = (int(self.slices.numbers[-1] + 1) * 60 * 10**6, sensors.index[~sensors["numeric"]][0], "")
        events = pd.DataFrame(sorted([*self._events, beyond], key=lambda event: event[0]))
        events.columns = pd.Index(["timestamp", "sensor", "value"])
        times = pd.to_datetime(events["timestamp"], unit="us", utc=True).dt.tz_convert(self.slices.starts.tz)
        return Home(events.assign(timestamp=times, level=1.0), events[:0], sensors, np.empty(0), [], None)
