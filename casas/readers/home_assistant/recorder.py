"""The recorder's SQLite database, home-assistant_v2.db, which may be in use while it is read."""

import json
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from casas.arrays import map_distinct
from casas.errors import Faults, LogError
from casas.fileio import limits
from casas.fileio.dates import DateReader
from casas.fileio.files import File
from casas.fileio.names import tidy_name
from casas.readers.base import LogReader
from casas.readers.home_assistant.databases import TEXT, database_path, is_database, read_frame
from casas.readers.home_assistant.entities import ACTIONS, with_actions, with_kinds

SCHEMA = pa.schema(
    {
        "line": pa.int64(),
        "sensor": TEXT,
        "value": TEXT,
        "seconds": pa.float64(),
        "is_restated": pa.int8(),
        "action": TEXT,
    }
)


class RecorderReader(LogReader):
    """A row's ``line`` is its state_id. An entity that was removed has the state NULL, which is no event."""

    since, keeps_states, has_lines = 2, True, False

    def recognises(self) -> bool:
        return is_database(self.opening)

    def is_log(self, has_label_column: bool) -> bool:
        return True

    def read(self, file: File, dates: DateReader, faults: Faults) -> pd.DataFrame:
        path = database_path(file)
        # The latest rows of a database in use are in this file. Without one, SQLite need not make one to read.
        is_in_use = Path(f"{path}-wal").exists()
        try:
            uri = f"{path.as_uri()}?{'mode=ro' if is_in_use else 'immutable=1'}"
            with closing(sqlite3.connect(uri, uri=True, timeout=30)) as database:
                database.text_factory = lambda text: text.decode(errors="replace")
                database.execute("BEGIN")
                rows, attributes = _read_states(database, file)
                if not is_in_use and _was_running(database):
                    faults.sentences.append(
                        f"the recorder was running, but {path.name}-wal is not beside the database, so the latest rows "
                        "may be missing. Copy that file too, or name the database where it lies"
                    )
        except sqlite3.Error as error:
            raise LogError(
                f"Cannot read the database {file} ({error}). If it is a copy, name the original, which may be in use."
            ) from None
        is_known = rows["sensor"].isin(
            rows["sensor"][(rows["value"] != "unavailable") | (rows["is_restated"] == 0)].unique()
        )
        rows = rows[is_known].reset_index(drop=True)
        rows["sensor"] = map_distinct(rows["sensor"], tidy_name)
        microseconds = (rows.pop("seconds").to_numpy() * 1e6).round()
        rows = rows.assign(timestamp=microseconds.astype("datetime64[us]"), offset=np.float32(0))
        rows["is_restated"] = rows["is_restated"].astype(bool) & (rows["action"] == "")
        return with_kinds(with_actions(rows, rows.pop("action")), attributes)


def _columns(database: sqlite3.Connection, table: str) -> set[str]:
    return {name for (name,) in database.execute("SELECT name FROM pragma_table_info(?)", [table])}


def _was_running(database: sqlite3.Connection) -> bool:
    query = 'SELECT "end" IS NULL FROM recorder_runs ORDER BY rowid DESC LIMIT 1'
    return "end" in _columns(database, "recorder_runs") and database.execute(query).fetchone() == (1,)


def _read_states(database: sqlite3.Connection, file: File) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Return the rows, and each entity's latest attributes. Older schemas have ids and times in other columns."""
    known = {f"states.{column}" for column in _columns(database, "states")}
    if "states.state" not in known or not known & {"states.last_updated", "states.last_updated_ts"}:
        raise LogError(f"{file} is a database, but not Home Assistant's recorder. Export its events as CSV.")
    tables = "states"
    for table, key in (("states_meta", "metadata_id"), ("state_attributes", "attributes_id")):
        if f"states.{key}" in known and (columns := _columns(database, table)):
            tables += f" LEFT JOIN {table} USING ({key})"
            known |= {f"{table}.{column}" for column in columns}

    def first_of(*columns: str) -> str:
        return f"coalesce({', '.join(column if column in known else 'NULL' for column in columns)})"

    def seconds(column: str) -> str:
        from_text = f"round((julianday({first_of(f'states.{column}', '')}) - 2440587.5) * 86400, 3)"
        return f"coalesce({first_of(f'states.{column}_ts', '')}, {from_text})"

    entity = first_of("states_meta.entity_id", "states.entity_id")
    attributes = first_of("state_attributes.shared_attrs", "states.attributes")
    actions = " ".join(
        f"WHEN {entity} LIKE '{domain}.%' AND json_valid({attributes}) THEN json_extract({attributes}, '$.{name}')"
        for domain, name in ACTIONS.items()
    )
    (count,) = database.execute("SELECT count(*) FROM states").fetchone()
    limits.check_limit(file, count, limits.LINES, "rows", "Download the history of fewer entities.")
    cursor = database.execute(
        f"SELECT states.rowid, {entity}, CAST(coalesce(state, 'unavailable') AS TEXT), {seconds('last_updated')}, "
        f"state IS NULL OR coalesce({seconds('last_changed')} != {seconds('last_updated')}, 0), "
        f"CAST(coalesce(CASE {actions} END, '') AS TEXT) FROM {tables} "
        f"WHERE {entity} IS NOT NULL ORDER BY 4, 1"
    )
    rows = read_frame(cursor, SCHEMA)
    latest = {}
    for name, row in rows.groupby("sensor", observed=True)["line"].max().items():
        (text,) = database.execute(f"SELECT {attributes} FROM {tables} WHERE states.rowid = ?", [int(row)]).fetchone()
        with suppress(TypeError, ValueError):
            latest[name] = dict(json.loads(text))
    return rows, latest
