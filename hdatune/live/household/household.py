"""The parts of the household's database, and what concerns several of them."""

from datetime import date, timedelta
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from casas import OTHER_ACTIVITY
from hdatune.days.summary import summarise_days
from hdatune.errors import InputError
from hdatune.live.household.activities import Activities
from hdatune.live.household.answers import Answer, Answers
from hdatune.live.household.clock import DAY, HOUR, MINUTE, Clock
from hdatune.live.household.days import Days, Span
from hdatune.live.household.questions import Question, Questions
from hdatune.live.household.sensors import Sensors
from hdatune.live.household.store import TABLES, Store

# A slip in the date would otherwise teach the model months of one activity.
LONGEST_ANSWER_DAYS = 31
# A day is compared with the others of so many.
COMPARED_DAYS, SUMMED_UP_EVERY = 28, 10 * MINUTE


class Household:
    def __init__(self, folder: Path) -> None:
        self.store = Store(folder)
        self.activities, self.answers = Activities(self.store), Answers(self.store)
        self.questions, self.sensors = Questions(self.store), Sensors(self.store)
        self.days = Days(self.store, self.answers)
        self._summary: tuple[object, dict[str, Any]] = None, {}

    @property
    def clock(self) -> Clock:
        return Clock(self.store.get("timezone"))

    def set_timezone(self, timezone: str | None) -> None:
        """Times that were stored without a zone stay as they were on the clock."""
        if timezone in (None, self.clock.timezone):
            return
        with self.store.transaction():
            if not self.clock.timezone:
                for table, side in product(("answers", "handed"), ("start", "end")):
                    rows = self.store.run(f"SELECT {side}, rowid FROM {table}")
                    moved = Clock(timezone).seconds(Clock(None).times([time for time, _ in rows]))
                    pairs = [(time, number) for time, (_, number) in zip(moved, rows, strict=True)]
                    self.store.run_each(f"UPDATE {table} SET {side} = ? WHERE rowid = ?", pairs)
                self.store.run("DELETE FROM spans")
                self.store.run("DELETE FROM questions")
            self.store.set(timezone=timezone)

    @property
    def has_news(self) -> bool:
        """Whether it has said something that the model has yet to learn."""
        return self.store.get("changes", 0) > self.store.get("learnt", 0)

    def answer(self, start: int, end: int, text: str, now: float | None = None, may_add: bool = False) -> Answer:
        """An empty ``text`` means "I don't know". A live home's record goes on until ``now``."""
        start, end = start - start % MINUTE, end - end % MINUTE
        if end <= start:
            raise InputError("The end must be at least a minute after the start.")
        if end - start > LONGEST_ANSWER_DAYS * DAY:
            raise InputError(f"An answer may cover {LONGEST_ANSWER_DAYS} days at most. Check its dates.")
        if (period := self.days.period()) is None:
            raise InputError("There is no timeline to correct yet. Wait for the first model.")
        first, last = period[0], period[1] if now is None else max(period[1], (int(now) // MINUTE + 1) * MINUTE)
        if end <= first or start >= last:
            known = " to ".join(f"{self.clock.time(each):%Y-%m-%d %H:%M}" for each in (first, last))
            raise InputError(f"That time lies outside the record, which runs from {known}.")
        with self.store.transaction():
            name = text.strip() and (self.activities.add(text) if may_add else self.activities.require(text))
            return self.answers.add(max(start, first), min(end, last), name)

    def choices_for(self, question: Question) -> list[str]:
        """Return all activities, led by those that were nearest in time, of which one may have been mistaken."""
        spans = self.days.between(question.start - HOUR, question.end + HOUR)
        near = [
            each.activity
            for each in sorted(spans, key=lambda each: max(each.start - question.end, question.start - each.end))
        ]
        names = self.activities.all()
        return list(dict.fromkeys([*(name for name in near if name in names and name != OTHER_ACTIVITY), *names]))

    def frame(self, spans: list[Span]) -> pd.DataFrame:
        """Return the spans as `predict` would, under the household's names."""
        frame = self.clock.frame(spans).replace({"activity": self.activities.renamed()})
        return frame.assign(confidence=[round(each.confidence, 4) for each in spans])

    def summary(self, last: date) -> dict[str, Any]:
        """Sum up the days up to the ``last``, as `DailySummary.to_dict` does, under the household's names.

        The latest is remembered until something is said or learnt, or the timeline has grown by some minutes.
        """
        first, end = self.days.period() or (0, 0)
        settings = [self.store.get(name) for name in ("changes", "renamed", "described", "untold_since")]
        key, remembered = (last, first, end // SUMMED_UP_EVERY, settings), self._summary
        if remembered[0] != key:
            self._summary = remembered = key, self._summarise(last)
        return remembered[1]

    def _summarise(self, last: date) -> dict[str, Any]:
        """The day on either side is read too, for the sake of the nights."""
        clock, renamed = self.clock, self.activities.renamed()
        spans = self.days.between(clock.midnight(last - timedelta(COMPARED_DAYS)), clock.midnight(last + timedelta(2)))
        topics = {renamed.get(name, name): topic for name, topic in self.store.get("topics", {}).items()}
        return summarise_days(self.frame(spans), topics).to_dict() if spans else {"days": [], "notes": []}

    def forget(self, before: int) -> None:
        with self.store.transaction():
            self.days.forget(before)
            self.store.run("DELETE FROM questions WHERE start < ?", before)
            self.store.run("DELETE FROM answers WHERE end <= ?", before)

    def forget_all(self) -> None:
        """Only what keeps people logged in is left."""
        self._summary = None, {}
        with self.store.transaction():
            for table in TABLES:
                self.store.run(f"DELETE FROM {table}" + " WHERE name != 'secret'" * (table == "settings"))
