"""The days of one simulated resident. Times are minutes from the first midnight."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from casas.simulation.habits import Habits, Routine
from casas.simulation.knobs import K
from casas.simulation.roles import Role

HOUR, DAY = 60, 1440
# These shape the day itself, so habits.toml must have them.
SLEEP, NIGHT_TOILET, LEAVING, AWAY, ARRIVING = "sleep", "toilet_at_night", "leaving", "away", "arriving"
WALKING = "walking"


class Episode(NamedTuple):
    start: float
    end: float
    activity: str
    room: str


@dataclass(frozen=True)
class Rhythm:
    """The hours at which a household rose and went to bed, day by day. A bedtime after midnight is above 24."""

    risings: Sequence[float]
    bedtimes: Sequence[float]
    hours: dict


class Resident:
    """One person, whose own pace, hours, rooms and likings are drawn around the ``habits``."""

    def __init__(self, habits: Habits, roles: Sequence[Role], rhythm: Rhythm, random: np.random.Generator) -> None:
        self.habits, self.rhythm, self.random = habits, rhythm, random
        activities, routines = habits.activities, habits.routines
        self.minutes = {name: each.minutes * random.lognormal(0, K["len"]) for name, each in activities.items()}
        self.rooms = {name: self._usual_rooms(each.rooms, each.throughout, roles) for name, each in activities.items()}
        self.times = {name: each.times * (1 if each.times == 1 and each.is_timed else random.lognormal(0, 0.5)) for name, each in routines.items()}
        self.delay = {name: random.normal(0, 1) for name in routines}
        self.liking = {name: random.lognormal(0, 0.6) for name in activities}
        likings = np.array([weight * random.gamma(2) for weight in habits.pastimes.values()])
        self.pastimes = likings.cumsum() / likings.sum()
        self.working_days, self.outings = random.choice([0, 0.7]), random.uniform(0.5, 1.8)
        self.nightly_visits, self.dawdling = random.gamma(1.5, 0.5), random.lognormal(np.log(K["dawdle"]), 0.7)
        self.episodes: list[Episode] = []
        self.now = 0.0

    def _usual_rooms(
        self, rooms: Mapping[str, float], objects: Mapping[str, float], roles: Sequence[Role]
    ) -> tuple[list[str], np.ndarray]:
        """A home is taken to have a room such as an office only if some sensor is there."""
        present = {role.room for role in roles} | {"bedroom", "bathroom", "kitchen", "living", "hall", "entrance"}
        weights = {room: weight for room, weight in rooms.items() if room in present} or {"": 1.0}
        drawn = np.array(list(weights.values())) * self.random.gamma(1, size=len(weights))
        return list(weights), drawn.cumsum() / drawn.sum()

    def live(self, days: int) -> list[Episode]:
        for day in range(days):
            self._day(day * DAY)
        self._sleep(days * DAY)
        return [each._replace(end=min(each.end, days * DAY)) for each in self.episodes if each.start < days * DAY]

    def _day(self, midnight: float) -> None:
        random = self.random
        rising = midnight + HOUR * (random.choice(self.rhythm.risings) + random.normal(0, K["rise_sd"]))
        bedtime = midnight + HOUR * (random.choice(self.rhythm.bedtimes) + random.normal(0, K["rise_sd"]))
        bedtime = max(bedtime, rising + 8 * HOUR)
        self._sleep(rising)
        plans: list[tuple[float, Routine | float]] = [*self._absences(rising, bedtime)]
        plans += [(time, each) for name, each in self.habits.routines.items() for time in self._starts(name, midnight, rising, bedtime)]
        for time, plan in sorted(plans, key=lambda each: each[0]):
            if isinstance(plan, Routine):
                if time > self._back - (1.5 * HOUR if plan.hour else 0) and self.now < bedtime + HOUR:
                    self._pass_time(time)
                    self._follow(plan)
            elif time > self._back:
                self._pass_time(time)
                self._go_out(plan)

    _back = -np.inf

    def _starts(self, name: str, midnight: float, rising: float, bedtime: float) -> Iterator[float]:
        routine, random = self.habits.routines[name], self.random
        if not routine.is_timed:
            yield from random.uniform(rising + 20, bedtime - 20, random.poisson(self.times[name]))
        elif random.random() < self.times[name]:
            shift = (self.delay[name] + random.normal(0, 0.6)) * K["meal_sd"]
            if routine.hour is not None:
                hour = self.rhythm.hours[name]
                time = midnight + HOUR * (random.choice(hour[0], p=hour[1]) + 0.2 * shift if isinstance(hour, tuple) else hour + shift)
                yield from [time] * bool(rising + HOUR < time < bedtime)
            elif routine.after_rising is not None:
                yield rising + HOUR * (routine.after_rising + 0.3 * shift) * bool(routine.after_rising)
            elif routine.before_bed is not None:
                yield bedtime - HOUR * routine.before_bed * np.exp(0.5 * shift)

    def _absences(self, rising: float, bedtime: float) -> Iterator[tuple[float, float]]:
        random = self.random
        if random.random() < self.working_days:
            yield rising + random.uniform(25, 100), random.normal(9.5, 1.5) * HOUR
        for time in random.uniform(rising + 40, bedtime - 90, random.poisson(self.outings)):
            yield time, DAY * random.uniform(0.6, 2) if random.random() < K["trip"] else random.lognormal(np.log(100), 0.9)

    def _go_out(self, minutes: float) -> None:
        self._do(LEAVING)
        self._add(AWAY, minutes, "")
        self._add(ARRIVING, self._length(ARRIVING), "entrance")
        self._back = self.now

    def _sleep(self, until: float) -> None:
        visits = self.random.uniform(self.now, until, self.random.poisson(self.nightly_visits)) if until > self.now else []
        for time in np.sort(visits):
            if self.now + 20 < time < until - 20:
                self._do(SLEEP, time - self.now)
                self._do(NIGHT_TOILET, is_brisk=True)
        if until > self.now + 20:
            self._do(SLEEP, until - self.now, is_brisk=True)

    def _follow(self, routine: Routine) -> None:
        for name, chance in routine.steps:
            if self.random.random() < 1 - (1 - chance) ** self.liking[name]:
                self._do(name)

    def _pass_time(self, until: float) -> None:
        while until - self.now > 4:
            name = list(self.habits.pastimes)[self.pastimes.searchsorted(self.random.random())]
            self._do(name, min(self._length(name), until - self.now))

    def _length(self, name: str) -> float:
        return self.minutes[name] * self.random.lognormal(0, 0.5)

    def _do(self, name: str, minutes: float | None = None, is_brisk: bool = False) -> None:
        rooms, shares = self.rooms[name]
        room = rooms[shares.searchsorted(self.random.random())]
        if self.episodes and self.episodes[-1].room != room:
            self._add(WALKING, 0.1 + self.random.exponential(0.2 if is_brisk else self.dawdling), "hall")
        self._add(name, self._length(name) if minutes is None else minutes, room)

    def _add(self, name: str, minutes: float, room: str) -> None:
        self.episodes.append(Episode(self.now, self.now + minutes, name, room))
        self.now += minutes
