"""The known columns of a home's file with a header, read quickly enough for millions of rows."""

import re
from collections.abc import Iterator
from io import StringIO
from itertools import chain, islice
from typing import TextIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from casas.arrays import map_distinct
from casas.errors import Faults, LogError
from casas.fileio.files import NO_CONTENT, File, blocks_of_lines, open_text
from casas.fileio.headers import Header, Rows, split_rows
from casas.fileio.names import tidy_name

BATCH_ROWS = 1000
TIME_COLUMNS = ("timestamp", "date", "start", "end")


def read_columns(file: File, header: Header, faults: Faults) -> pd.DataFrame:
    """Return ``line`` and the known columns. Times stay text, and the other columns are categorical."""
    for position in header.positions.values():
        if header.names.count(header.names[position]) > 1:
            raise LogError(f"{file} has two columns named '{header.names[position]}'. Rename or remove one.")
    too_long: list[int] = []
    with open_text(file) as text:
        table = pa.concat_tables(_parts(text, header, file, too_long)).to_pandas()
    if len(too_long) > len(table):
        raise LogError(
            f"Most rows of {file} have more fields than its header, such as line {too_long[0]}. "
            f"Name every column, and put quotes round a field that holds {header.separator or 'a tab'!r}."
        )
    faults.add("rows with more fields than the header, skipped", too_long)
    for column in header.positions:
        if (broken := table[column].str.strip().str.contains("\n", regex=False)).any():
            line = table["line"][broken].iloc[0]
            raise LogError(f"A quoted field on line {line} of {file} runs on into the next line. Check its quotes.")
        table[column] = table[column].str.strip() if column in TIME_COLUMNS else map_distinct(table[column], tidy_name)
    return table


def _parts(text: TextIO, header: Header, file: File, too_long: list[int]) -> Iterator[pa.Table]:
    """Arrow reads as far as each line is one full row. It knows no line numbers, so the csv module reads the rest."""
    schema = pa.schema([("line", pa.int64()), *((column, pa.string()) for column in header.positions)])
    yield schema.empty_table()
    for _ in range(header.line):
        text.readline()
    number, lines = header.line + 1, iter(text)
    for block in blocks_of_lines(text):
        if (columns := _full_rows(block, header)) is None:
            lines = chain(StringIO(block), text)
            break
        yield pa.table([number + np.arange(len(columns[0])), *columns], schema=schema)
        number += len(columns[0])
    rows = _rows(split_rows(lines, header.separator, number, file), header, too_long)
    while batch := list(islice(rows, BATCH_ROWS)):
        yield pa.table(list(zip(*batch, strict=True)), schema=schema)


def _full_rows(block: str, header: Header) -> list[pa.ChunkedArray] | None:
    if not header.separator or f'{header.separator} "' in block or re.search(r'\n(?!"?\w|\Z)', f"\n{block}"):
        return None
    names = [str(position) for position in range(len(header.names))]
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(block.encode()),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False),
            pyarrow.csv.ParseOptions(delimiter=header.separator),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    has_every_line = len(table) == block.count("\n", 0, -1) + 1 and block.count('"') % 2 == 0
    return [table[position] for position in header.positions.values()] if has_every_line else None


def _rows(records: Rows, header: Header, too_long: list[int]) -> Iterator[list[object]]:
    width, positions = len(header.names), list(header.positions.values())
    for number, fields in records:
        if not (fields and fields[0][:1].isalnum()) and _lacks_content(fields, width):
            continue
        if len(fields) < width:
            fields += [""] * (width - len(fields))
        elif len(fields) > width and "".join(fields[width:]).strip():
            too_long.append(number)
            continue
        yield [number, *[fields[position] for position in positions]]


def _lacks_content(fields: list[str], width: int) -> bool:
    """A sensor may be called "#1", so a full row is never a comment."""
    is_full = len(fields) >= width and any(re.search(r"\w", field) for field in fields[1:])
    return not is_full and bool(NO_CONTENT.match(",".join(fields)))
