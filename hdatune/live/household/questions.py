"""The household's questions. One is open until any answer covers its middle, and again if that is undone."""

import json
import time
from typing import NamedTuple

from hdatune.errors import InputError
from hdatune.live.household.clock import HOUR, MINUTE
from hdatune.live.household.days import Span
from hdatune.live.household.store import Store
from hdatune.tasks.homes.silences import NO_EVIDENCE

MIDDLE = "(questions.start + questions.end) / 2"
IS_ANSWERED = f"EXISTS (SELECT 1 FROM answers WHERE answers.end > {MIDDLE} AND answers.start <= {MIDDLE})"
# An episode that has just ended is asked about if it was this long and this doubtful, and no question is this near.
SHORTEST, SURE, APART = 5 * MINUTE, 0.7, 3 * HOUR
# Questions are held this long after they are replaced, for a page or a notification that still shows one.
MOST_KEPT = 200
ROUND = 12 * HOUR


class Question(NamedTuple):
    """``seen`` has sensors that were busy at that time, as an aid to memory."""

    id: int
    start: int
    end: int
    guess: str
    seen: list[str]


class Questions:
    def __init__(self, store: Store) -> None:
        self._store = store

    def open(self) -> list[Question]:
        """The latest come first, as they are the easiest to remember."""
        query = f"SELECT * FROM questions WHERE id >= ? AND NOT {IS_ANSWERED} ORDER BY start DESC"
        return [_question(*row) for row in self._store.run(query, self._store.get("first_question", 0))]

    def get(self, number: int) -> Question:
        if not (found := self._store.run("SELECT * FROM questions WHERE id = ?", number)):
            raise InputError("That question is no longer asked. Correct its time among the days instead.")
        return _question(*found[0])

    @property
    def are_wanted(self) -> bool:
        """A round of questions stays as it is while someone may be working through it."""
        return not self.open() or time.time() - self._store.get("asked_at", 0) > ROUND

    def replace(self, questions: list[tuple[int, int, str, list[str]]]) -> None:
        with self._store.transaction():
            first = self._store.run("SELECT coalesce(max(id), 0) + 1 FROM questions")[0][0]
            self._store.run("DELETE FROM questions WHERE id < ?", first - MOST_KEPT)
            self._store.set(first_question=first, asked_at=time.time())
            rows = [(*each[:3], json.dumps(each[3])) for each in questions]
            self._store.run_each("INSERT INTO questions VALUES (NULL, ?, ?, ?, ?)", rows)

    def consider(self, span: Span) -> None:
        """Ask about an episode that has just ended, if it is worth asking."""
        if span.end - span.start < SHORTEST or span.confidence >= SURE or span.activity == NO_EVIDENCE:
            return
        with self._store.transaction():
            if not self._store.run("SELECT 1 FROM questions WHERE end > ?", span.end - APART):
                self._store.run("INSERT INTO questions VALUES (NULL, ?, ?, ?, '[]')", *span[:3])


def _question(number: int, start: int, end: int, guess: str, seen: str) -> Question:
    return Question(number, start, end, guess, json.loads(seen))
