"""The lines of a log as a table. Forms are told apart by their content."""

import csv
import os
import re
import zipfile
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from casas.errors import LogError, fault

File: TypeAlias = Path | zipfile.Path

ENCODING = "utf-8-sig"
SAMPLE_LINES = 2000
LONGEST_LINE = 10_000
GARBLED = "garbled"
LINE = (
    r'^\s*"?(?P<date>\d{4}[-/]\d\d?[-/]\d\d?)"?[\s,;T]+"?(?P<time>\d\d?:\d\d(?::\d\d(?:\.\d+)?)?)"?'
    r"(?P<separator> *[,;\t]| )(?P<fields>.*)$"
)
SWITCH_STATES = frozenset({"ON", "OFF", "OPEN", "CLOSE", "CLOSED"})
NUMBER = re.compile(r"[-+]?\d+(?:[.,]\d*)?(?:[eE][-+]?\d+)?")
MARKER = re.compile(r'(?P<label>.+?)(?:\s*=\s*|\s+)"*(?P<marker>begin|end)"*', re.IGNORECASE)


class Fields(NamedTuple):
    sensor: str = ""
    room: str = ""
    value: str = ""
    label: str = ""
    marker: str = ""


def as_file(log: str | os.PathLike[str] | zipfile.Path) -> File:
    return log if isinstance(log, zipfile.Path) else Path(log)


def is_log(log: str | os.PathLike[str] | zipfile.Path) -> bool:
    """Tell an event log from a feature table. A log has no header, or else has sensors' names and switch states."""
    with as_file(log).open(encoding=ENCODING, errors="replace") as text:
        lines = [line for line in islice(text, SAMPLE_LINES) if line.strip() and not line.startswith(("%", "#"))]
    matches = [re.match(LINE, line) for line in lines]
    if matches and matches[0]:
        return True
    rows = [_split(match["fields"], match["separator"][-1]) for match in matches if match]
    return any(row and not _is_value(row[0]) and SWITCH_STATES & {each.upper() for each in row} for row in rows)


def read_lines(file: File) -> tuple[pd.DataFrame, list[str]]:
    """Return a row for each event, in file order and indexed by line number, and the faults that were skipped."""
    try:
        lines = pd.Series(file.read_text(encoding=ENCODING).split("\n"), dtype=pd.ArrowDtype(pa.large_string()))
    except UnicodeDecodeError:
        raise LogError(f"{file} is not UTF-8 text. Unpack it if it is compressed, or save it as UTF-8.") from None
    except OSError as error:
        raise LogError(f"Cannot read {file}: {error.strerror or 'no such file'}.") from None
    lines.index += 1
    lines = lines[~lines.str.contains(r'^[\s,;"]*$|^\s*[%#]')]
    parts = lines.str.extract(LINE).dropna()
    if parts.empty:
        raise LogError(
            f"{file} has no events. A line must look like '2011-06-15,00:06:32.83,M001,ON' (year first, no offset)."
        )

    # Millions of lines differ in little but their time, so each distinct remainder is parsed once.
    which, remainders = pd.factorize(parts["fields"])
    separator = parts["separator"].iloc[:SAMPLE_LINES].mode()[0][-1]
    split = [_split(remainder, separator) for remainder in remainders]
    value_position = _value_position([split[index] for index in which[:SAMPLE_LINES]])
    distinct = pd.DataFrame([_name_fields(fields, value_position) for fields in split], dtype="category")
    table = distinct.iloc[which].set_axis(parts.index)
    text_times = parts["date"].str.replace("/", "-") + " " + parts["time"]
    times = pd.to_datetime(text_times.astype("str"), format="ISO8601", errors="coerce")
    table.insert(0, "timestamp", times.astype("datetime64[us]"))

    table = table[table["timestamp"].notna() & (table["sensor"] != "") & (table["value"] != "")]
    skipped = np.setdiff1d(lines.index, table.index, assume_unique=True)
    if len(skipped) > max(len(table), 5) or table.empty:
        example = lines[skipped[len(skipped) // 2]][:100]
        raise LogError(f"Most lines of {file} lack a valid time, a sensor or a value, such as {example!r}.")
    return table, fault("lines skipped for want of a valid time, a sensor or a value", skipped.tolist())


def _split(remainder: str, separator: str) -> list[str]:
    if len(remainder) > LONGEST_LINE or re.search(r"\d:\d\d:\d\d", remainder):  # a lost line break joins two events
        return []
    if separator == " " and "\t" in remainder:
        separator = "\t"
    fields = [field.strip() for field in next(csv.reader([remainder], delimiter=separator, skipinitialspace=True), [])]
    is_uci = separator == "\t" and len(fields) >= 5 and all(fields[3:5]) and (fields[0] or fields[2])
    if separator in ",;" or is_uci:
        return fields
    # Older logs pad with tabs, and mix them with spaces. Only where tabs alone will do may a name hold a space.
    fields = list(filter(None, fields))
    return fields if any(map(_is_value, fields[1:])) else remainder.split()


def _is_value(field: str) -> bool:
    return field.upper() in SWITCH_STATES or bool(NUMBER.fullmatch(field))


def _value_position(sample: Sequence[list[str]]) -> int:
    """The forms differ in how many fields name the sensor before its value: one, two or three."""
    positions = Counter(
        next((position for position, field in enumerate(fields[1:4], 1) if _is_value(field)), 1) for fields in sample
    )
    return positions.most_common(1)[0][0]


def _name_fields(fields: list[str], value_position: int) -> Fields:
    if len(fields) <= value_position:
        return Fields()
    if value_position == 1:  # sensor value [label]
        sensor, room, rest = fields[0], fields[0], fields[2:]
    elif value_position == 2:  # room detail value [label]
        sensor, room, rest = f"{fields[0]}/{fields[1]}", fields[0], fields[3:]
    else:  # sensor room detail value kind [label]
        sensor, room, rest = fields[0], fields[1], fields[5:]
    label = " ".join(rest).strip()
    marker = ""
    if marked := MARKER.fullmatch(label):
        label, marker = marked["label"], marked["marker"].lower()
    elif garbled := re.match(r'(.+?)=("|$)', label):
        label, marker = garbled[1], GARBLED
    return Fields(sensor, room, fields[value_position].upper(), label, marker)
