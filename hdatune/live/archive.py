"""A home's changes, kept in one SQLite file for longer than Home Assistant keeps them.

A sensor has at most one change at a time, so adding is idempotent: whatever may have been missed is fetched again.
A process that has it open must not also open the file itself, since closing that would drop SQLite's locks.
"""

import csv
import io
import json
import sqlite3
import threading
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple, Self

from casas import LogError
from casas.readers import ARCHIVE_ID, ARCHIVE_NAME, ARCHIVE_VERSION, check_archive
from hdatune.errors import InputError
from hdatune.live.messages import DAY, EPOCH, HOUR, UNAVAILABLE, Change, Sensor
from hdatune.runs.spreadsheet import as_text

NEVER = 2**62
KEEP_DAYS = range(2, 36_501)
SCHEMA = f"""
PRAGMA auto_vacuum = FULL;
PRAGMA journal_mode = WAL;
BEGIN IMMEDIATE;
PRAGMA application_id = {ARCHIVE_ID};
PRAGMA user_version = {ARCHIVE_VERSION};
CREATE TABLE settings (key TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE sensors (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, entity_id TEXT NOT NULL, title TEXT NOT NULL, area TEXT NOT NULL,
    kind TEXT NOT NULL, is_present INTEGER NOT NULL, registry_id TEXT, fetched_until INTEGER
);
CREATE TABLE changes (
    sensor INTEGER, time INTEGER, state TEXT NOT NULL, is_restated INTEGER NOT NULL, PRIMARY KEY (sensor, time)
) WITHOUT ROWID;
COMMIT;
"""
# Restates, at a time, the state that a present sensor had before it.
OPENING = """
INSERT OR IGNORE INTO main.changes SELECT sensor, :since, state, 1 FROM {} JOIN main.sensors ON id = sensor
WHERE sensor = :id AND is_present AND time < :since ORDER BY time DESC LIMIT 1
"""


class ArchiveError(InputError):
    """The archive cannot be read or written, as on a full disk."""


class Entity(NamedTuple):
    """An entity as Home Assistant describes it now. Its ``registry_id``, if it has one, outlasts a renaming."""

    entity_id: str
    title: str = ""
    area: str = ""
    kind: str = ""
    registry_id: str | None = None


def check_keep_days(days: int | None) -> None:
    if days is not None and days not in KEEP_DAYS:
        raise InputError(f"The days to keep must be a whole number from {KEEP_DAYS[0]} to {KEEP_DAYS[-1]:,}.")


def as_datetime(time: int) -> datetime:
    return EPOCH + timedelta(microseconds=time)


def _last_of_each_time(changes: Iterable[Change], floor: int) -> Iterable[Change]:
    """An event stands above a restated state. Before the ``floor`` only those count, and they move up to it."""
    last = dict[tuple[str, int], Change]()
    for change in changes:
        key = change.sensor, max(change.time, floor)
        if last.get(key, change).is_restated if change.is_restated else change.time >= floor:
            last[key] = change._replace(time=key[1])
    return last.values()


