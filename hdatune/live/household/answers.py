"""What the household has said of its own time. Of two answers for a minute, the later one holds.

The run has a copy, which each refit replaces. The table ``handed`` remembers that copy, so an answer that
`hdatune update` has added to the run can be told from one that was undone here.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from hdatune.errors import InputError
from hdatune.live.household.store import Store

Triple = tuple[int, int, str]


class Answer(NamedTuple):
    """An empty ``activity`` means "I don't know"."""

    id: int
    start: int
    end: int
    activity: str


class Answers:
    def __init__(self, store: Store) -> None:
        self._store = store

    def all(self) -> list[Answer]:
        return [Answer(*row) for row in self._store.run("SELECT * FROM answers ORDER BY id")]

    def within(self, start: int, end: int) -> list[Answer]:
        rows = self._store.run("SELECT * FROM answers WHERE end > ? AND start < ?", start, end)
        return sorted(Answer(*row) for row in rows)

    def get(self, number: int) -> Answer | None:
        return next((Answer(*row) for row in self._store.run("SELECT * FROM answers WHERE id = ?", number)), None)

    def add(self, start: int, end: int, activity: str) -> Answer:
        """A second tap on the same button adds nothing."""
        with self._store.transaction():
            if (earlier := self.within(start, end)) and earlier[-1][1:] == (start, end, activity):
                return earlier[-1]
            self._store.run("INSERT INTO answers VALUES (NULL, ?, ?, ?)", start, end, activity)
            answer = Answer(self._store.run("SELECT last_insert_rowid()")[0][0], start, end, activity)
            self._store.note_change()
        return answer

    def undo(self, number: int) -> Answer:
        with self._store.transaction():
            if (answer := self.get(number)) is None:
                raise InputError("That answer is undone already.")
            self._store.run("DELETE FROM answers WHERE id = ?", number)
            self._store.note_change()
        return answer

    def take_in(self, of_run: list[Triple], renamed: Mapping[str, str]) -> None:
        """Add those of the run's answers that did not come from here. They may use the names of the ``renamed``."""
        first_names = {new: old for old, new in renamed.items()}
        with self._store.transaction():
            handed = set(self._store.run("SELECT * FROM handed"))
            new = [each for each in of_run if each not in handed]
            for start, end, name in new:
                answer = start, end, first_names.get(name, name)
                self._store.run("DELETE FROM answers WHERE start = ? AND end = ? AND activity = ?", *answer)
                self._store.run("INSERT INTO answers VALUES (NULL, ?, ?, ?)", *answer)
            if any(name in first_names for *_, name in new):
                self._store.note_change()
            self.note_handed(of_run, is_all=True)

    def note_handed(self, triples: Iterable[Triple], is_all: bool = False) -> None:
        with self._store.transaction():
            if is_all:
                self._store.run("DELETE FROM handed")
            self._store.run_each("INSERT INTO handed VALUES (?, ?, ?)", list(triples))
