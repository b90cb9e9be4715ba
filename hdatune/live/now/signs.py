"""What the sensors say without any model: when someone was last noticed, and what they are using.

Times are in minutes since 1970.
"""

import math
from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from casas.features import Follower
from casas.simulation import room_of
from hdatune.tasks.homes.minutes import DAY_MINUTES
from hdatune.tasks.homes.schema import HomeSchema
from hdatune.tasks.homes.silences import DOOR_MINUTES, LEAST_EARLY_LIMIT, MOST_LIMIT, exits, is_tracker, witnesses

# A silence is compared with those within two hours of the same time of day, on each of the last 7 to 14 days.
FEWEST_DAYS, MOST_DAYS, NEARBY = 7, 14, 120
QUIET_FACTOR, QUIET_MARGIN, LEAST_NOTED = 1.5, 120, 20
# A sensor next door may still notice whoever has just sat down.
SETTLING = 0.5
NOTICING = ("motion", "presence", "pressure")


class Evidence(NamedTuple):
    """At one ``time``. Of the telling sensors that are ``on``, one may be ``telling``, since its ``onset``.

    ``has_left`` is None in a home where no way out is watched, and nobody is tracked. Someone ``is_up`` if they were
    last noticed in another room than the bedroom, though that is watched.
    """

    time: float
    last_sign: float
    has_left: bool | None
    is_up: bool
    is_silent: bool
    is_unusually_quiet: bool
    on: list[str]
    telling: str | None
    onset: float