class Archive:
    """The archive in a ``folder``, which is then a home that every command reads. Threads may share one."""

    def __init__(self, folder: Path, create: bool = False) -> None:
        self.folder, self.path, self._lock = folder, folder / ARCHIVE_NAME, threading.RLock()
        with self._errors():
            if create and not self.path.exists():
                self._create()
            self._database = self._connect()
            try:
                check_archive(self._database, self.path)
                # A power cut may then cost the last changes, which are fetched again, but cannot damage the file.
                self._database.execute("PRAGMA synchronous = NORMAL")
                self._database.execute("PRAGMA secure_delete = ON")
                self._database.execute("PRAGMA journal_size_limit = 4194304")
            except BaseException:
                self._database.close()
                raise

    def _create(self) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        partial = self.folder / f".{ARCHIVE_NAME}.partial"
        for leftover in self.folder.glob(f"{partial.name}*"):
            leftover.unlink()
        partial.touch(0o600)
        with closing(sqlite3.connect(partial)) as database:
            database.executescript(SCHEMA)
        partial.rename(self.path)

    def _connect(self) -> sqlite3.Connection:
        uri = f"{self.path.resolve().as_uri()}?mode=rw"
        return sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False)

    def close(self) -> None:
        with self._lock:
            self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except LogError as error:
            raise ArchiveError(str(error)) from None
        except (sqlite3.Error, OSError) as error:
            reason = getattr(error, "strerror", None) or error
            is_damaged = type(error) is sqlite3.DatabaseError
            remedy = "Restore it, or move it away" if is_damaged else "Check that the disk has room, and the path"
            raise ArchiveError(f"Cannot use the archive {self.path}: {reason}. {remedy}.") from None

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._errors(), self._database as database:
            database.execute("BEGIN IMMEDIATE")
            yield database

    def _select(self, query: str, **values: object) -> list[Any]:
        """Each reading has its own connection, so that a long one does not hold up the writer."""
        with self._errors(), closing(self._connect()) as database:
            return database.execute(query, values).fetchall()

    def setting(self, key: str) -> Any:
        return dict(self._select("SELECT key, value FROM settings")).get(key)

    def store(self, **settings: str | int | None) -> None:
        with self._writing() as database:
            database.executemany("REPLACE INTO settings VALUES (?, ?)", settings.items())

    @property
    def timezone(self) -> str | None:
        return self.setting("timezone")

    @property
    def keep_days(self) -> int | None:
        return self.setting("keep_days")

    @keep_days.setter
    def keep_days(self, days: int | None) -> None:
        self.store(keep_days=days)

    def size(self) -> int:
        return sum(file.stat().st_size for file in self.folder.glob(f"{ARCHIVE_NAME}*"))

    def sensors(self) -> list[Sensor]:
        rows = self._select("SELECT name, entity_id, title, area, kind, is_present FROM sensors ORDER BY name")
        return [Sensor._make([*texts, bool(is_present)]) for *texts, is_present in rows]

    def names(self) -> dict[str, str]:
        """Take the id of each present entity to its sensor's name."""
        return dict(self._select("SELECT entity_id, name FROM sensors WHERE is_present"))

    def describe(self, entities: Sequence[Entity], timezone: str) -> None:
        """Record which entities there are now.

        An entity continues the sensor whose id it has, since people give a new device the id of the one that it
        replaces. Otherwise it continues the one that it was before it was renamed.
        """
        with self._writing() as database:
            rows = database.execute("SELECT * FROM sensors ORDER BY is_present").fetchall()
            by_name, by_id, by_registry = ({row[column]: row for row in rows if row[column]} for column in (1, 2, 7))
            names = {entity: entity.entity_id for entity in entities if entity.entity_id in by_name}
            taken = set(names.values())
            for known, field in ((by_id, "entity_id"), (by_registry, "registry_id")):
                for entity in entities:
                    if entity not in names and (row := known.get(getattr(entity, field))) and row[1] not in taken:
                        names[entity] = row[1]
                        taken.add(row[1])
            database.execute("UPDATE sensors SET is_present = 0")
            for entity in entities:
                # Home Assistant moves the history with a renamed entity, and that much is here under the former name.
                fetched_until = row[8] if (row := by_registry.get(entity.registry_id)) else None
                database.execute(
                    "INSERT INTO sensors VALUES (NULL, ?1, ?2, ?3, ?4, ?5, 1, ?6, ?7) ON CONFLICT (name) DO UPDATE "
                    "SET (entity_id, is_present, registry_id) = (?2, 1, ?6), area = ?4, "
                    "title = coalesce(nullif(?3, ''), title), kind = coalesce(nullif(?5, ''), kind)",
                    [names.get(entity, entity.entity_id), *entity, fetched_until],
                )
            database.execute("REPLACE INTO settings VALUES ('timezone', ?)", [timezone])

    def fetched_until(self) -> dict[str, int | None]:
        """Return, for each sensor, the time up to which nothing is missing."""
        return dict(self._select("SELECT name, fetched_until FROM sensors"))

    def add(self, changes: Iterable[Change], fetched_until: Mapping[str, int] | None = None) -> list[Change]:
        """Store, all or nothing, those that are new, and return them. A sensor's changes must come in order of time.

        A state that repeats the one before is no change. A restated one that differs from it is a change after all,
        unless it tells that the entity is gone. Of a sensor's events at the very same time, the last holds.
        """
        added = []
        with self._writing() as database:
            ids = dict(database.execute("SELECT name, id FROM sensors"))
            floor = dict(database.execute("SELECT key, value FROM settings")).get("forgotten_before", 0)
            for time, sensor, state, is_restated in _last_of_each_time(changes, floor):
                if sensor not in ids:
                    insert = "INSERT INTO sensors VALUES (NULL, ?1, ?1, '', '', '', 1, NULL, NULL)"
                    ids[sensor] = database.execute(insert, [sensor]).lastrowid
                key, is_undone = (ids[sensor], time), False
                before, *earlier = database.execute(
                    "SELECT time, state, is_restated FROM changes WHERE sensor = ? AND time <= ? "
                    "ORDER BY time DESC LIMIT 2",
                    key,
                ).fetchall() or [None]
                if before is None:
                    is_new = True
                elif before[0] == time:
                    is_new = (before[2] or not is_restated) and before[1:] != (state, is_restated)
                    is_undone = before[1] != state and any(row[1] == state for row in earlier)
                else:
                    is_new, is_restated = before[1] != state, is_restated and state == UNAVAILABLE
                if is_new:
                    if is_undone:
                        database.execute("DELETE FROM changes WHERE sensor = ? AND time = ?", key)
                    else:
                        database.execute("REPLACE INTO changes VALUES (?, ?, ?, ?)", [*key, state, is_restated])
                    added.append(Change(time, sensor, state, is_restated))
            database.executemany("UPDATE sensors SET fetched_until = ?2 WHERE name = ?1", (fetched_until or {}).items())
        return added

    def _changes(self, condition: str, sensors: Collection[str] | None, **values: object) -> list[Change]:
        chosen = "1" if sensors is None else "name IN (SELECT value FROM json_each(:sensors))"
        # CROSS JOIN fixes the order of the loops, so that each sensor's rows are found through the key.
        rows = self._select(
            "SELECT time, name, state, is_restated FROM sensors CROSS JOIN changes ON sensor = id "
            f"WHERE {chosen} AND {condition} ORDER BY time, id",
            sensors=json.dumps([*(sensors or ())]),
            **values,
        )
        return [Change(time, name, state, bool(is_restated)) for time, name, state, is_restated in rows]

    def changes(
        self, since: int | None = None, until: int | None = None, sensors: Collection[str] | None = None
    ) -> list[Change]:
        """Return, in order of time, the changes from ``since`` and before ``until``."""
        until = NEVER if until is None else until
        return self._changes("time >= :since AND time < :until", sensors, since=since or 0, until=until)

    def states_at(self, time: int = NEVER, sensors: Collection[str] | None = None) -> list[Change]:
        """Return each sensor's last change before a time."""
        is_last = "time = (SELECT max(time) FROM changes WHERE sensor = id AND time < :until)"
        return self._changes(is_last, sensors, until=time)

    def span(self, since: int = 0) -> tuple[int, int] | None:
        """Return the times of the first and the last event."""
        events = "SELECT time FROM changes WHERE sensor = id AND time >= :since AND NOT is_restated ORDER BY time"
        query = f"SELECT min(({events} LIMIT 1)), max(({events} DESC LIMIT 1)) FROM sensors"
        ((first, last),) = self._select(query, since=since)
        return None if first is None else (first, last)

    def copy(
        self,
        folder: Path,
        since: int | None = None,
        sensors: Collection[str] | None = None,
        others_since: int | None = None,
    ) -> None:
        """Write a part of it, as it is at one moment, as a new home. Each sensor opens with the state that it had.

        The ``sensors`` are copied from ``since``. The others are left out, unless ``others_since`` is given.
        """
        if (folder / ARCHIVE_NAME).exists():
            raise ArchiveError(f"{folder} has an archive already. Name another folder.")
        with Archive(folder, create=True) as copy, copy._errors(), copy._database as database:
            database.execute("ATTACH ? AS whole", [f"{self.path.resolve().as_uri()}?mode=ro"])
            database.execute("BEGIN")
            database.execute("INSERT INTO settings SELECT * FROM whole.settings")
            for number, name in database.execute("SELECT id, name FROM whole.sensors").fetchall():
                if (start := (since or 0) if sensors is None or name in sensors else others_since) is not None:
                    for statement in (
                        "INSERT INTO sensors SELECT * FROM whole.sensors WHERE id = :id",
                        "INSERT INTO changes SELECT * FROM whole.changes WHERE sensor = :id AND time >= :since",
                        OPENING.format("whole.changes"),
                    ):
                        database.execute(statement, {"id": number, "since": start})

    def csv_lines(self) -> Iterator[str]:
        """Yield all of it, an hour at a time, in the form of Home Assistant's own download."""
        yield "entity_id,state,last_changed\n"
        following = "SELECT min((SELECT min(time) FROM changes WHERE sensor = id AND time >= :since)) FROM sensors"
        until = 0
        while (since := self._select(following, since=until)[0][0]) is not None:
            until, text = since + HOUR, io.StringIO()
            csv.writer(text, lineterminator="\n").writerows(
                (change.sensor, as_text(change.state), as_datetime(change.time).isoformat(timespec="microseconds"))
                for change in self.changes(since, until)
            )
            yield text.getvalue()

    def forget(self, before: int) -> None:
        """Delete what is older for good: it is overwritten on the disk, and is not fetched again.

        Only the state that each present sensor had at that time stays.
        """
        self.store(forgotten_before=max(before, self.setting("forgotten_before") or 0))
        for (number,) in self._select("SELECT id FROM sensors"):
            # A sensor at a time, so that the writer is not kept waiting, and the journal stays small.
            with self._writing() as database:
                for statement in (
                    OPENING.format("changes"),
                    "DELETE FROM changes WHERE sensor = :id AND time < :since",
                    "DELETE FROM sensors WHERE id = :id AND NOT is_present "
                    "AND NOT EXISTS (SELECT 1 FROM changes WHERE sensor = :id)",
                ):
                    database.execute(statement, {"id": number, "since": before})
        self._select("PRAGMA wal_checkpoint(TRUNCATE)")

    def expire(self, now: int) -> None:
        """Forget what is older than the days that are to be kept."""
        if days := self.keep_days:
            self.forget(now - days * DAY)
