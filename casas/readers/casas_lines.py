"""The CASAS logs, which have no header: a line is a time, then a sensor, its value and perhaps a label."""

import re
from collections.abc import Iterator, Sequence
from statistics import mode
from typing import NamedTuple, TextIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from casas.arrays import categorical_of
from casas.cleaning.sensors import CASAS_ID
from casas.cleaning.values import SWITCH_STATES, is_value
from casas.errors import Faults
from casas.fileio.dates import DateReader
from casas.fileio.files import NO_CONTENT, SAMPLE_LINES, File, blocks_of_lines, open_text
from casas.fileio.headers import find_header, split_line
from casas.fileio.names import tidy_name
from casas.readers.activities import refuse_activities
from casas.readers.base import LogReader, timed_events

DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"000000000")
LONGEST_LINE = 10_000
END_OF_LINE = 2**31 - 1
LINE = re.compile(
    r'\s*"?(?P<date>\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|(?:\d\d?[- ][A-Za-z]{3,9}|[A-Za-z]{3,9} \d\d?,?)[- ]\d{2,4}'
    r'|\d{5})"?[\s,;|T]+"?'
    r'(?P<clock>\d\d?:\d\d(?::\d\d(?:\.\d+|,\d+(?=[;\t"]))?)?(?: ?[APap][Mm])?(?:Z| UTC| ?[-+]\d\d(?::?\d\d)?)?)"?'
    r"(?P<rest>(?: *[,;|]|\s).*)"
)
# UCI data set 506 and the AL tool put this in place of a measuring sensor's room.
NO_ROOM = "Ignore"


class Fields(NamedTuple):
    sensor: str = ""
    value: str = ""
    label: str = ""
    room: str = ""
    kind: str = ""


class CasasLinesReader(LogReader):
    """It recognises any file with a line that starts with a date and a time, so it is tried last."""

    def recognises(self) -> bool:
        return any(map(LINE.match, self.opening))

    def is_log(self, has_label_column: bool) -> bool:
        return super().is_log(has_label_column) and _has_log_lines(self.opening)

    def read(self, file: File, dates: DateReader, faults: Faults) -> pd.DataFrame:
        refuse_activities(file, self.opening)
        table = _read_lines(file, faults)
        return timed_events(table, table["timestamp"], dates)


def _has_log_lines(opening: Sequence[str]) -> bool:
    """A table has a header. Under a title or a header in other words, a log shows by its sensors and states."""
    lines = [line for line in opening if not NO_CONTENT.match(line)]
    matches = [LINE.match(line) for line in lines]
    if matches and matches[0]:
        return True
    if find_header(opening, ["label"]):
        return False
    rows = [_split_fields(match["rest"], _separator_of(match["rest"])) for match in matches if match]
    return any(len(row) > 1 and not is_value(row[0]) and SWITCH_STATES & set(map(str.upper, row[1:4])) for row in rows)


def _read_lines(file: File, faults: Faults) -> pd.DataFrame:
    """Return ``line``, ``timestamp`` as text, and the ``Fields``. A line without a time is kept, with none."""
    comments: list[int] = []
    with open_text(file) as text:
        table = pa.concat_tables(_cut_lines(text, comments)).to_pandas()
    faults.add("comment lines, skipped", comments)

    # Millions of lines differ in little but their time, so each distinct remainder is parsed once.
    rest = table.pop("rest").cat
    which, remainders = rest.codes.to_numpy(), rest.categories.tolist()
    sample = [index for index in which[:SAMPLE_LINES] if remainders[index]]
    separator = mode([_separator_of(remainders[index]) for index in sample] or [","])
    split = [_split_fields(remainder, separator) for remainder in remainders]
    value_position = _value_position([split[index] for index in sample])
    named = [_name_fields(fields, value_position) for fields in split]
    for position, name in enumerate(Fields._fields):
        table[name] = categorical_of([tidy_name(fields[position]) for fields in named], which)
    return _without_false_sensors(table, faults)


