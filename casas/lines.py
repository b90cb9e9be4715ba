"""The CASAS logs, which have no header: a line is a time, then a sensor, its value and perhaps a label."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TextIO

import pandas as pd

from casas.columns import NO_CONTENT, collect, spread
from casas.errors import Faults
from casas.files import SAMPLE_LINES, File, open_text
from casas.sensors import CASAS_ID
from casas.values import is_value

LONGEST_LINE = 10_000
LINE = re.compile(
    r'\s*"?(?P<date>\d{1,4}[-/.]\w{1,3}[-/.]\d{1,4})"?[\s,;|T]+"?'
    r'(?P<clock>\d\d?:\d\d(?::\d\d(?:\.\d+|,\d+(?=[;\t"]))?)?(?: ?[APap][Mm])?(?:Z| UTC| ?[-+]\d\d(?::?\d\d)?)?)"?'
    r"(?P<rest>(?: *[,;|\t]| ).*)"
)
# UCI data set 506 and the AL tool put this in place of a measuring sensor's room.
NO_ROOM = "Ignore"


class Fields(NamedTuple):
    sensor: str = ""
    value: str = ""
    label: str = ""
    room: str = ""
    kind: str = ""


def read_lines(file: File, faults: Faults) -> pd.DataFrame:
    """Return ``line``, ``timestamp`` as text, and the ``Fields``. A line without a time is kept, with none."""
    comments: list[int] = []
    with open_text(file) as text:
        table = collect(_rows(text, comments), ["timestamp", "rest"])
    faults.add("comment lines, skipped", comments)

    # Millions of lines differ in little but their time, so each distinct remainder is parsed once.
    which, distinct = pd.factorize(table.pop("rest"))
    remainders = distinct.tolist()
    sample = [index for index in which[:SAMPLE_LINES] if remainders[index]]
    separators = Counter(separator_of(remainders[index]) for index in sample)
    separator = max(separators, key=separators.__getitem__, default=",")
    split = [split_fields(remainder, separator) for remainder in remainders]
    value_position = _value_position([split[index] for index in sample])
    named = [_name_fields(fields, value_position) for fields in split]
    for position, name in enumerate(Fields._fields):
        table[name] = spread([fields[position] for fields in named], which)
    return _without_false_sensors(table, faults)


def _rows(text: TextIO, comments: list[int]) -> Iterator[tuple[int, str, str]]:
    for number, line in enumerate(text, 1):
        if match := LINE.match(line):
            date, clock, rest = match.groups()
            yield number, f"{date} {clock}", rest
        elif not NO_CONTENT.match(line):
            yield number, "", ""
        elif line.lstrip().startswith(("%", "#")):
            comments.append(number)


def separator_of(remainder: str) -> str:
    first = remainder.lstrip(" ")[:1]
    return first if first and first in ",;|\t" else " "


def split_fields(remainder: str, separator: str) -> list[str]:
    """Split what follows the time, which starts with a separator."""
    if len(remainder) > LONGEST_LINE or re.search(
        r"\d:\d\d:\d\d|\x00", remainder
    ):  # a lost line break joins two events
        return []
    remainder = remainder.lstrip(" ").removeprefix(separator_of(remainder))
    if separator == " " and "\t" in remainder:
        separator = "\t"
    fields = [field.strip() for field in next(csv.reader([remainder], delimiter=separator, skipinitialspace=True), [])]
    is_uci = separator == "\t" and len(fields) >= 5 and all(fields[3:5]) and (fields[0] or fields[2])
    if separator in ",;|" or is_uci:
        return fields
    # Older logs pad with tabs, and mix them with spaces. Only where tabs alone will do may a name hold a space.
    fields = list(filter(None, fields))
    return fields if any(map(is_value, fields[1:])) else remainder.split()


def _value_position(sample: Sequence[list[str]]) -> int:
    """The forms differ in how many fields name the sensor before its value: one, two or three."""
    positions = Counter(
        next((position for position, field in enumerate(fields[1:4], 1) if is_value(field)), 1) for fields in sample
    )
    return max(positions, key=positions.__getitem__, default=1)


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
        table["sensor"] = spread(["" if name in letters else name for name in names], table["sensor"].cat.codes)
    return table[~is_message] if is_message.any() else table
