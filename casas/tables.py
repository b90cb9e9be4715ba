"""Files with a header: events, Home Assistant's history, intervals, activities and lists of sensors."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple, TextIO

import pandas as pd

from casas.columns import NO_CONTENT, collect, map_distinct
from casas.errors import Faults, LogError
from casas.files import File, open_text

HEADER_WITHIN_LINES = 30
SEPARATORS = ",;\t|"
PADDING = re.compile(r"\s*\t\s*|\s{2,}")
# Each column's names, best first, without case, spaces or punctuation.
NAMES = {
    "timestamp": ("timestamp", "lastchanged", "datetime", "time", "lastupdated"),
    "date": ("date",),
    "start": ("start", "starttime", "begin"),
    "end": ("end", "endtime", "stop"),
    "sensor": ("sensor", "entityid", "sensorid", "sensorname"),
    "value": ("value", "state", "message"),
    "label": ("activity", "label"),
    "location": ("location",),
    "room": ("room", "place", "area"),
    "kind": ("kind", "type"),
}
TIME_COLUMNS = ("timestamp", "date", "start", "end")


class Header(NamedTuple):
    """``separator`` is empty where columns are aligned with runs of tabs or spaces."""

    line: int
    separator: str
    names: list[str]
    positions: dict[str, int]


def find_header(opening: Sequence[str], *wanted: str) -> Header | None:
    """Find the line that names the wanted columns. A title may stand above it."""
    for number, line in enumerate(opening[:HEADER_WITHIN_LINES], 1):
        for separator in (*SEPARATORS, ""):
            names = [re.sub(r"[\W_]", "", name).casefold() for name in _fields(line[:10_000], separator)]
            positions = {
                column: names.index(name) for column in NAMES for name in reversed(NAMES[column]) if name in names
            }
            if set(wanted) <= set(positions) and not (separator == "\t" and _is_padded(opening[number:], len(names))):
                return Header(number, separator, names, positions)
    return None


def _fields(line: str, separator: str) -> list[str]:
    if not separator:
        return PADDING.split(line.strip())
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def _is_padded(lines: Sequence[str], width: int) -> bool:
    rows = [line.strip() for line in lines if not NO_CONTENT.match(line)]
    return sum("\t\t" in row and row.count("\t") >= width for row in rows) > len(rows) / 2


def read_table(file: File, header: Header, faults: Faults) -> pd.DataFrame:
    """Return ``line`` and the known columns. Times stay text, and the other columns are categorical."""
    for position in header.positions.values():
        if header.names.count(header.names[position]) > 1:
            raise LogError(f"{file} has two columns named '{header.names[position]}'. Rename or remove one.")
    too_long: list[int] = []
    with open_text(file) as text:
        table = collect(_rows(_records(text, header, file), header, too_long), list(header.positions))
    if len(too_long) > len(table):
        raise LogError(
            f"Most rows of {file} have more fields than its header, such as line {too_long[0]}. "
            f"Name every column, and put quotes round a field that holds {header.separator or 'a tab'!r}."
        )
    faults.add("rows with more fields than the header, skipped", too_long)
    for column in header.positions:
        table[column] = table[column].str.strip() if column in TIME_COLUMNS else map_distinct(table[column], str.strip)
    return table


def _records(text: TextIO, header: Header, file: File) -> Iterator[tuple[int, list[str]]]:
    lines, number = islice(text, header.line, None), header.line + 1
    if not header.separator:
        yield from enumerate((_fields(line, "") for line in lines), number)
        return
    reader = csv.reader(lines, delimiter=header.separator, skipinitialspace=True, strict=True)
    try:
        for fields in reader:
            yield number, fields
            number = header.line + reader.line_num + 1
    except csv.Error as error:
        raise LogError(f"Line {number} of {file} is not valid CSV ({error}). Check its quotes.") from None


def _rows(records: Iterator[tuple[int, list[str]]], header: Header, too_long: list[int]) -> Iterator[list[object]]:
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
