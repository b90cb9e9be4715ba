"""Telling the forms apart by content, and reading each into the same rows."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from casas.arrays import map_distinct
from casas.cleaning.order import oldest_first
from casas.cleaning.values import SWITCH_STATES, is_value, read_values
from casas.errors import Faults, LogError
from casas.fileio.columns import HEADER_WITHIN_LINES, NAMES, Header, find_header, has_column, read_table
from casas.fileio.dates import DateReader, date_alone, parse_times
from casas.fileio.files import (
    NO_CONTENT,
    File,
    Notation,
    PathLike,
    as_file,
    choose_sheet,
    count_lines,
    opening_lines,
    sheets_in,
)
from casas.readers.activities import activities_header
from casas.readers.base import TIME_ADVICE, are_most, check_text, most_lack
from casas.readers.casas_lines import LINE, read_lines, separator_of, split_fields
from casas.readers.folders import EVENTS_NAME, members
from casas.readers.intervals import read_bounds


def is_log(path: PathLike, label_column: str = "label") -> bool:
    """Tell a home, in any form, from a feature table with that column. What cannot be read is no log."""
    file = as_file(path)
    if file.is_dir():
        return bool(members(file, EVENTS_NAME))
    try:
        return any(_opens_like_log(opening_lines(sheet), label_column) for sheet in sheets_in(file))
    except LogError:
        return False


def _opens_like_log(opening: Sequence[str], label_column: str = "label") -> bool:
    """Features may stand beside a time, a sensor and a value, but so may a logger's own columns."""
    untimed = [line for line in opening[:HEADER_WITHIN_LINES] if not LINE.match(line)]
    could_be_table = has_column(untimed, label_column)
    if header := _events_header(opening) or _intervals_header(opening):
        others = sum(map(bool, header.names)) - len(header.positions)
        return others <= 1 if could_be_table else "label" not in header.positions or others <= len(header.positions)
    return not could_be_table and _has_log_lines(opening)


def _events_header(opening: Sequence[str]) -> Header | None:
    return find_header(opening, "timestamp", "sensor", "value") or find_header(opening, "date", "sensor", "value")


def _intervals_header(opening: Sequence[str]) -> Header | None:
    return find_header(opening, "start", "end", "sensor") or find_header(opening, "start", "end", "location", "kind")


def _has_log_lines(opening: Sequence[str]) -> bool:
    """A table has a header. Under a title or a header in other words, a log shows by its sensors and states."""
    lines = [line for line in opening if not NO_CONTENT.match(line)]
    matches = [LINE.match(line) for line in lines]
    if matches and matches[0]:
        return True
    if find_header(opening, "label"):
        return False
    rows = [split_fields(match["rest"], separator_of(match["rest"])) for match in matches if match]
    return any(len(row) > 1 and not is_value(row[0]) and SWITCH_STATES & set(map(str.upper, row[1:4])) for row in rows)


def read_events(file: File, notation: Notation, faults: Faults) -> tuple[pd.DataFrame, bool]:
    """Return the rows that have a valid time, and whether they come from intervals, which have no order to keep.

    The columns are line, timestamp (as on the clock), offset, sensor, value and level, and those of label, room and
    kind that the form has. A row without a sensor or a value stays for now, because it may begin or end an activity.
    """
    file = choose_sheet(file, _opens_like_log)
    count_lines(file)
    opening, dates, intervals = opening_lines(file), DateReader(file, notation.dates), None
    if header := _events_header(opening):
        rows = _timed_events(read_table(file, header, faults), dates)
    elif intervals := _intervals_header(opening):
        rows = _events_of_intervals(read_bounds(read_table(file, intervals, faults), dates, faults))
    elif activities_header(opening):
        raise LogError(f"{file} lists activities, not events. Name the sensors' log, and give this as --activities.")
    elif any(map(LINE.match, opening)):
        rows = _timed_events(read_lines(file, faults), dates)
    else:
        raise _unknown_form(file, opening)
    if rows.empty:
        raise LogError(f"{file} has no events, only a header or the logger's own messages. Name another file.")
    rows = read_values(rows, file, notation.decimal, faults)
    is_timed = rows["timestamp"].notna()
    lacking = ~(is_timed & is_event(rows))
    if are_most(lacking):
        reasons = {"a sensor": rows["sensor"] == "", "a value": rows["value"] == ""}
        if (~is_timed).sum() >= lacking.sum() / 2:
            raise most_lack("a valid time", rows["line"][~is_timed], file, TIME_ADVICE)
        what = " or ".join(reason for reason, applies in reasons.items() if applies.any())
        raise most_lack(what, rows["line"][lacking], file, "Each event needs a time, a sensor and a value.")
    faults.add("lines skipped for want of a valid time, a sensor or a value", rows["line"][lacking])
    return (rows, True) if intervals else (oldest_first(rows[is_timed], faults), False)


def _unknown_form(file: File, opening: Sequence[str]) -> LogError:
    check_text(file)
    needed = ("timestamp", "sensor", "value")
    for missing in needed:
        if find_header(opening, *(column for column in needed if column != missing)):
            return LogError(f"{file} has no column for the {missing}. Name it {' or '.join(NAMES[missing][:2])}.")
    return LogError(
        f"{file} has no events. It needs the header 'timestamp,sensor,value', "
        "or lines that start with a date and a time, such as '2011-06-15,00:06:32.83,M001,ON'."
    )


def is_event(rows: pd.DataFrame) -> pd.Series:
    return (rows["sensor"] != "") & (rows["value"] != "")


def _timed_events(table: pd.DataFrame, dates: DateReader) -> pd.DataFrame:
    texts = table["timestamp"] if "timestamp" in table else table["date"]
    if "timestamp" in table and "date" in table:
        texts = texts.where(~texts.str.match(r"\d\d?(?::|(?:\.\d\d){1,2}$)"), date_alone(table["date"]) + " " + texts)
    clock, offset = parse_times(texts, table["line"], dates)
    return table.filter(["line", "sensor", "value", "label", "room", "kind"]).assign(timestamp=clock, offset=offset)


def _events_of_intervals(bounds: pd.DataFrame) -> pd.DataFrame:
    if "sensor" not in bounds:
        # A location alone may not be unique: a home has a door in every room.
        words = [bounds[column].astype("str") for column in ("location", "kind", "room") if column in bounds]
        bounds["sensor"] = map_distinct(words[0].str.cat(words[1:], sep=" ").where(words[0] != "", ""), str.strip)
    values = pd.Categorical.from_codes(np.arange(len(bounds)) % 2, ["ON", "OFF"])
    return bounds.filter(["line", "timestamp", "offset", "sensor", "room", "kind"]).assign(value=values)
