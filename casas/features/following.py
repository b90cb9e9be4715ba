"""The causal rules of `tracks`, one report at a time, in constant time and memory. Positions are minutes since 1970."""

import math
from bisect import bisect_left
from collections import deque
from collections.abc import Mapping
from datetime import tzinfo
from functools import lru_cache

import numpy as np

from casas.cleaning.meanings import Meaning
from casas.cleaning.meanings.readings import LONE_INTERVALS
from casas.cleaning.meanings.states import level_of
from casas.cleaning.timezones import DAY_SECONDS
from casas.cleaning.values import NUMBER, SWITCH_STATES, level_by_value, read_value
from casas.features.slices import TimeSlices
from casas.features.tracks import LONGEST_RISE, RESTART_SECONDS, Track, off_between

MINUTE = 60 * 10**6


@lru_cache(1024)
def _read(written: str) -> tuple[str, float, bool]:
    """Return the repaired value, its level, and whether it is a word."""
    value = read_value(written)
    return value, level_by_value(value), not NUMBER.fullmatch(value)


_level_of = lru_cache(1024)(lambda value, rule, rest: level_of(value, Meaning(rule, rest=rest)))


class Follower:
    """One sensor's recent track. A span whose end is foreseen has it already, until a later report moves it.

    ``signs`` are the firings that do not repeat a state. ``value`` is the last that was known, ``heard`` its position,
    and ``events`` counts those that were events. From the position ``lost`` on it is unavailable, and ``level`` NaN.
    """

    def __init__(self, meaning: Meaning | None, numeric: bool) -> None:
        self._has_meaning, self._numeric = meaning is not None, numeric
        self._meaning = meaning or Meaning("range" if numeric else "switch")
        self._grace = RESTART_SECONDS / 60 * self._has_meaning
        self._changes, self._on, self._firings, self._outages = list[float](), [False], list[float](), list[float]()
        self.signs = list[float]()
        self.value, self.level, self.heard, self.events = "", math.nan, -math.inf, 0
        self.lost = math.inf
        self._track: Track | None = None
        self._states, self._has_own_word = set[bool](), False
        # In seconds: the readings that a rule still needs, and the end of the latest span and of the latest work.
        self._readings = deque[tuple[float, float]]()
        self._end = self._worked = self._peak = -math.inf
        self._extremes = deque[tuple[int, float]](), deque[tuple[int, float]]()

    def add(self, microseconds: int, written: str, is_event: bool = True) -> bool:
        """Take a report that is no older than the last. Return whether the track has changed."""
        value, level = self._understood(written)
        if not value:
            return False
        position, is_first, is_whole = microseconds / MINUTE, not self.value, self.lost == math.inf
        if is_first and is_whole and not is_event:  # the state that it already had holds as that minute begins
            position = position // 1 - 1e-6
        self.level, before = level, self._extent()
        if math.isnan(level):
            self.lost = min(self.lost, position)
        else:
            is_back, is_outage = not is_whole and value == self.value, position - self.lost > self._grace
            if is_outage:
                self._outages += [self.lost + self._grace, position]
            self.lost, self.value = math.inf, value
            if is_outage or not is_back:
                self.heard, self.events = position, self.events + (is_event and not is_back)
                self._follow(microseconds, position, level, is_event and not is_back, is_whole, is_first)
        if has_changed := before != self._extent():
            self._track = None
        return has_changed

    def knows(self, written: str) -> bool:
        return not math.isnan(self._understood(written)[1])

    def _extent(self) -> tuple[float, ...]:
        return len(self._changes), len(self._firings), self._end, self.lost

    def _understood(self, written: str) -> tuple[str, float]:
        value, level, is_word = _read(written)
        if not self._has_meaning or not value:
            return value, level
        if self._numeric:
            return value, math.nan if is_word and level == 1 else level
        if math.isnan(level) and not (value == "NONE" and self._has_own_word):
            return value, level
        self._has_own_word |= is_word and value not in SWITCH_STATES
        return value, _level_of(value, self._meaning.rule, tuple(self._meaning.rest))

    def _follow(self, time: int, position: float, level: float, is_event: bool, is_whole: bool, is_first: bool) -> None:
        rule = self._meaning.rule
        if rule == "press":
            if is_event:
                self._fire(position, is_sign=True)
        elif rule in ("switch", "presence", "range"):
            is_on = level > (self._middle(time, level) if rule == "range" else 0)
            is_news = is_on != self._on[-1]
            self._states.add(is_on)
            if is_news:
                self._changes.append(position)
                self._on.append(is_on)
            if is_event and (is_news or (is_whole and rule != "range")):
                self._fire(position, is_sign=is_news or len(self._states) == 1)
        else:
            {"cycle": self._cycle, "total": self._growth, "rise": self._rise}[rule](position * 60, level)
            if is_first and not is_event:
                del self._firings[:1], self.signs[:1]
            if rule != "rise":
                self._readings.clear()
            self._readings.append((position * 60, level))

    def _fire(self, position: float, is_sign: bool) -> None:
        self._firings.append(position)
        if is_sign:
            self.signs.append(position)

    def _middle(self, time: int, level: float) -> float:
        """Each queue keeps those of the day's readings that may yet become its least, or its greatest."""
        for sign, queue in zip((1, -1), self._extremes, strict=True):
            while queue and sign * queue[-1][1] >= sign * level:
                queue.pop()
            queue.append((time, level))
            while queue[0][0] <= time - DAY_SECONDS * 10**6:
                queue.popleft()
        return (self._extremes[0][0][1] + self._extremes[1][0][1]) / 2

    def _span(self, start: float | None, end: float) -> None:
        """Begin a span, or without a ``start``, move the end of the latest."""
        if start is None and math.isfinite(self._end):
            del self._changes[-1], self._on[-1], self._firings[-1], self.signs[-1]
        for edge, is_on in ((start, True), (end, False)):
            if edge is not None and math.isfinite(edge):
                self._changes.append(edge / 60)
                self._on.append(is_on)
                self._fire(edge / 60, is_sign=True)
        self._end = end

    def _cycle(self, second: float, level: float) -> None:
        works, pause = level > self._meaning.threshold, self._meaning.seconds
        if works and self._end < math.inf:
            self._span(second if second - self._worked > pause else None, math.inf)
        elif not works and self._end == math.inf:
            self._worked = second
            self._span(None, second + pause)

    def _growth(self, second: float, level: float) -> None:
        meaning, (then, before) = self._meaning, self._readings[-1] if self._readings else (second, level)
        if level - before > max(meaning.threshold, meaning.creep * (second - then > LONE_INTERVALS * meaning.seconds)):
            self._span(second if second > self._end else None, second + meaning.seconds + meaning.seconds / 2)

    def _rise(self, second: float, level: float) -> None:
        readings, threshold = self._readings, self._meaning.threshold
        while len(readings) > 1 and readings[1][0] <= second - self._meaning.seconds:
            readings.popleft()
        if second < self._end:
            self._peak = max(self._peak, level)
            if level <= self._peak - threshold / 2:
                self._span(None, second)
        elif second > self._end and readings and level - readings[0][1] >= threshold and level > readings[-1][1]:
            self._peak = level
            self._span(second, second + LONGEST_RISE)

    def forget(self, before: float) -> None:
        """Drop what no minute from then on depends upon."""
        if len(self._firings) > 1 and self._firings[1] < before:
            self._track = None
        for positions in (self._firings, self.signs):
            del positions[: max(bisect_left(positions, before) - 1, 0)]
        past = bisect_left(self._changes, before)
        del self._changes[:past], self._on[:past], self._outages[: bisect_left(self._outages, before) // 2 * 2]

    def track(self) -> Track:
        if self._track is None:
            firings = np.array([-math.inf, *self._firings, math.inf])
            self._track = Track(np.array([-math.inf, *self._changes]), np.array([False, *self._on]), firings)
            if edges := self._outages + [self.lost + self._grace] * (self.lost < math.inf):
                self._track = off_between(self._track, np.array(edges))
        return self._track


def minutes_of(followers: Mapping[str, Follower], numbers: np.ndarray, zone: tzinfo | None) -> TimeSlices:
    """Return the slices with those ``numbers``. They are causal, and reach back as far as the followers remember."""
    return TimeSlices._of_tracks({name: each.track() for name, each in followers.items()}, numbers, zone)
