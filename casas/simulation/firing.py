"""How a household's episodes set off one sensor. Times are in minutes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from casas.simulation.habits import TIMINGS, Habits
from casas.simulation.knobs import K
from casas.simulation.residents import AWAY, WALKING, Episode
from casas.simulation.roles import OBJECTS, Role

SEEING = ("motion", "presence", "level")
# These stand in many rooms, so only an activity in their own room uses them.
ROOM_BOUND = ("door", "window", "blind", "light", "fan", "cupboard", "sink", "basin", "bin")


@dataclass(frozen=True)
class Manner:
    """How a real sensor behaves: the minutes for which it stayed ``on`` each time, and in how many a day it fired."""

    on: np.ndarray
    minutes_a_day: float

    @property
    def holds(self) -> bool:
        return bool(np.quantile(self.on, 0.75) > 1)


class Lives:
    """The episodes of all residents as arrays. ``household`` numbers those who share their sensors' quirks."""

    def __init__(self, episodes: list[Episode], household: np.ndarray, habits: Habits, days: float) -> None:
        start, end, names, rooms = zip(*episodes, strict=True)
        self.start, self.end, self.household, self.days = np.array(start), np.array(end), household, days
        self.names = [*habits.activities, WALKING]
        code = {name: number for number, name in enumerate(self.names)}
        self.activity, self.room = np.array([code[name] for name in names]), np.array(rooms)
        self.length, self.habits = self.end - self.start, habits
        self.movement = np.array([*(each.movement for each in habits.activities.values()), 3.0])[self.activity]
        self.is_first = self.room != np.roll(self.room, 1)
        self.is_last = self.room != np.roll(self.room, -1)
        self.is_away = self.activity == code[AWAY]

    def chances(self, timing: str, thing: str) -> np.ndarray:
        return np.array([*(getattr(each, timing).get(thing, 0) for each in self.habits.activities.values()), 0])[self.activity]

    def quirk(self, random: np.random.Generator, spread: float, by_activity: bool = True) -> np.ndarray:
        """A factor around 1 for each episode, which stays the same within a household and an activity."""
        factors = random.lognormal(0, spread, (self.household[-1] + 1, len(self.names)))
        return factors[self.household, self.activity if by_activity else 0]


def intervals(lives: Lives, role: Role, manner: Manner, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Return when the sensor goes on, and when it goes off."""
    n, length = len(lives.start), lives.length
    if role.object == "person":
        at_home = ~lives.is_away
        return _joined(lives.start[at_home] - 1, lives.end[at_home] + 2)
    room = role.room or OBJECTS.get(role.object, "") or "kitchen" * (role.object == "cupboard")
    thing = role.object or ("shower" if role.way == "humidity" and room == "bathroom" else "stove" if role.way == "humidity" and room == "kitchen" else "")
    here = lives.room == room if room else np.zeros(n, dtype=bool)
    sees = role.way in SEEING or (not thing and bool(room) and not role.way)
    chances = {timing: lives.chances(timing, thing) for timing in TIMINGS}
    if thing in ROOM_BOUND and room:
        chances = {timing: each * here for timing, each in chances.items()}
    if thing == "door":
        passing = (0.95 if sees else K["door"]) * (here if room else lives.room != "hall")
        if not sees and room not in ("bathroom", "toilet", "bedroom"):
            passing = passing * 0.6
        chances["at_start"], chances["at_end"] = passing * lives.is_first, passing * lives.is_last
    if thing == "light" or (not thing and role.way in ("presence", "switch")):
        chances["throughout"] = here * (lives.movement > 0.1) * 0.75 if thing else here * 0.95
    moving = lives.movement * ~lives.is_away
    rate = K["stray"] * moving * lives.quirk(random, 1, by_activity=False)
    watching = np.zeros(n)
    if sees and not thing:
        watching = here * moving * lives.quirk(random, K["cover"])
        chances["at_start"], chances["at_end"] = (0.85 * here * each for each in (lives.is_first, lives.is_last))
    elif room:
        rate += here * moving * (K["near"] if sees else K["cross"]) * lives.quirk(random, 1)
    if sees and room:
        next_door = (np.roll(here, 1) | np.roll(here, -1)) & (lives.room == "hall")
        rate += next_door * moving * K["near"] * lives.quirk(random, 1)
    if not thing and not room:
        rate += moving * 0.01 * lives.quirk(random, 2) * K["unknown"]
    quirk = lives.quirk(random, K["link"])
    odds = {timing: each / (1.003 - each) * quirk for timing, each in chances.items()}

    holds = manner.holds and role.way != "contact"
    flicker = np.maximum(moving, 0.02) * lives.quirk(random, K["cover"]) * (not holds)
    repeats = 1 + length / K["rep"]

    def at(scale):
        return {timing: 1 - 1 / (1 + scale * each) for timing, each in odds.items()}, rate * scale ** K["bg"] + watching * scale

    def expected(scale: float) -> float:
        chance, besides = at(scale)
        during = 1 + holds * 0.5 + length * -np.expm1(-scale * flicker)
        used = chance["throughout"] * during + chance["now_and_then"] * repeats + chance["at_start"] + chance["at_end"]
        return float((used + length * -np.expm1(-besides)).sum() / lives.days)

    scales = np.geomspace(1 / K["range"], K["range"], 7)
    scale = np.exp(K["fit"] * np.interp(np.log(manner.minutes_a_day), np.log([expected(each) for each in scales]), np.log(scales)))
    scale = scale * lives.quirk(random, K["fit_sd"], by_activity=False)
    chance, besides = at(scale)
    used = {timing: random.random(n) < each for timing, each in chance.items()}

    counts = used["now_and_then"] * (1 + random.poisson(repeats - 1))
    busy = besides + scale * used["throughout"] * flicker
    busy = np.minimum(busy, 2.5) + K["ghost"] * lives.quirk(random, 1.5, by_activity=False) * manner.minutes_a_day / 10
    within = np.repeat(np.arange(n), counts + random.poisson(busy * length))
    first = used["at_start"] | (used["throughout"] & (not holds))
    last = used["at_end"] | (used["throughout"] & (not holds))
    edge = np.minimum(length / 3, 0.5) * random.random(n)
    touches = np.concatenate(
        [(lives.start + edge)[first], (lives.end - edge)[last], lives.start[within] + length[within] * random.random(len(within))]
    )
    touches.sort()
    on = random.choice(manner.on, len(touches))
    is_held = holds and any(chances["throughout"])
    if is_held or sees:
        on = np.minimum(on, max(min(np.quantile(manner.on, 0.2), 1 if sees else 0.3), 0.3))
    elif role.way not in ("power", "switch", "flow"):
        # A door that is left open stays so until it is next used.
        gaps = np.diff(touches, append=np.inf) - 0.01
        on = np.where(on > 10, np.where(np.isfinite(gaps), gaps, 0.1), np.minimum(on, gaps)).clip(0.005)
    held = used["throughout"] & holds
    slack = np.minimum(length / 5, K["slack"]) * random.random((2, n))
    begins, ends = lives.start + slack[0] * lives.is_first, lives.end - slack[1] * lives.is_last + 1e-6
    return _joined(np.append(touches, begins[held]), np.append(touches + on, ends[held]))


def _joined(starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    order = starts.argsort()
    starts, ends = starts[order], np.maximum.accumulate(ends[order])
    is_apart = starts[1:] > ends[:-1]
    return starts[np.append(True, is_apart)[: len(starts)]], ends[np.append(is_apart, True)[: len(ends)]]
