"""The times at which a home's sensors give no evidence. Times are in minutes since 1970, like the slices' numbers."""

from typing import Any

import numpy as np
import pandas as pd

from casas.cleaning import instants
from hdatune.tasks.homes.minutes import DAY_MINUTES, MINUTE, Minutes
from hdatune.tasks.homes.selection import SENSING_KINDS

NO_EVIDENCE = "No_Evidence"
FACTOR, FEWEST_DAYS = 1.5, 3
# In hours. A log of fewer than three days may not show how quiet a night can be.
LEAST_LIMIT, LEAST_EARLY_LIMIT, MOST_LIMIT = 12, 18, 72
# A motion sensor stays on for a while after the door has shut.
DOOR_MINUTES = 10
SENSING_WAYS = ("motion", "presence", "contact", "pressure", "vibration", "button")
# Water runs at these only when someone is there.
TAPS = ("toilet", "shower", "basin", "sink")
UNSAID_KINDS = ("", "sensor", "binary sensor")
EXITS = ("front_door", "back_door")


class Silences:
    """The stretches in which no *witness* fires, and the presence trackers do not say that everyone is away.

    The witnesses are the sensors that only people set off, since a plug or a hygrometer reports in an empty home too.
    A silence is an *absence* if it begins and ends at a way out. ``sensors`` are those of the model's `HomeSchema`.
    """

    def __init__(self, minutes: Minutes, sensors: list[dict[str, Any]], causal: bool = False) -> None:
        self._minutes, self._sensors, self._causal = minutes, sensors, causal
        self._firings = dict(zip(minutes.sensors, minutes.slices.firings(repeats=False, causal=causal), strict=True))
        first, stop = minutes.slices.numbers[0], minutes.slices.numbers[-1] + 1
        moments = np.concatenate([[first, stop], *(self._firings[name] for name in witnesses(sensors))])
        evidence = np.vstack([np.column_stack([moments, moments]), self._tracked_away()]).clip(first, stop)
        evidence = evidence[evidence[:, 0].argsort()]
        starts, ends = np.maximum.accumulate(evidence[:-1, 1]), evidence[1:, 0]
        self._starts, self._ends = starts[ends > starts], ends[ends > starts]

    def usual_limit(self) -> float:
        """Return the hours beyond which a silence is far longer than this home's own.

        That is 1.5 times the longest ordinary silence. Absences are not ordinary, and neither are outages: in a log of
        d days, those are the silences of over 1.5 times the k-th longest, with k = max(3, d / 4).
        """
        lengths = (self._ends - self._starts) / 60
        is_ordinary = lengths <= LEAST_LIMIT
        is_ordinary[~is_ordinary] = [not self._is_absence(*each) for each in self._longer_than(LEAST_LIMIT)]
        lengths, days = np.sort(lengths[is_ordinary])[::-1], len(np.unique(self._starts // DAY_MINUTES))
        rank = max(FEWEST_DAYS, days // 4)
        longest = lengths[lengths <= FACTOR * lengths[rank - 1]][0] if len(lengths) >= rank else 0
        least = LEAST_LIMIT if days > FEWEST_DAYS else LEAST_EARLY_LIMIT
        return round(float(np.clip(FACTOR * longest, least, MOST_LIMIT)), 2)

    def without_evidence(self, limit: float) -> np.ndarray:
        """Return the first minute and the end of each silence of over ``limit`` hours that is no absence.

        From the past alone, it is known only once the limit has passed. One that began at a way out then gets 72 hours.
        """
        found = []
        for start, end in self._longer_than(limit):
            if self._causal:
                found.append((start + 60 * (MOST_LIMIT if self._at_exit(start) else limit), end))
            elif not self._is_absence(start, end):
                found.append((start, end))
        periods = np.reshape(found, (-1, 2))
        # The minute in which a sensor last fired has evidence.
        periods = (periods // 1).astype(int) + np.outer(periods[:, 0] > self._minutes.slices.numbers[0], [1, 0])
        return periods[periods[:, 0] < periods[:, 1]]

    def _longer_than(self, hours: float) -> np.ndarray:
        return np.column_stack([self._starts, self._ends])[(self._ends - self._starts) / 60 > hours]

    def _fires(self, name: str, start: float, end: float) -> bool:
        return bool(self._firings[name].searchsorted(start) < self._firings[name].searchsorted(end, side="right"))

    def _at_exit(self, start: float, end: float | None = None) -> bool:
        """Whether a way out was used just before ``start``, and one just after ``end`` if that is given."""
        windows = [(start - DOOR_MINUTES, start), *([] if end is None else [(end, end + DOOR_MINUTES)])]
        return all(any(self._fires(name, *window) for name in exits(self._sensors)) for window in windows)

    def _is_absence(self, start: float, end: float) -> bool:
        """If no way out is known, any sensor that may be one serves. It must fire at both ends, and not be stuck on."""
        if exits(self._sensors):
            return self._at_exit(start, end)
        slices = self._minutes.slices
        is_on = slices.signals(slices.numbers.searchsorted([start]).clip(max=len(slices) - 1)).active[0]
        for sensor, is_stuck in zip(self._sensors, is_on, strict=True):
            is_door = sensor["kind"].lower() in ("door", "contact")
            may_be_door = (is_door or sensor["kind"].lower() in UNSAID_KINDS) and _role(sensor, "way") in (
                "",
                "contact",
            )
            if may_be_door and _role(sensor, "object") in ("", "door") and not is_stuck:
                name, slack = sensor["name"], DOOR_MINUTES * is_door
                if self._fires(name, start - slack, start) and self._fires(name, end, end + slack):
                    return True
        return False

    def _tracked_away(self) -> np.ndarray:
        """Return the periods in which a tracker says away and none says home. One that is unavailable says neither."""
        trackers = [each["name"] for each in self._sensors if is_tracker(each)]
        if not trackers or (reports := self._minutes.home.of_sensors(trackers).reports()).empty:
            return np.empty((0, 2))
        times = (instants(reports["timestamp"]) - np.datetime64(0, "us")) / MINUTE
        said = pd.DataFrame({"sensor": reports["sensor"].to_numpy(), "level": reports["level"].fillna(-1).to_numpy()})
        is_away = said.pivot(columns="sensor", values="level").ffill().max(axis=1).to_numpy() == 0
        return np.column_stack([times, np.append(times[1:], np.inf)])[is_away]


def _role(sensor: dict[str, Any], part: str) -> str:
    return sensor.get("role", {}).get(part, "")


def exits(sensors: list[dict[str, Any]]) -> list[str]:
    return [each["name"] for each in sensors if _role(each, "object") in EXITS]


def is_tracker(sensor: dict[str, Any]) -> bool:
    return sensor.get("meaning", {}).get("rule") == "presence"


def witnesses(sensors: list[dict[str, Any]]) -> list[str]:
    """Switches of unknown kind count unless most are known to sense people. A home without either has only the rest."""
    switches = [each for each in sensors if not each["numeric"] and not is_tracker(each)]
    known = [
        each
        for each in switches
        if each["kind"].lower() in SENSING_KINDS or _role(each, "way") in SENSING_WAYS or _role(each, "object") in TAPS
    ]
    unknown = [
        each
        for each in switches
        if each not in known and each["kind"].lower() in UNSAID_KINDS and not _role(each, "way")
    ]
    return [each["name"] for each in (known if len(known) > len(unknown) else known + unknown) or sensors]