def _cut_lines(text: TextIO, comments: list[int]) -> Iterator[pa.Table]:
    """Cut each line into its time and the rest.

    With every digit set to 0, a block has few distinct lines. Only those are matched; the others are cut alike.
    """
    first_line = 1
    for characters in blocks_of_lines(text):
        block = characters.encode()
        lines, shapes = _split_lines(block), _split_lines(block.translate(DIGITS_TO_ZERO)).dictionary_encode()
        distinct, which = shapes.dictionary.to_pylist(), shapes.indices.to_numpy()
        is_comment = np.array([shape.lstrip().startswith(("%", "#")) for shape in distinct])
        comments += (first_line + np.flatnonzero(is_comment[which])).tolist()
        layout_of, layouts = pd.factorize(pd.Series([_layout(shape) for shape in distinct], dtype=object))
        parts = []
        for code, layout in enumerate(layouts):
            rows = np.flatnonzero(layout_of[which] == code)
            alike = lines.take(rows).view(pa.binary())
            date, clock, rest = (pc.binary_slice(alike, *span).view(pa.string()) for span in layout)
            time = pc.binary_join_element_wise(date, clock, " ")
            parts.append(pa.table({"line": first_line + rows, "timestamp": time, "rest": rest.dictionary_encode()}))
        if parts:
            yield pa.concat_tables(parts).sort_by("line")
        first_line += block.count(b"\n")


def _split_lines(block: bytes) -> pa.Array:
    return pc.split_pattern(pa.array([block], pa.string()), "\n").flatten()


def _layout(line: str) -> tuple[tuple[int, int], ...] | None:
    """The bytes of the date, the clock time and the rest: none in a damaged line. None for one without content."""
    if match := LINE.match(line):
        places = (*match.span("date"), *match.span("clock"), match.start("rest"))
        bounds = [*(len(line[:place].encode()) for place in places), END_OF_LINE]
        return tuple(zip(bounds[::2], bounds[1::2], strict=True))
    return None if NO_CONTENT.match(line) else ((0, 0),) * 3


def _separator_of(remainder: str) -> str:
    first = remainder.lstrip(" ")[:1]
    return first if first and first in ",;|\t" else " "


def _split_fields(remainder: str, separator: str) -> list[str]:
    """Split what follows the time, which starts with a separator."""
    # A second time shows that a lost line break has joined two events.
    if len(remainder) > LONGEST_LINE or re.search(r"\d:\d\d:\d\d|\x00", remainder):
        return []
    remainder = remainder.lstrip(" \xa0").removeprefix(_separator_of(remainder))
    if separator == " " and "\t" in remainder:
        separator = "\t"
    fields = [field.strip() for field in split_line(remainder, separator)]
    is_uci = separator == "\t" and len(fields) >= 5 and all(fields[3:5]) and (fields[0] or fields[2])
    if separator in ",;|" or is_uci:
        return fields
    # Older logs pad with tabs, and mix them with spaces. Only where tabs alone will do may a name hold a space.
    fields = list(filter(None, fields))
    return fields if any(map(is_value, fields[1:])) else remainder.split()


def _value_position(sample: Sequence[list[str]]) -> int:
    """The forms differ in how many fields name the sensor before its value: one, two or three."""
    positions = [next((at for at, field in enumerate(fields[1:4], 1) if is_value(field)), 1) for fields in sample]
    return mode(positions or [1])


def _name_fields(fields: list[str], value_position: int) -> Fields:
    if len(fields) <= value_position:
        return Fields()
    value, kind = fields[value_position], ""
    if value_position == 1:  # sensor value [label]
        sensor, room, rest = fields[0], "", fields[2:]
    elif value_position == 2:  # room detail value [label]
        sensor, room, rest = f"{fields[0]}/{fields[1]}", fields[0], fields[3:]
    else:  # sensor room detail value kind [label]
        sensor, room, kind, rest = fields[0], fields[1], "".join(fields[4:5]), fields[5:]
    if rest and re.fullmatch(rf"(?:ON|OFF){CASAS_ID.pattern}", value) and is_value(rest[0]):
        rest = rest[1:]  # the value of a second event, whose time was lost
    return Fields(sensor, value, " ".join(filter(None, rest)), "" if room == NO_ROOM else room, kind)


def _without_false_sensors(table: pd.DataFrame, faults: Faults) -> pd.DataFrame:
    """Leave out the logger's own messages, and blank the stray letters that stand among ids."""
    is_message = table["sensor"] == "system"
    faults.add("rows from 'system', skipped", table["line"][is_message])
    names = table["sensor"].cat.categories
    letters = [name for name in names if re.fullmatch("[a-z]", name)]
    if letters and sum(bool(CASAS_ID.fullmatch(name)) for name in names) > len(letters):
        table["sensor"] = categorical_of(["" if name in letters else name for name in names], table["sensor"].cat.codes)
    return table[~is_message] if is_message.any() else table
