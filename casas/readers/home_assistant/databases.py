"""What the two forms that are SQLite databases share."""

import sqlite3
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa

from casas.errors import LogError
from casas.fileio.files import UNPACKERS, File
from casas.fileio.streams import is_pipe

BATCH_ROWS = 50_000
TEXT = pa.dictionary(pa.int32(), pa.string())


def is_database(opening: Sequence[str]) -> bool:
    return "".join(opening[:1]).startswith("SQLite format 3\0")


def database_path(file: File) -> Path:
    if not isinstance(file, Path) or is_pipe(file) or file.suffix.lower() in UNPACKERS:
        raise LogError(f"{file} is a database, which is read only as a plain file. Unpack or save it, and name that.")
    return file.resolve()


def read_frame(cursor: sqlite3.Cursor, schema: pa.Schema) -> pd.DataFrame:
    """Only a batch of rows at a time is held as Python objects."""
    batches = [schema.empty_table()]
    while batch := cursor.fetchmany(BATCH_ROWS):
        batches.append(pa.table(list(zip(*batch, strict=True)), schema=schema))
    return pa.concat_tables(batches).to_pandas()
