"""The episodes of many simulated households, one household after the other, as arrays. Times are in minutes."""

from typing import Protocol

import numpy as np

from casas.simulation.habits import AWAY, Activity, Habits
from casas.simulation.observed import Rhythm
from casas.simulation.residents import DAY, WALKING, Resident
from casas.simulation.roles import Role

# An activity with less movement than this is sleep, or an absence.
STILL = 0.1
# So many households differ from the number of people that the log suggests.
DOUBTED = 0.1


class Setting(Protocol):
    """What is known of the home in which they live, as `Observed` finds it."""

    @property
    def roles(self) -> list[Role]: ...

    @property
    def people(self) -> int: ...

    def rhythm(self, habits: Habits) -> Rhythm: ...


class Lives:
    """``person`` numbers the residents within each ``household``. ``people`` is None if it is to be guessed."""

    def __init__(
        self, observed: Setting, habits: Habits, people: int | None, households: int, days: int, seed: int
    ) -> None:
        random, rhythm = np.random.default_rng([seed, 0]), observed.rhythm(habits)
        rooms, rows = {role.room for role in observed.roles}, []
        for household in range(households):
            size = people or (3 - observed.people if random.random() < DOUBTED else observed.people)
            for person in range(size):
                rows += [(*each, household, person) for each in Resident(habits, rooms, rhythm, random).live(days)]
        start, end, names, self.room, self.household, self.person = map(np.array, zip(*rows, strict=True))
        self.start, self.end = (each + self.household * days * DAY for each in (start, end))
        self.length, self.days = end - start, households * days
        self.names, self.activity = np.unique(names, return_inverse=True)
        self._activities = [habits.activities.get(name) or Activity(movement=3) for name in self.names]
        self.movement = np.array([each.movement for each in self._activities], dtype=float)[self.activity]
        self.is_away, self.is_walking = names == AWAY, names == WALKING
        self.is_up = self.movement > STILL
        self.enters, self.leaves = (self.room != np.roll(self.room, step) for step in (1, -1))

    def __len__(self) -> int:
        return len(self.start)

    def chances(self, timing: str, thing: str) -> np.ndarray:
        """Return the chance that each episode uses an object at that timing."""
        return np.array([getattr(each, timing).get(thing, 0.0) for each in self._activities])[self.activity]

    def quirk(self, random: np.random.Generator, spread: float, by_activity: bool = True) -> np.ndarray:
        """Return a log-normal factor for each episode, which is the same throughout a household or its activity."""
        factors = random.lognormal(0, spread, (self.household[-1] + 1, len(self.names)))
        return factors[self.household, self.activity if by_activity else 0]
