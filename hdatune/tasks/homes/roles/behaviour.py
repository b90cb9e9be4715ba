"""What a sensor's firings tell of its role, where its name is silent. A wrong role is worse than none."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from casas import TimeSlices
from casas.simulation import OBJECTS, Role

DAY = 1440
LONGEST_LOOK, FEWEST_DAYS, FEWEST_EPISODES = 28 * DAY, 3, 8
# In minutes: the pause that ends an episode, a long hold, a long silence, and the distance of firings that go together.
PAUSE, LONG_HOLD, LONG_SILENCE, NEAR = 5, 10, 45, 1
NIGHT, DAYTIME = (2, 5), (10, 19)
HELD_WAYS = ("", "pressure", "presence")
APPLIANCES = ("washer", "dryer", "dishwasher", "microwave", "stove")


class Behaviour:
    """The last four weeks of the sensors in ``slices``, with the ``roles`` that their names gave them."""

    def __init__(self, slices: TimeSlices, roles: Mapping[str, Role]) -> None:
        rows = np.arange(len(slices))[-LONGEST_LOOK:]
        self._roles, self._minutes, self._days = (
            [roles[name] for name in slices.sensors],
            slices.numbers[rows],
            len(rows) / DAY,
        )
        signals = slices.signals(rows)
        self._hours, self._active, self._fired = signals.hour, signals.active, signals.fired
        self._firings = [own[own >= self._minutes[0]] for own in slices.firings()]
        self._seconds_on = slices.seconds_on(rows)
        self._others = self._fired.sum(axis=1)

    def roles(self) -> list[Role]:
        """Return the roles with what behaviour adds. It never changes what a name says."""
        if self._days < FEWEST_DAYS:
            return self._roles
        for step in (self._way, self._furniture, self._way_out, self._room):
            self._roles = [_completed(role, step(sensor, role)) for sensor, role in enumerate(self._roles)]
        return self._roles

    def _within(self, hours: tuple[int, int]) -> np.ndarray:
        return (self._hours >= hours[0]) & (self._hours < hours[1])

    def _starts(self, sensor: int) -> np.ndarray:
        own = self._firings[sensor]
        return own[np.diff(own, prepend=-np.inf) > PAUSE]

    def _way(self, sensor: int, role: Role) -> Role | None:
        """A motion sensor sends many short pulses, and an appliance is on for longer than its door is open."""
        seconds = self._seconds_on[sensor]
        if role.way or len(seconds) < FEWEST_EPISODES:
            return None
        usual, daily = float(np.median(seconds)), len(seconds) / self._days
        if role.object in APPLIANCES:
            return Role(way="power" if usual >= 40 else "contact", evidence=f"usually on for {usual:,.0f} s")
        is_pulsed = np.quantile(seconds, 0.95) <= 300 and len(seconds) >= 2.5 * len(self._starts(sensor))
        if not role.object and is_pulsed and daily >= 30:
            return Role(way="motion", evidence=f"{daily:,.0f} short pulses a day, in bursts")
        return None

    def _furniture(self, sensor: int, role: Role) -> Role | None:
        """While someone lies or sits, little else fires. That tells a bed or a seat from a door that is left open."""
        if role.object or role.way not in HELD_WAYS or role.room not in ("", "bedroom", "living"):
            return None
        edges = np.flatnonzero(np.diff(self._active[:, sensor], prepend=False, append=False)).reshape(-1, 2)
        holds = edges[np.diff(edges)[:, 0] >= LONG_HOLD]
        if len(holds) < max(self._days / 2, FEWEST_DAYS):
            return None
        held = np.zeros(len(self._hours), dtype=bool)
        for start, stop in holds:
            held[start + 1 : stop - 1] = True
        is_busy, is_night, is_day = self._others > self._fired[:, sensor], self._within(NIGHT), self._within(DAYTIME)
        by_night, by_day = held[is_night].mean(), held[is_day].mean()
        if (self._days * 45 > held.sum()) or is_busy[held].mean() > is_busy[~held & ~is_night].mean() / 2:
            return None
        is_room = role.way == "presence"
        if by_night >= 0.6 and by_day <= 0.15 and role.room != "living":
            evidence = f"held through {by_night:.0%} of the night and {by_day:.0%} of the day, while little else fires"
            return Role("bedroom", *("", "") if is_room else ("bed", "pressure"), evidence=evidence)
        if by_night <= 0.15 and len(holds) >= 2 * self._days and role.room != "bedroom" and not is_room:
            evidence = (
                f"held for {held.sum() / 60 / self._days:.1f} hours a day, seldom at night, while little else fires"
            )
            return Role("", "seat", "pressure", evidence)
        return None

    def _way_out(self, sensor: int, role: Role) -> Role | None:
        """The front door fires just before and just after the long silences of the day, and seldom otherwise."""
        is_known = any(each.object == "front_door" for each in self._roles)
        if is_known or role.object not in ("", "door") or role.room not in ("", "hall", "entrance"):
            return None
        if role.way not in ("", "contact", "motion") or len(starts := self._starts(sensor)) < FEWEST_EPISODES:
            return None
        busy = np.flatnonzero(self._others)
        is_long = (np.diff(busy) >= LONG_SILENCE) & (self._hours[busy[:-1]] >= 6) & (self._hours[busy[:-1]] < 20)
        begins, ends = busy[:-1][is_long], busy[1:][is_long]
        sitting = [number for number, each in enumerate(self._roles) if each.object in ("bed", "seat")]
        is_empty = ~self._active[:, sitting][(begins + ends) // 2].any(axis=1)
        fired, begins, ends = self._fired[:, sensor], begins[is_empty], ends[is_empty]
        count = int(((fired[begins] | fired[begins - 1]) & fired[ends]).sum())
        if count < max(FEWEST_EPISODES / 2, 0.4 * len(begins), 0.2 * len(starts)):
            return None
        evidence = f"fires before and after {count} of the day's {len(begins)} long silences"
        if role.way == "motion":
            return Role("entrance", evidence=evidence)
        return Role("entrance", "front_door", "contact", evidence)

    def _room(self, sensor: int, role: Role) -> Role | None:
        """A sensor is in the room whose sensors fire nearest to it in time, if that is nearly always the same one."""
        if role.room or OBJECTS.get(role.object) or role.object == "person":
            return None
        starts = self._starts(sensor)
        rooms = [each.room or OBJECTS.get(each.object, "") for each in self._roles]
        placed = [number for number, room in enumerate(rooms) if room and len(self._firings[number])]
        if len(starts) < FEWEST_EPISODES or len({rooms[number] for number in placed}) < 2:
            return None
        gaps = np.array([_distances(starts, self._firings[number]) for number in placed])
        nearest = np.array([rooms[number] for number in placed])[gaps.argmin(axis=0)][gaps.min(axis=0) <= NEAR]
        names, counts = np.unique(nearest, return_counts=True)
        if counts.max(initial=0) < max(0.8 * len(nearest), 0.5 * len(starts)):
            return None
        room = str(names[counts.argmax()])
        return Role(room, evidence=f"fires with the sensors of the {room} in {counts.max()} of {len(starts)} episodes")


def _distances(times: np.ndarray, firings: np.ndarray) -> np.ndarray:
    bounded = np.concatenate([[-np.inf], firings, [np.inf]])
    after = bounded.searchsorted(times)
    return np.minimum(bounded[after] - times, times - bounded[after - 1])


def _completed(role: Role, found: Role | None) -> Role:
    if found is None:
        return role
    thing = found.object if role.object in ("", "door") and found.object else role.object
    evidence = "; ".join(filter(None, [role.evidence, f"behaviour: {found.evidence}"]))
    completed = Role(role.room or found.room, thing, role.way or found.way, role.evidence)
    return role if completed == role else replace(completed, evidence=evidence)
