"""How simulated lives set off one sensor. Times are in minutes.

An episode uses the sensor's object with a chance, and also sets it off at a rate. Both are then scaled by one factor
s, so that the sensor fires about as often as the real one: the odds of a use by s, and stray firings by s^1.5.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from casas.simulation.habits import TIMINGS
from casas.simulation.lives import Lives
from casas.simulation.observed import Manner
from casas.simulation.roles import SEEING, Role, room_of

# These stand in many rooms, so only an activity in their own room uses them.
ROOM_BOUND = ("door", "window", "blind", "light", "fan", "cupboard", "sink", "basin", "bin")
DOORS_THAT_ARE_SHUT = ("bathroom", "toilet", "bedroom")
# What makes a room's air damp.
STEAM = {"bathroom": "shower", "kitchen": "stove"}
# Stray firings for each movement: in any room, for a sensor of no known place, in its room, and within its sight.
ANYWHERE, UNPLACED, IN_ITS_ROOM, IN_SIGHT = 0.002, 0.03, 0.02, 0.15
MINUTES_BETWEEN_USES = 6
SCALES = np.geomspace(0.1, 10, 7)
# How far the scale follows the real sensor's rate, and how far its keenness follows the real one's bursts.
TRUST_IN_RATE, TRUST_IN_BURSTS = 0.8, 0.7


@dataclass(frozen=True)
class Sensor:
    """A simulated sensor, which is the ``ordinal``-th on its object. One that ``sees`` is set off from afar."""

    lives: Lives
    role: Role
    manner: Manner
    random: np.random.Generator
    ordinal: int = 0

    @cached_property
    def room(self) -> str:
        return room_of(self.role)

    @cached_property
    def here(self) -> np.ndarray:
        return (self.lives.room == self.room) & bool(self.room)

    @cached_property
    def sees(self) -> bool:
        return self.role.way in SEEING

    @cached_property
    def thing(self) -> str:
        """A sensor of which only the room is known is taken to be on something that is opened there."""
        if self.role.object == "fridge" and self.role.way == "power":  # its compressor runs by itself
            return ""
        guess = STEAM.get(self.room, "") if self.role.way == "humidity" else "cupboard" * (not self.role.way)
        return self.role.object or guess * bool(self.room)

    @cached_property
    def chances(self) -> dict[str, np.ndarray]:
        """For each timing, the chance that each episode sets the sensor off then."""
        lives, here, thing = self.lives, self.here, self.thing
        within = here if thing in ROOM_BOUND and self.room else 1
        chances = {timing: lives.chances(timing, thing) * within for timing in TIMINGS}
        if thing == "door" or (self.sees and not thing):
            chance = 0.9 if self.sees else 0.7 if self.room in DOORS_THAT_ARE_SHUT else 0.4
            passing = chance * (here if self.room or not thing else ~lives.is_walking & ~lives.is_away)
            chances |= {"at_start": passing * lives.enters, "at_end": passing * lives.leaves}
        if thing == "light":
            chances["throughout"] = 0.75 * here * lives.is_up
        elif not thing and self.role.way in ("presence", "switch"):
            chances["throughout"] = 0.95 * here
        return chances

    def _strays(self) -> np.ndarray:
        lives, here, random = self.lives, self.here, self.random
        share = ANYWHERE * lives.quirk(random, 1, by_activity=False)
        if not self.room and not self.thing:
            share += UNPLACED * lives.quirk(random, 2)
        if self.thing or not self.sees:
            share += here * (IN_SIGHT if self.sees else IN_ITS_ROOM) * lives.quirk(random, 1)
        if self.sees:
            share += (np.roll(here, 1) | np.roll(here, -1)) * lives.is_walking * IN_SIGHT * lives.quirk(random, 1)
        return share * lives.movement

    def _fitted(self) -> tuple[dict[str, np.ndarray], np.ndarray, np.ndarray]:
        """Return the chances, the firings a minute besides any use, and those during a use that it does not hold."""
        lives, manner, random, length = self.lives, self.manner, self.random, self.lives.length
        strays, quirk = self._strays(), lives.quirk(random, 0.7)
        odds = {timing: each / (1.003 - each) * quirk for timing, each in self.chances.items()}
        watching = (self.sees and not self.thing) * self.here * lives.movement * lives.quirk(random, 0.7)
        flicker = (not manner.holds) * lives.movement.clip(0.02) * lives.quirk(random, 0.7)

        def chances_at(scale: float | np.ndarray) -> dict[str, np.ndarray]:
            return {timing: 1 - 1 / (1 + scale * each) for timing, each in odds.items()}

        def rate_at(scale: float) -> float:
            chance, during = chances_at(scale), 1 + manner.holds / 2 + length * _any(scale * flicker)
            uses = chance["throughout"] * during + chance["now_and_then"] * (1 + length / MINUTES_BETWEEN_USES)
            besides = length * _any(strays * scale**1.5 + watching * scale)
            return float((uses + chance["at_start"] + chance["at_end"] + besides).sum() / people_up)

        def bursts_at(scale: float) -> float:
            fires = _any(scale * (watching + (self.chances["throughout"] > 0.5) * flicker))
            return float((length * fires**2).sum() / (((length + 1) * fires).sum() + 1e-9))

        people_up = length[lives.is_up & (lives.person == 0)].sum()
        fitted, keenness = 1.0, np.ones(len(lives))
        if manner.when_up:
            rates = np.log([rate_at(each) + 1e-9 for each in SCALES])
            fitted = np.exp(TRUST_IN_RATE * np.interp(np.log(manner.when_up), rates, np.log(SCALES)))
        if manner.when_up and not manner.holds and (bursts := [bursts_at(each) for each in SCALES])[-1]:
            keen = np.exp(np.interp(manner.going_on, bursts, np.log(SCALES)))
            keenness[lives.is_up] = (keen / fitted) ** TRUST_IN_BURSTS
        scale = fitted * lives.quirk(random, 0.4, by_activity=False)
        return chances_at(scale), strays * scale**1.5 + watching * scale * keenness, flicker * scale * keenness

    def _by_itself(self) -> np.ndarray:
        """What fires alone at night is set off by a sleeper if it is in the bedroom, and otherwise by nobody."""
        lives, manner = self.lives, self.manner
        is_due = ~lives.is_up & ~lives.is_away if self.room == "bedroom" else lives.person == 0
        nightly = -1.5 * np.log1p(-manner.at_night) * is_due * lives.quirk(self.random, 0.8, by_activity=False)
        return nightly + 0.02 * (manner.when_up or 0) * lives.quirk(self.random, 1.5, by_activity=False)

    def intervals(self) -> tuple[np.ndarray, np.ndarray]:
        """Return when the sensor goes on, and when it goes off."""
        lives, random, length, holds = self.lives, self.random, self.lives.length, self.manner.holds
        if self.role.object == "person":
            last = np.zeros(lives.household[-1] + 1, dtype=int)
            np.maximum.at(last, lives.household, lives.person)
            at_home = ~lives.is_away & (lives.person == self.ordinal % (last[lives.household] + 1))
            return _joined(lives.start[at_home] - 1, lives.end[at_home] + 2)
        chances, besides, flicker = self._fitted()
        used = {timing: random.random(len(lives)) < each for timing, each in chances.items()}
        rate = (besides + used["throughout"] * flicker).clip(max=2.5) + self._by_itself()
        counts = used["now_and_then"] * (1 + random.poisson(length / MINUTES_BETWEEN_USES))
        within = np.repeat(np.arange(len(lives)), counts + random.poisson(rate * length))
        edges, pulsed = np.minimum(length / 4, 0.5) * random.random((2, len(lives))), used["throughout"] & (not holds)
        touches = [
            (lives.start + edges[0])[used["at_start"] | pulsed],
            (lives.end - edges[1])[used["at_end"] | pulsed],
            lives.start[within] + length[within] * random.random(len(within)),
        ]
        starts, held = np.sort(np.concatenate(touches)), used["throughout"] & holds
        begins, ends = lives.start + edges[0] * lives.enters, lives.end - edges[1] * lives.leaves + 1e-6
        return _joined(np.append(starts, begins[held]), np.append(starts + self._stays_on(starts), ends[held]))

    def _stays_on(self, touches: np.ndarray) -> np.ndarray:
        """After a touch it stays on as the real one did. Of a sensor that follows people, only its lag counts."""
        on = self.random.choice(self.manner.on, len(touches))
        if self.sees:
            return np.minimum(on, np.quantile(self.manner.on, 0.2).clip(0.3, 2))
        if self.manner.holds and self.chances["throughout"].any():
            return np.minimum(on, 0.3)
        if self.role.way in ("power", "switch", "flow"):
            return on
        # A door that is left open stays so until it is next used.
        gaps = np.diff(touches, append=touches[-1:] + 0.1) - 0.01
        return np.where(on > 10, gaps, np.minimum(on, gaps)).clip(0.005)


def _any(rate: np.ndarray) -> np.ndarray:
    """Return the chance of a firing in a minute."""
    return -np.expm1(-rate)


def _joined(starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    order = starts.argsort()
    starts, ends = starts[order], np.maximum.accumulate(ends[order])
    is_apart = starts[1:] > ends[:-1]
    return starts[np.append(True, is_apart)[: len(starts)]], ends[np.append(is_apart, True)[: len(ends)]]