class Signs:
    """Goes through the followers' tracks once, in order of time. It keeps to `Silences`, from the past alone."""

    def __init__(
        self, schema: HomeSchema, followers: Mapping[str, Follower], telling: Sequence[str], dead: set[str]
    ) -> None:
        self._followers, self._dead, self._limit = followers, dead, 60 * (schema.silence_limit or LEAST_EARLY_LIMIT)
        self._roles = dict(zip(followers, schema.roles, strict=True))
        self.witnesses, self._exits, self._telling = witnesses(schema.sensors), exits(schema.sensors), telling
        self._trackers = {each["name"]: -1.0 for each in schema.sensors if is_tracker(each)}
        self._bedroom = {
            name for name, role in self._roles.items() if room_of(role) == "bedroom" and role.way in NOTICING
        }
        self._tracked = list[tuple[float, Callable[[float], None]]]()
        self._silences = deque[tuple[float, float]]()
        self._on, self._entered = dict[str, float](), dict[str, float]()
        self._until = self._exit_used = self._first = self._resumed = self._last = -math.inf
        self._is_tracked_away = self._is_at_exit = self._is_quiet = self._has_heard = False

    @property
    def lived_in(self) -> tuple[float, float]:
        """The first and the last sign since the home was last silent or empty for a day."""
        return self._resumed, self._last

    def begin(self, minute: int) -> None:
        self._until = self._first = self._resumed = self._last = minute

    def notice(self, name: str, time: float) -> None:
        """A tracker that is unavailable says neither home nor away, which its track does not show."""
        if name in self._trackers:
            level = self._followers[name].level
            self._trackers[name] = -1 if math.isnan(level) else level
            self._tracked.append((time, partial(self._track, max(self._trackers.values()) == 0)))

    def at(self, times: Sequence[float]) -> list[Evidence]:
        """The times ascend, also from one call to the next."""
        moments = deque(sorted(self._moments(self._until, times[-1]), key=lambda moment: moment[0]))
        self._until, found = times[-1], []
        for time in times:
            while moments and moments[0][0] <= time:
                moment, handle = moments.popleft()
                handle(moment)
            found.append(self._evidence(time))
        return found

    def _moments(self, start: float, stop: float) -> Iterator[tuple[float, Callable[[float], None]]]:
        """Those at the ``start`` come again, since more may have arrived for that very time."""

        def within(times: Sequence[float]) -> range:
            return range(bisect_left(times, start), bisect_right(times, stop))

        for names, handle in ((self._exits, self._use_exit), (self.witnesses, self._witness)):
            for name in names:
                if (signs := self._followers[name].signs) and signs[-1] >= start:
                    yield from ((signs[at], partial(handle, name)) for at in within(signs))
        for name in self._telling:
            changes, on, _ = self._followers[name].track()
            # A state that it already had is dated back, and may lie before the start.
            yield start, partial(self._switch, name, bool(on[changes.searchsorted(start)]))
            times = changes.tolist()
            yield from ((times[at], partial(self._switch, name, bool(on[at + 1]))) for at in within(times))
        due = sum(time <= stop for time, _ in self._tracked)
        yield from self._tracked[:due]
        del self._tracked[:due]

    def _use_exit(self, _: str, time: float) -> None:
        self._exit_used = time

    def _witness(self, name: str, time: float) -> None:
        self._sign(time)
        changes, on, _ = self._followers[name].track()
        if (room := room_of(self._roles[name])) and (on[changes.searchsorted(time, "right")] or not on.any()):
            self._entered[room] = time

    def _track(self, is_away: bool, time: float) -> None:
        if is_away or self._is_tracked_away:
            self._sign(time)
        self._is_tracked_away = is_away

    def _switch(self, name: str, is_on: bool, time: float) -> None:
        if is_on:
            self._on.setdefault(name, time)
        else:
            self._on.pop(name, None)

    def _sign(self, time: float) -> None:
        length = time - self._last
        if length > DAY_MINUTES or self._is_tracked_away:
            self._resumed = time
        if LEAST_NOTED < length < self._limit and not (self._is_at_exit or self._is_tracked_away):
            self._silences.append((self._last, time))
            while self._silences[0][1] < time - (MOST_DAYS + 1) * DAY_MINUTES:
                self._silences.popleft()
        self._last, self._is_quiet, self._has_heard = max(time, self._last), False, True
        self._is_at_exit = time - self._exit_used <= DOOR_MINUTES

    def _evidence(self, time: float) -> Evidence:
        is_away = self._is_tracked_away
        has_left = is_away or self._is_at_exit
        limit = 60 * MOST_LIMIT if self._is_at_exit else self._limit
        is_silent = not is_away and time // 1 > (self._last + limit) // 1
        self._is_quiet = self._is_quiet or is_silent or (not has_left and self._is_unusual(time))
        on = [name for name in self._on if name not in self._dead]
        telling = max(filter(self._is_latest, on), key=self._on.__getitem__, default=None)
        is_watched = bool(set(self._exits) - self._dead) or max(self._trackers.values(), default=-1) >= 0
        onset = self._on[telling] if telling else -math.inf
        left = has_left if is_watched else None
        last = self._last if self._has_heard else -math.inf
        return Evidence(time, last, left, self._is_up(on), is_silent, self._is_quiet, on, telling, onset)

    def _is_up(self, on: list[str]) -> bool:
        elsewhere = (time for room, time in self._entered.items() if room not in ("bedroom", "hall"))
        is_elsewhere = max(elsewhere, default=-math.inf) > self._entered.get("bedroom", -math.inf) + SETTLING
        is_in_bed = any(self._roles[name].object == "bed" for name in on)
        return is_elsewhere and not is_in_bed and bool(self._bedroom - self._dead)

    def _is_latest(self, name: str) -> bool:
        """Whether nobody has been noticed in another room since it came on."""
        own = room_of(self._roles[name])
        return all(time <= self._on[name] + SETTLING for room, time in self._entered.items() if room != own)

    def _is_unusual(self, time: float) -> bool:
        if time - self._last <= QUIET_MARGIN or self._last - self._first < FEWEST_DAYS * DAY_MINUTES:
            return False
        usual = 0.0
        for start, end in self._silences:
            # The end of the latest stretch around this time of day that the silence reaches into.
            close = time + NEARBY - math.ceil((time - NEARBY - end) / DAY_MINUTES) * DAY_MINUTES
            if time - DAY_MINUTES * (MOST_DAYS + 1) < close < time:
                usual = max(usual, min(end, close) - start)
        return time - self._last > QUIET_FACTOR * usual + QUIET_MARGIN
