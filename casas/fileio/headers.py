"""Finding a file's header and its separator. A title or notes may stand above the header.

Each of the opening rows, split at each separator, is a candidate. A home's file has headings that are known
beforehand, so `find_header` takes the first candidate that has them. A table may have any, and a user may have
misspelt the one expected, so `likeliest_header` takes the best candidate.
"""

import csv
import heapq
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple, TypeAlias

from casas.errors import LogError
from casas.fileio.files import NO_CONTENT, File
from casas.fileio.names import fold_name, heading_key

HEADER_WITHIN_LINES = 30
SEPARATORS = ",;\t|"
PADDING = re.compile(r"\s*\t\s*|\s{2,}")
# The headings of each column that a home's files may have, best first.
HEADINGS = {
    "timestamp": ("timestamp", "last_changed", "datetime", "time", "last_updated"),
    "date": ("date", "day"),
    "start": ("start", "start_time", "begin", "from", "started"),
    "end": ("end", "end_time", "stop", "to", "until", "ended", "finish"),
    "sensor": ("sensor", "entity_id", "sensor_id", "sensor_name"),
    "value": ("value", "state", "message"),
    "label": ("activity", "label", "activities", "activity_name", "what"),
    "location": ("location",),
    "room": ("room", "place", "area"),
    "kind": ("kind", "type"),
}


# The line on which each row starts, and its fields.
Rows: TypeAlias = Iterator[tuple[int, list[str]]]


class Header(NamedTuple):
    """``names`` are folded, and ``positions`` has the place of each known column among them.

    ``separator`` is empty where columns are aligned with runs of tabs or spaces.
    """

    line: int
    separator: str
    names: list[str]
    positions: dict[str, int]


def find_header(
    opening: Sequence[str], *choices: Sequence[str], headings: Mapping[str, Sequence[str]] = HEADINGS
) -> Header | None:
    """Find the first line that has all the columns of the first of the ``choices``, or else of the next."""
    known = [(column, heading_key(name)) for column, names in headings.items() for name in reversed(names)]
    for wanted in choices:
        for line, separator, names, _ in _candidates(opening, [*SEPARATORS, ""], _rows_of_one_line, heading_key):
            positions = {column: names.index(name) for column, name in known if name in names}
            if set(wanted) <= set(positions) and not (separator == "\t" and _is_padded(opening[line:], len(names))):
                return Header(line, separator, names, positions)
    return None


def likeliest_header(opening: Sequence[str], wanted: set[str]) -> Header:
    """Take the row that has most of the ``wanted`` folded names, or else most words.

    A row of data may have such a name too, but is no wider, and comes later.
    """

    def rank(header: Header) -> tuple[int, int]:
        if found := len(wanted.intersection(header.names)):
            return found, max((place for place, name in enumerate(header.names, 1) if name), default=0)
        return 0, sum(name[:1].isalpha() for name in header.names)

    return max(_candidates(opening, SEPARATORS, split_rows, fold_name), key=rank, default=Header(1, ",", [], {}))


def has_column(opening: Sequence[str], name: str) -> bool:
    """Whether any of these lines has that heading, whatever its separators and quotes."""
    key = heading_key(name)
    return bool(key) and any(key in map(heading_key, re.split(f"[{SEPARATORS}]", line)) for line in opening)


def _candidates(opening: Sequence[str], separators: Iterable[str], split: Callable, fold: Callable) -> Iterator[Header]:
    """Yield each row that could be the header, from the top, with no ``positions`` yet."""

    def split_at(separator: str) -> Iterator[Header]:
        for line, fields in islice(split(opening, separator), HEADER_WITHIN_LINES):
            yield Header(line, separator, list(map(fold, fields)), {})

    return heapq.merge(*map(split_at, separators), key=lambda header: header.line)


def _rows_of_one_line(opening: Sequence[str], separator: str) -> Rows:
    """A stray quote in a log's title must not hide the header below it."""
    return enumerate((split_line(line[:10_000], separator) for line in opening), 1)


def _is_padded(lines: Sequence[str], width: int) -> bool:
    rows = [line.strip() for line in lines if not NO_CONTENT.match(line)]
    return sum("\t\t" in row and row.count("\t") >= width for row in rows) > len(rows) / 2


def split_line(line: str, separator: str) -> list[str]:
    return next(split_rows([line], separator))[1]


def split_rows(lines: Iterable[str], separator: str, first: int = 1, file: File | None = None) -> Rows:
    """Split lines, of which the top one is number ``first``. Wrong quotes are refused only if ``file`` is named."""
    if not separator:
        yield from enumerate((PADDING.split(line.strip()) for line in lines), first)
        return
    number, reader = first, csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=bool(file))
    try:
        for fields in reader:
            yield number, fields
            number = first + reader.line_num
    except csv.Error as error:
        # While separators are being tried, a wrong one makes a long line one field, which is too large.
        if file:
            raise LogError(f"Line {number} of {file} is not valid CSV ({error}). Check its quotes.") from None
