"""The known columns of a home's file with a header, read quickly enough for millions of rows."""

import re
from collections.abc import Callable, Iterator
from io import StringIO
from itertools import chain, islice
from typing import TextIO, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from casas.arrays import map_distinct
from casas.errors import Faults, LogError
from casas.fileio.files import NO_CONTENT, File, blocks_of_lines, open_text
from casas.fileio.headers import Header, Rows, split_rows
from casas.fileio.names import tidy_name

BATCH_ROWS = 1000
TIME_COLUMNS = ("timestamp", "date", "start", "end", "changed")
# Home Assistant's limit.
LONGEST_STATE = 255
Mend: TypeAlias = Callable[[str], str | None] | None


def read_columns(file: File, header: Header, faults: Faults, mend: Mend = None) -> pd.DataFrame:
    """Return ``line`` and the known columns. Times stay text, and the other columns are categorical.

    A form whose values are free text gives a function to ``mend`` a block of lines that are not all plain rows.
    It returns them with each row on one line, or None if it cannot.
    """
    for position in header.positions.values():
        if header.names.count(header.names[position]) > 1:
            raise LogError(f"{file} has two columns named '{header.names[position]}'. Rename or remove one.")
    too_long: list[int] = []
    with open_text(file) as text:
        table = pa.concat_tables(map(_encoded, _parts(text, header, file, too_long, mend))).to_pandas()
    if len(too_long) > len(table):
        raise LogError(
            f"Most rows of {file} have more fields than its header, such as line {too_long[0]}. "
            f"Name every column, and put quotes round a field that holds {header.separator or 'a tab'!r}."
        )
    faults.add("rows with more fields than the header, skipped", too_long)
    for column in header.positions:
        broken = table[column].str.contains("\n", regex=False)
        if mend and column == "value":
            broken &= table[column].str.len() > LONGEST_STATE
        if broken.any():
            line = table["line"][broken].iloc[0]
            raise LogError(f"A quoted field on line {line} of {file} runs on into the next line. Check its quotes.")
        if column not in TIME_COLUMNS:
            table[column] = map_distinct(table[column], lambda text: tidy_name(text).replace("\n", " "))
    return table


def _encoded(part: pa.Table) -> pa.Table:
    """A sensor's name, stored once for a block and not for each row, takes a tenth of the memory."""
    texts = {name: pc.utf8_trim_whitespace(part[name]) for name in part.column_names[1:]}
    coded = {name: text if name in TIME_COLUMNS else text.dictionary_encode() for name, text in texts.items()}
    return pa.table({"line": part["line"], **coded})


def _parts(text: TextIO, header: Header, file: File, too_long: list[int], mend: Mend) -> Iterator[pa.Table]:
    """Arrow reads as far as each line is one full row. It knows no line numbers, so the csv module reads the rest."""
    schema = pa.schema([("line", pa.int64()), *((column, pa.string()) for column in header.positions)])
    yield schema.empty_table()
    for _ in range(header.line):
        text.readline()
    number = header.line + 1
    for block in blocks_of_lines(text):
        if (columns := _full_rows(block, header)) is not None:
            yield pa.table([number + np.arange(len(columns[0])), *columns], schema=schema)
        else:
            mended = mend and mend(block)
            # Unless the block is mended, a quoted field may run on past its end.
            lines = StringIO(mended) if mended else chain(StringIO(block), text)
            rows = _rows(split_rows(lines, header.separator, number, None if mended else file), header, too_long)
            while batch := list(islice(rows, BATCH_ROWS)):
                yield pa.table(list(zip(*batch, strict=True)), schema=schema)
        number += block.count("\n")


def _full_rows(block: str, header: Header) -> list[pa.ChunkedArray] | None:
    if not header.separator or f'{header.separator} "' in block or re.search(r'\n(?!"?\w|\Z)', f"\n{block}"):
        return None
    # Rows may lack their last columns, as Home Assistant's do unless they are a thermostat's.
    width = min(len(header.names), block.partition("\n")[0].count(header.separator) + 1)
    names = [str(position) for position in range(width)]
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
    empty = pa.chunked_array([pa.repeat("", len(table))])
    return [table[place] if place < width else empty for place in header.positions.values()] if has_every_line else None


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
