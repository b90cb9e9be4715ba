"""The household's database. A change that has returned is on the disk, and what is deleted is overwritten."""

import json
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hdatune.errors import InputError
from hdatune.utils.storage import check_version

FORMAT_VERSION = 1
FILE = "household.sqlite"
# Times are whole seconds since 1970, and activities have the names that the model has for them.
TABLES = {
    "settings": "name TEXT PRIMARY KEY, value TEXT NOT NULL",
    "answers": "id INTEGER PRIMARY KEY AUTOINCREMENT, start INTEGER, end INTEGER, activity TEXT",
    "handed": "start INTEGER, end INTEGER, activity TEXT",
    "questions": "id INTEGER PRIMARY KEY AUTOINCREMENT, start INTEGER, end INTEGER, guess TEXT, seen TEXT",
    "spans": "start INTEGER PRIMARY KEY, end INTEGER, activity TEXT, confidence REAL, is_given INTEGER",
    "corrections": "sensor TEXT PRIMARY KEY, cells TEXT NOT NULL",
}
BUSY_SECONDS = 30


class StoreError(InputError):
    """The database cannot be read or written, as on a full disk."""


class Store:
    """Threads and processes may share it. It has no write-ahead log, so it can be read on a full disk."""

    def __init__(self, folder: Path) -> None:
        self.path, self._lock = folder / FILE, threading.RLock()
        with self._errors():
            self.path.touch(mode=0o600)
            self._database = sqlite3.connect(self.path, BUSY_SECONDS, isolation_level=None, check_same_thread=False)
            self._database.executescript("PRAGMA synchronous = EXTRA; PRAGMA secure_delete = ON")
        check_version(self.path, version := self.run("PRAGMA user_version")[0][0], FORMAT_VERSION)
        if not version:
            with self.transaction():
                for name, columns in TABLES.items():
                    self.run(f"CREATE TABLE {name} ({columns})")
                self.run("CREATE INDEX answers_by_end ON answers (end)")
                self.run(f"PRAGMA user_version = {FORMAT_VERSION}")

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL:
                raise StoreError(f"The disk is full. Make room for {self.path.parent}.") from None
            is_damaged = type(error) is sqlite3.DatabaseError
            remedy = "Restore it from a backup." if is_damaged else "Check that its disk has room and can be written."
            raise StoreError(f"Cannot use {self.path}: {error}. {remedy}") from None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All that is run within it takes effect, or nothing does. One within another is a part of that one."""
        with self._lock, self._errors():
            if self._database.in_transaction:
                yield
                return
            self._database.execute("BEGIN IMMEDIATE")
            with self._database:
                yield

    def run(self, statement: str, *values: Any) -> list[Any]:
        with self._lock, self._errors():
            return self._database.execute(statement, values).fetchall()

    def run_each(self, statement: str, rows: Sequence[Sequence[Any]]) -> None:
        with self.transaction():
            self._database.executemany(statement, rows)

    def get(self, name: str, default: Any = None) -> Any:
        found = self.run("SELECT value FROM settings WHERE name = ?", name)
        return json.loads(found[0][0]) if found else default

    def set(self, **settings: Any) -> None:
        self.run_each("REPLACE INTO settings VALUES (?, ?)", [(name, json.dumps(v)) for name, v in settings.items()])

    def note_change(self) -> None:
        """The model has something to learn while the count of ``changes`` is above the count that it has ``learnt``."""
        with self.transaction():
            self.set(changes=self.get("changes", 0) + 1)

    def close(self) -> None:
        with self._lock:
            self._database.close()
