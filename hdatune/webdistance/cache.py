"""Counts in an SQLite file that several processes may share. Each is committed as it arrives."""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from hdatune.errors import InputError
from hdatune.utils.storage import cache_folder, check_version
from hdatune.webdistance.providers.base import Query

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"hdaC")
LOCK_SECONDS = 60
# A live index grows by the minute. Within this share of N, new counts may join the old ones.
SIZE_TOLERANCE = 0.02
TABLES = (
    """CREATE TABLE snapshots (id INTEGER PRIMARY KEY AUTOINCREMENT, provider TEXT NOT NULL, endpoint TEXT NOT NULL,
    convention TEXT NOT NULL, size INTEGER NOT NULL, UNIQUE (provider, endpoint, convention, size))""",
    """CREATE TABLE counts (snapshot INTEGER NOT NULL REFERENCES snapshots ON DELETE CASCADE, query TEXT NOT NULL,
    count INTEGER NOT NULL, date TEXT NOT NULL, PRIMARY KEY (snapshot, query)) WITHOUT ROWID""",
)


class Source(NamedTuple):
    provider: str
    endpoint: str
    convention: str

    def __str__(self) -> str:
        return f"{self.provider} at {self.endpoint}" if self.endpoint else self.provider


class Snapshot(NamedTuple):
    """A source at the time when it had ``size`` documents. Counts of different snapshots are never mixed."""

    id: int
    source: Source
    size: int


class Entry(NamedTuple):
    count: int  # type: ignore[assignment]
    date: str


def timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


class Cache:
    """Without ``create``, a file that does not exist is an empty cache, and none is made."""

    def __init__(self, path: str | os.PathLike[str] | None, create: bool) -> None:
        self.path = cache_folder() / "counts.sqlite" if path is None else Path(path)
        with self._explained():
            if create:
                self.path.parent.mkdir(parents=True, exist_ok=True)
            location = self.path if create or self.path.exists() else ":memory:"
            self._connection = sqlite3.connect(location, timeout=LOCK_SECONDS, isolation_level=None)
        try:
            self._prepare()
        except InputError:
            self.close()
            raise

    def close(self) -> None:
        self._connection.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.IntegrityError:
            raise InputError(f"Another process deleted these counts from {self.path} meanwhile. Try again.") from None
        except (OSError, sqlite3.OperationalError) as error:
            raise InputError(
                f"Cannot use the cache {self.path}: {error}. Try again, or name another with --cache."
            ) from None
        except (sqlite3.DatabaseError, json.JSONDecodeError) as error:
            raise InputError(
                f"The cache {self.path} is damaged ({error}), and is left as it is. "
                "Move it aside to start afresh, or name another with --cache."
            ) from None

    def _run(self, statement: str, *values: Any) -> list[Any]:
        with self._explained():
            return self._connection.execute(statement, values).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Hold the write lock, and undo everything on an error. An inner transaction is part of the outer."""
        if self._connection.in_transaction:
            yield
            return
        self._run("BEGIN IMMEDIATE")
        with self._explained(), self._connection:
            yield

    def _prepare(self) -> None:
        self._run("PRAGMA foreign_keys = ON")
        if not self._run("SELECT 1 FROM sqlite_master"):
            with self.transaction():
                if not self._run("SELECT 1 FROM sqlite_master"):  # another process may have come first
                    marks = (f"PRAGMA application_id = {APPLICATION_ID}", f"PRAGMA user_version = {FORMAT_VERSION}")
                    for statement in (*TABLES, *marks):
                        self._run(statement)
        if self._run("PRAGMA application_id") != [(APPLICATION_ID,)]:
            raise InputError(f"{self.path} is a database, but not a cache of counts. Name another file with --cache.")
        check_version(self.path, self._run("PRAGMA user_version")[0][0], FORMAT_VERSION)

    def snapshots(self, source: Source | None = None) -> list[Snapshot]:
        """Return those of one source or of all, the most recently counted first."""
        rows = self._run(
            "SELECT id, provider, endpoint, convention, size FROM snapshots "
            "ORDER BY (SELECT max(date) FROM counts WHERE snapshot = id) DESC, id DESC"
        )
        snapshots = [Snapshot(id_, Source(*names), size) for id_, *names, size in rows]
        return [snapshot for snapshot in snapshots if source in (None, snapshot.source)]

    def snapshot_near(self, source: Source, size: int) -> Snapshot:
        """Return the latest snapshot of about this size, or a new one."""
        with self.transaction():
            for snapshot in self.snapshots(source):
                if abs(snapshot.size - size) <= SIZE_TOLERANCE * size:
                    return snapshot
            self._run("INSERT INTO snapshots VALUES (NULL, ?, ?, ?, ?)", *source, size)
            return Snapshot(self._run("SELECT last_insert_rowid()")[0][0], source, size)

    def counts(self, snapshot: Snapshot) -> dict[Query, Entry]:
        rows = self._run("SELECT query, count, date FROM counts WHERE snapshot = ?", snapshot.id)
        with self._explained():
            return {tuple(json.loads(query)): Entry(count, date) for query, count, date in rows}

    def get(self, snapshot: Snapshot, query: Query) -> int | None:
        rows = self._run("SELECT count FROM counts WHERE snapshot = ? AND query = ?", snapshot.id, _key(query))
        return rows[0][0] if rows else None

    def put(self, snapshot: Snapshot, query: Query, count: int, date: str | None = None) -> None:
        """Store a count of today's, or one with a ``date`` unless there is a later one."""
        self._run(
            "INSERT INTO counts VALUES (?, ?, ?, ?) ON CONFLICT (snapshot, query) "
            "DO UPDATE SET count = excluded.count, date = excluded.date WHERE ? OR excluded.date >= counts.date",
            snapshot.id,
            _key(query),
            count,
            date or timestamp(datetime.now(UTC)),
            date is None,
        )

    def forget(self, snapshot: Snapshot, queries: Iterable[Query]) -> None:
        with self.transaction():
            for query in queries:
                self._run("DELETE FROM counts WHERE snapshot = ? AND query = ?", snapshot.id, _key(query))

    def delete(self, snapshots: Iterable[Snapshot]) -> None:
        with self.transaction():
            for snapshot in snapshots:
                self._run("DELETE FROM snapshots WHERE id = ?", snapshot.id)


def _key(query: Query) -> str:
    return json.dumps(sorted(query), ensure_ascii=False)
