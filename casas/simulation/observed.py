"""What a real log shows without any label: how each sensor behaves, the household's hours, and how many live there."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from casas.features.slices import TimeSlices
from casas.simulation.habits import Habits
from casas.simulation.roles import SEEING, Role, room_of

LATEST_MINUTES = 60 * 1440
# A longer pause of all sensors is taken for sleep or an absence, and counts as this much waking time.
LONGEST_PAUSE, EDGES_OF_A_PAUSE = 180, 30
QUARTERS = np.arange(96) / 4 + 1 / 8
# Nobody is in one of these and in another room at once.
OCCUPIED = ("bed", "seat", "desk", "table")
SHARED_HOME = 0.3


@dataclass(frozen=True)
class Manner:
    """How a real sensor behaves.

    ``on`` has the minutes for which it stayed on each time. It fires in the share ``when_up`` of the minutes in which
    someone seems to be up, if that is known, and by itself in the share ``at_night`` of the small hours.
    After a minute in which it fires, it does so again with the chance ``going_on``.
    """

    on: np.ndarray
    when_up: float | None
    at_night: float
    going_on: float
    holds: bool

    @classmethod
    def flawless(cls, role: Role) -> "Manner":
        return cls(np.array([0.5]), None, 0, 0, holds=role.way not in ("contact", "vibration", "motion"))


@dataclass(frozen=True)
class Rhythm:
    """Hours of the clock: of some risings, of some bedtimes, and of each timed routine as a chance for each quarter."""

    risings: np.ndarray
    bedtimes: np.ndarray
    routines: dict[str, np.ndarray]


def usual_rhythm(habits: Habits) -> Rhythm:
    timed = {name: each for name, each in habits.routines.items() if each.hour is not None}
    bells = {name: _bell(QUARTERS - (each.hour or 0), each.spread / 2) for name, each in timed.items()}
    chances = {name: bell / bell.sum() for name, bell in bells.items()}
    return Rhythm(np.array([habits.rising]), np.array([habits.bedtime]), chances)


class Observed:
    """It reads the last 60 days of the ``slices``, which are minutes."""

    def __init__(self, slices: TimeSlices, roles: Sequence[Role]) -> None:
        self.sensors, self.roles, self._slices = slices.sensors, list(roles), slices
        self._rows = np.arange(len(slices))[-LATEST_MINUTES:]
        signals = slices.signals(self._rows)
        self._fired, self._active, self._hours = signals.fired, signals.active, signals.hour
        self._rooms = np.array([room_of(role) for role in roles])

    def _where(self, test: Callable[[Role], bool]) -> np.ndarray:
        return np.array([test(role) for role in self.roles])

    def _held(self, *objects: str) -> np.ndarray:
        return self._where(lambda role: role.object in objects) & [manner.holds for manner in self.manners]

    def _elsewhere(self, room: str) -> np.ndarray:
        return _any_of(self._fired, (self._rooms != room) & (self._rooms != ""))

    @cached_property
    def clock_shift(self) -> float:
        """By how many hours the nights are later than usual. It is 0 unless the small hours are busy."""
        hours = self._hours.astype(int)
        busy = np.bincount(hours, self._busy, 24) / np.bincount(hours, None, 24).clip(1)
        around = np.mean([np.roll(busy, step) for step in range(-2, 3)], axis=0)
        if len(self._rows) < 2 * 1440 or around[4] < 0.6 * busy.mean():
            return 0.0
        return float((np.argmin(around) - 4 + 12) % 24 - 12)

    @cached_property
    def _busy(self) -> np.ndarray:
        """The minutes with a firing that a sleeper would not cause."""
        asleep = self._where(lambda role: role.object == "bed" or (role.room == "bedroom" and role.way in SEEING))
        return _any_of(self._fired, ~asleep)

    @cached_property
    def manners(self) -> list[Manner]:
        pauses = np.diff(np.flatnonzero(self._fired.any(axis=1)))
        up = np.where(pauses > LONGEST_PAUSE, EDGES_OF_A_PAUSE, pauses).sum() + 1
        is_night = abs((self._hours - self.clock_shift) % 24 - 3.75) < 1.75
        alone = {room: is_night & (_around(self._elsewhere(room), 5) == 0) for room in set(self._rooms)}
        manners = []
        seconds_on = self._slices.seconds_on(self._rows)
        for role, room, fired, seconds in zip(self.roles, self._rooms, self._fired.T, seconds_on, strict=True):
            if not fired.any():
                manners.append(Manner.flawless(role))
                continue
            on = seconds / 60 if len(seconds) else np.array([0.05])
            at_night = (fired & alone[room]).sum() / (is_night.sum() + 1)
            going_on = (fired[1:] & fired[:-1]).sum() / (fired.sum() + 1)
            holds = role.way != "contact" and bool(np.quantile(on, 0.75) > 1)
            manners.append(Manner(on, max(fired.sum(), 0.5) / up, at_night, going_on, holds))
        return manners

    @cached_property
    def people(self) -> int:
        """Two if there are several trackers, or if rooms are often astir while someone sits or lies in another."""
        is_still = self._active & ~self._fired & self._held(*OCCUPIED)
        both = np.zeros(len(self._rows), dtype=bool)
        for room in set(self._rooms[is_still.any(axis=0)]):
            both |= _any_of(is_still, self._rooms == room) & self._elsewhere(room)
        trackers = self._where(lambda role: role.object == "person").sum()
        return 2 if trackers > 1 or both.sum() > SHARED_HOME * self._fired.any(axis=1).sum() else 1

    def rhythm(self, habits: Habits) -> Rhythm:
        """The habits' own hours count as three more days, and routines move with the hour of rising.

        A routine in a room begins at the hour h with a chance ∝ N(h; its usual hour, its spread) · (u(h) + ū / 10),
        where u is how busy that room is.
        """
        risings, bedtimes = self._nights()
        usual = np.array([-1, 0, 1]) + self.clock_shift
        risings, bedtimes = np.append(risings, habits.rising + usual), np.append(bedtimes, habits.bedtime + usual)
        delay = self.clock_shift + 0.4 * (np.median(risings) - self.clock_shift - habits.rising)
        chances = {}
        for name, routine in habits.routines.items():
            if routine.hour is not None:
                rooms = habits.activities[routine.steps[0][0]].rooms
                use = self._use_by_hour(max(rooms, key=rooms.__getitem__, default=""))
                chance = _bell(QUARTERS - routine.hour - delay, routine.spread) * (use + use.mean() / 10 + 1e-9)
                chance *= np.where((QUARTERS - np.median(risings)) % 24 > 2.5, 1, 1e-3)
                chances[name] = chance / chance.sum()
        return Rhythm(risings, bedtimes, chances)

    def _use_by_hour(self, room: str) -> np.ndarray:
        """A minute counts by the busy minutes around it, so that cooking outweighs fetching a drink."""
        here = self._rooms == room
        busy = _any_of(self._fired, here) | _any_of(self._active, here & self._held("stove", "microwave"))
        counts = np.bincount((self._hours * 4).astype(int), busy * _around(busy, 10), len(QUARTERS))
        return _bell(QUARTERS[:, None] - QUARTERS, 0.6) @ counts

    def _nights(self) -> tuple[np.ndarray, np.ndarray]:
        """A night is four to 14 hours in bed, or else without much astir. A visit to the toilet does not end it."""
        if (beds := self._held("bed")).any():
            is_up = _around(_any_of(self._active, beds), 15) == 0
        else:
            busy = self._busy | _any_of(self._active, self._held(*OCCUPIED))
            is_up = busy & (_around(_around(busy, 3) > 0, 30) > 18)
        up, hours = np.flatnonzero(is_up), (self._hours - self.clock_shift) % 24
        bedtimes, risings = (hours[up[:-1]] - 12) % 24 + 12, hours[up[1:]]
        is_night = (abs(np.diff(up) / 60 - 9) < 5) & (abs(bedtimes - 24) < 5) & (risings > 3.5) & (risings < 14)
        return risings[is_night] + self.clock_shift, bedtimes[is_night] + self.clock_shift


def _any_of(flags: np.ndarray, sensors: np.ndarray) -> np.ndarray:
    return np.asarray(flags[:, sensors].any(axis=1))


def _around(flags: np.ndarray, reach: int) -> np.ndarray:
    return np.convolve(flags, np.ones(2 * reach + 1))[reach:-reach]


def _bell(hours: np.ndarray, spread: float) -> np.ndarray:
    return np.exp(-0.5 * (((hours + 12) % 24 - 12) / spread) ** 2)
