"""The archive that `hdatune homes fetch` and `hdatune serve` keep, which may be written while it is read."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from casas.arrays import categorical_of, map_distinct
from casas.errors import Faults, LogError
from casas.fileio import limits
from casas.fileio.dates import DateReader
from casas.fileio.files import File
from casas.fileio.names import tidy_name
from casas.readers.base import LogReader
from casas.readers.home_assistant.databases import TEXT, database_path, is_database, read_frame

ARCHIVE_NAME, ARCHIVE_VERSION = "archive.sqlite", 1
# SQLite keeps this in a file's header, among bytes that are no text.
MARK = "hdaA"
ARCHIVE_ID = int.from_bytes(MARK.encode())
SCHEMA = pa.schema({"time": pa.int64(), "sensor": pa.int32(), "value": TEXT, "is_restated": pa.int8()})


def check_archive(database: sqlite3.Connection, file: object) -> None:
    mark, version = database.execute("SELECT * FROM pragma_application_id, pragma_user_version").fetchone()
    if mark != ARCHIVE_ID:
        raise LogError(f"{file} is not an archive of hdatune. Move it elsewhere.")
    if version > ARCHIVE_VERSION:
        raise LogError(f"{file} has format {version}, and this hdatune reads up to {ARCHIVE_VERSION}. Upgrade hdatune.")


class ArchiveReader(LogReader):
    """A row's ``line`` is its place in the order of time."""

    since, keeps_states, has_lines = 2, True, False

    def recognises(self) -> bool:
        return is_database(self.opening) and MARK in "".join(self.opening)[:72]

    def is_log(self, has_label_column: bool) -> bool:
        return True

    def read(self, file: File, dates: DateReader, faults: Faults) -> pd.DataFrame:
        path = database_path(file)
        # To share it with a writer that may come, SQLite makes files beside it, which a read-only medium forbids.
        mode = "mode=rw" if os.access(path.parent, os.W_OK) or Path(f"{path}-wal").exists() else "immutable=1"
        try:
            with closing(sqlite3.connect(f"{path.as_uri()}?{mode}", uri=True, timeout=30)) as database:
                database.execute("BEGIN")
                check_archive(database, file)
                (count,) = database.execute("SELECT count(*) FROM changes").fetchone()
                limits.check_limit(file, count, limits.LINES, "rows", "Keep fewer days of it, with --keep-days.")
                self.timezone = dict(database.execute("SELECT key, value FROM settings")).get("timezone")
                sensors = pd.read_sql("SELECT id, name, title, area, kind FROM sensors", database, index_col="id")
                rows = read_frame(database.execute("SELECT time, sensor, state, is_restated FROM changes"), SCHEMA)
        except (sqlite3.Error, pd.errors.DatabaseError, pa.ArrowException) as error:
            raise LogError(f"The archive {file} cannot be read ({error}). Restore it, or fetch a new one.") from None
        if rows["is_restated"].all():
            raise LogError(f"{file} has no changes yet. Fetch again when some sensors have changed.")
        rows = rows.sort_values("time", kind="stable", ignore_index=True)
        places = sensors.index.get_indexer(rows["sensor"])
        columns = {"sensor": "name", "title": "title", "room": "area", "kind": "kind"}
        return rows.assign(
            **{name: categorical_of([*map(tidy_name, sensors[own])], places) for name, own in columns.items()},
            value=map_distinct(rows["value"], lambda state: state.strip() or "none"),
            line=rows.index + 1,
            timestamp=rows["time"].to_numpy().astype("datetime64[us]"),
            offset=np.float32(0),
            is_restated=rows["is_restated"].astype(bool),
        ).drop(columns="time")
