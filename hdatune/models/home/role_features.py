"""Features that use what each sensor watches, so that they mean the same in simulated days and in real ones."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from casas import TimeSlices
from casas.features import Signals
from casas.simulation import Role, room_of

WINDOWS, COUNTED_MINUTES, LAG_MINUTES, LONGEST_STAY = (3, 20), (3, 10), 3, 600
# These stand all over a home, so two of them have nothing in common.
EVERYWHERE = ("", "door", "light", "cupboard")


@dataclass(frozen=True)
class RoleFeatures:
    """``groups`` and ``rooms`` list sensors' columns. Of the ``momentary`` sensors only the firings count.

    The sensors of a room, or of one kind of object, form a group, which is read as one more sensor. Beside the usual
    features each has the number of minutes in which it fires nearby, how long before a silence it fired, and whether
    it fires during the present stay in a room. A stay lasts from one firing in another room to the next.
    """

    groups: Sequence[Sequence[int]]
    rooms: Sequence[Sequence[int]]
    momentary: Sequence[bool]
    look_ahead: bool

    @classmethod
    def of(cls, roles: Sequence[Role], look_ahead: bool) -> "RoleFeatures":
        groups, rooms = defaultdict[tuple[str, str], list[int]](list), defaultdict[str, list[int]](list)
        for column, role in enumerate(roles):
            if room := room_of(role):
                groups["room", room].append(column)
            if room not in ("", "hall"):
                rooms["bathroom" if room == "toilet" else room].append(column)
            if role.object not in EVERYWHERE:
                groups["object", role.object].append(column)
        # Nobody says which state of a contact is open, or who leaves which door so.
        momentary = [role.way == "contact" or not (role.room or role.object) for role in roles]
        return cls([each for each in groups.values() if len(each) > 1], list(rooms.values()), momentary, look_ahead)

    def matrix(
        self, slices: TimeSlices, rows: np.ndarray, hour_noise: np.ndarray | float = 0, signals: Signals | None = None
    ) -> np.ndarray:
        """``signals`` are those of the ``rows``, if the caller has them."""
        causal = not self.look_ahead
        own = signals or slices.signals(rows, causal)
        active = np.where(self.momentary, own.fired, own.active)
        signals = Signals(
            own.hour + hour_noise,
            *(self._pooled(each, np.any) for each in (active, own.fired)),
            *(self._pooled(each, np.min) for each in (own.since, own.until)),
        )
        sides = [signals.since, signals.until][: 1 + self.look_ahead]
        quiet = [side.min(axis=1, keepdims=True) for side in sides]
        blocks = [*signals.by_sensor(WINDOWS, causal).values(), *self._counts(slices, rows)]
        blocks += [np.exp((least - side).clip(-100) / LAG_MINUTES) for side, least in zip(sides, quiet, strict=True)]
        general = [*signals.general(causal).values(), np.log1p(np.sum(quiet, axis=0)[:, 0].clip(max=LONGEST_STAY))]
        if len(self.rooms) > 1:
            stay = self._stay(sides)
            general += [*np.log1p(stay), np.log1p(stay.sum(axis=0)), np.exp(-stay.sum(axis=0) / 6)]
            blocks.append(np.any([side < own.clip(0.5)[:, None] for side, own in zip(sides, stay, strict=True)], 0))
        # They stand twice, or among hundreds of columns a forest would seldom try them.
        return np.vstack([*general, *general, *(block.T for block in blocks)], dtype=np.float32).T

    def _pooled(self, values: np.ndarray, pool: Callable[..., np.ndarray]) -> np.ndarray:
        return np.column_stack([values, *(pool(values[:, group], axis=1) for group in self.groups)])

    def _counts(self, slices: TimeSlices, rows: np.ndarray) -> list[np.ndarray]:
        now = slices.numbers[rows]
        reach = 2 * max(COUNTED_MINUTES)
        fired = [
            np.unique(each[slice(*each.searchsorted([now.min() - reach, now.max() + reach + 1]))].astype(np.int64))
            for each in slices.firings(causal=not self.look_ahead)
        ]
        fired += [np.unique(np.concatenate([fired[column] for column in group])) for group in self.groups]
        ends = [now + window * self.look_ahead for window in COUNTED_MINUTES]
        return [
            np.sqrt(np.array([own.searchsorted(end, "right") - own.searchsorted(end - 2 * window) for own in fired])).T
            for end, window in zip(ends, COUNTED_MINUTES, strict=True)
        ]

    def _stay(self, sides: list[np.ndarray]) -> np.ndarray:
        """Return the minutes since a sensor fired outside the present room, and until one does."""
        by_room = np.array([[side[:, room].min(axis=1) for room in self.rooms] for side in sides])
        present = (by_room[0] + self.look_ahead * by_room[-1].clip(max=500) / 1000).argmin(axis=0)
        by_room[:, present, np.arange(len(present))] = LONGEST_STAY
        return by_room.min(axis=1).clip(max=LONGEST_STAY)
