"""The last two days, minute by minute, with the user's answers above them. Minutes are counted from 1970."""

from collections import deque
from collections.abc import Mapping
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pandas as pd

from hdatune.days.nights import EVENING, MORNING, nights
from hdatune.days.topics import SLEEP
from hdatune.live.now.clock import Clock
from hdatune.live.now.state import Night
from hdatune.tasks.homes.minutes import DAY_MINUTES

KEPT_MINUTES = 2 * DAY_MINUTES
# A night is over once its sleeper has been up so long by day, and is last night's for so long.
RISEN_MINUTES, LAST_NIGHT_MINUTES = 15, 30 * 60


class Minute(NamedTuple):
    """The model's own ``activity``, and the ``steady`` one that was shown as the minute ended."""

    number: int
    activity: str
    confidence: float
    steady: str | None


class Answered(NamedTuple):
    first: int
    stop: int
    activity: str


class Recent:
    def __init__(self, clock: Clock) -> None:
        self._clock, self.minutes = clock, deque[Minute](maxlen=KEPT_MINUTES)
        self.answers = list[Answered]()
        self._night: Night | None = None
        self._sleep = list[tuple[int, int]]()

    def answer_at(self, minute: int) -> Answered | None:
        return next((each for each in reversed(self.answers) if each.first <= minute < each.stop), None)

    def _given(self, first: int, count: int) -> np.ndarray:
        self.answers = [each for each in self.answers if each.stop > first]
        given = np.full(count, None, dtype=object)
        for each in self.answers:
            given[max(each.first - first, 0) : each.stop - first] = each.activity
        return given

    def told(self, present: Minute | None, with_answers: bool) -> tuple[np.ndarray, ...]:
        """Return the minutes' numbers, activities and confidences, and whether each was given by the user."""
        rows = [*self.minutes, *filter(None, [present])]
        numbers, names, confidence = (np.array([row[at] for row in rows], kind) for at, kind in enumerate("qOd"))
        given = self._given(numbers[0], len(rows)) if with_answers else np.full(len(rows), None)
        is_given = pd.notna(given)
        return numbers, np.where(is_given, given, names), np.where(is_given, 1, confidence), is_given

    def last_night(self, topics: Mapping[str, str]) -> Night | None:
        """While a night goes on, or is taken up again, the one that was last found stands."""
        if not self.minutes:
            return None
        first, now, sleep = self.minutes[0].number, self.minutes[-1].number + 1, list[tuple[int, int]]()
        given, start = self._given(first, len(self.minutes)).tolist(), first
        for is_asleep, run in groupby(
            topics.get(a or b.steady or "") == SLEEP for a, b in zip(given, self.minutes, strict=True)
        ):
            stop = start + len(list(run))
            sleep += [(start, stop)] * is_asleep
            start = stop
        # One that began with the first minute may have begun before it.
        sleep, is_day = [each for each in sleep if each[0] > first], MORNING <= self._clock.shown(now).hour < EVENING
        is_over = not sleep or (is_day and now - sleep[-1][1] >= RISEN_MINUTES)
        if sleep != self._sleep and (is_over or self._night is None):
            self._sleep, self._night = sleep * is_over, self._latest(sleep, now if is_over else now - 6 * 60)
        is_current = self._night and now - self._clock.read(self._night.rising) / 60e6 <= LAST_NIGHT_MINUTES
        return self._night if is_current else None

    def _latest(self, sleep: list[tuple[int, int]], before: float) -> Night | None:
        if not sleep:
            return None
        spans = pd.DataFrame(
            [[*map(self._clock.shown, each), SLEEP] for each in sleep], columns=["start", "end", "activity"]
        )
        found = nights(spans, spans[:0])
        found = found[found["rising"] <= self._clock.shown(before)]
        if found.empty:
            return None
        bedtime, rising, hours, interruptions, _ = found.iloc[-1]
        return Night(bedtime.to_pydatetime(), rising.to_pydatetime(), float(hours), int(interruptions))
