"""The days of one simulated resident. Times are minutes from the first midnight."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from casas.simulation.habits import ARRIVING, AWAY, LEAVING, NIGHT_TOILET, SLEEP, Habits, Routine, Weights
from casas.simulation.observed import QUARTERS, Rhythm

HOUR, DAY = 60, 1440
WALKING = ""
# A home is taken to have any other room only if some sensor is there.
USUAL_ROOMS = frozenset({"bedroom", "bathroom", "kitchen", "living", "hall", "entrance"})


class Episode(NamedTuple):
    start: float
    end: float
    activity: str
    room: str


class Resident:
    """One person, whose own pace, hours, rooms and likings are drawn around the ``habits``."""

    def __init__(self, habits: Habits, rooms: Collection[str], rhythm: Rhythm, random: np.random.Generator) -> None:
        self.habits, self.rhythm, self.random = habits, rhythm, random
        activities, routines, rooms = habits.activities, habits.routines, USUAL_ROOMS | {*rooms}
        self.minutes = {name: each.minutes * random.lognormal(0, 0.4) for name, each in activities.items()}
        self.likings = {name: random.lognormal(0, 0.6) for name in activities}
        self.rooms = {
            name: self._preferences(
                {room: weight for room, weight in each.rooms.items() if weight and room in rooms}, 1
            )
            for name, each in activities.items()
        }
        self.pastimes = self._preferences(habits.pastimes, 2)
        self.keenness = {name: random.lognormal(0, 0.5) for name in routines}
        self.delays = {name: random.normal() for name in routines}
        self.has_job, self.outings = random.random() < habits.with_job, habits.outings * random.uniform(0.45, 1.55)
        self.nightly_visits, self.dawdling = (
            habits.nightly_visits * random.gamma(1.5, 1 / 1.5),
            random.lognormal(0, 0.7),
        )
        self.episodes: list[Episode] = []
        self.now, self.returned = 0.0, -np.inf

    def _preferences(self, weights: Weights, steadiness: float) -> tuple[list[str], np.ndarray]:
        drawn = np.array(list(weights.values()) or [1]) * self.random.gamma(steadiness, size=len(weights) or 1)
        return list(weights) or [""], drawn.cumsum() / drawn.sum()

    def _choose(self, preferences: tuple[list[str], np.ndarray]) -> str:
        return preferences[0][preferences[1].searchsorted(self.random.random())]

    def live(self, days: int) -> list[Episode]:
        """Return episodes that follow one another from the first midnight to the last."""
        # Whoever keeps odd hours is in the middle of a day at midnight.
        midnight = -DAY * (np.median(self.rhythm.bedtimes) > 27)
        self.now = midnight + min(HOUR * (self.rhythm.risings.min() - 8), 0)
        while self.now < days * DAY:
            self._day(midnight, days * DAY)
            midnight += DAY
        within = [each for each in self.episodes if each.end > 0 and each.start < days * DAY]
        return [each._replace(start=max(each.start, 0), end=min(each.end, days * DAY)) for each in within]

    def _day(self, midnight: float, end: float) -> None:
        rising, bedtime = (
            midnight + HOUR * (self.random.choice(hours) + self.random.normal(0, 0.6))
            for hours in (self.rhythm.risings, self.rhythm.bedtimes)
        )
        bedtime = max(bedtime, rising + 8 * HOUR)
        self._sleep(rising)
        if self.now >= end:
            return
        plans: list[tuple[float, Routine | float]] = [*self._absences(rising, bedtime)]
        for name, routine in self.habits.routines.items():
            plans += [(time, routine) for time in self._starts(name, routine, rising, bedtime)]
        for time, plan in sorted(plans, key=lambda each: each[0]):
            # A meal that was narrowly missed is made up for.
            grace = 1.5 * HOUR * (isinstance(plan, Routine) and plan.hour is not None)
            if time > self.returned - grace and self.now < bedtime + HOUR:
                self._pass_time(time)
                self._follow(plan) if isinstance(plan, Routine) else self._go_out(plan)

    def _starts(self, name: str, routine: Routine, rising: float, bedtime: float) -> Iterator[float]:
        random, times = self.random, routine.times * self.keenness[name]
        shift = 0.9 * (self.delays[name] + random.normal(0, 0.6))
        if not routine.is_timed:
            yield from random.uniform(rising + 20, bedtime - 20, random.poisson(times))
        elif routine.times < 1 and random.random() >= times:
            return
        elif routine.after_rising is not None:
            yield rising + HOUR * (routine.after_rising + 0.3 * shift) * bool(routine.after_rising)
        elif routine.before_bed is not None:
            yield bedtime - HOUR * routine.before_bed * np.exp(0.5 * shift)
        else:
            hour = QUARTERS[self.rhythm.routines[name].cumsum()[:-1].searchsorted(random.random())] + 0.2 * shift
            if rising + HOUR < (time := rising + (HOUR * hour - rising) % DAY) < bedtime:
                yield time

    def _absences(self, rising: float, bedtime: float) -> Iterator[tuple[float, float]]:
        """Yield the start and the length of a working day, of outings, and now and then of a night away."""
        random = self.random
        if self.has_job and random.random() < 5 / 7:
            yield rising + random.uniform(25, 100), abs(random.normal(9.5, 1.5)) * HOUR
        for time in random.uniform(rising + 40, bedtime - 90, random.poisson(self.outings)):
            yield time, DAY * random.uniform(0.6, 2) if random.random() < 0.04 else random.lognormal(np.log(100), 0.9)

    def _go_out(self, minutes: float) -> None:
        self._do(LEAVING)
        self._add(AWAY, minutes, "")
        self._add(ARRIVING, self._length(ARRIVING), self._choose(self.rooms[ARRIVING]))
        self.returned = self.now

    def _sleep(self, until: float) -> None:
        for time in np.sort(
            self.now + (until - self.now) * self.random.random(self.random.poisson(self.nightly_visits))
        ):
            if self.now + 20 < time < until - 20:
                self._do(SLEEP, time - self.now)
                self._do(NIGHT_TOILET, is_brisk=True)
        if until > self.now + 20:
            self._do(SLEEP, until - self.now, is_brisk=True)

    def _follow(self, routine: Routine) -> None:
        for name, chance in routine.steps:
            if self.random.random() < 1 - (1 - chance) ** self.likings[name]:
                self._do(name)

    def _pass_time(self, until: float) -> None:
        while until - self.now > 4:
            name = self._choose(self.pastimes)
            self._do(name, min(self._length(name), until - self.now))

    def _length(self, name: str) -> float:
        return self.minutes[name] * self.random.lognormal(0, 0.5)

    def _do(self, name: str, minutes: float | None = None, is_brisk: bool = False) -> None:
        room = self._choose(self.rooms[name])
        if self.episodes and self.episodes[-1].room != room:
            self._add(WALKING, 0.1 + self.random.exponential(0.2 if is_brisk else self.dawdling), "hall")
        self._add(name, self._length(name) if minutes is None else minutes, room)

    def _add(self, name: str, minutes: float, room: str) -> None:
        self.episodes.append(Episode(self.now, self.now + minutes, name, room))
        self.now += minutes
