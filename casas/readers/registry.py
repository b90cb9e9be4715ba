"""The table of the forms of log, by which a log is both told from other files and read."""

from collections.abc import Sequence

import pandas as pd

from casas.cleaning.label_rows import as_markers
from casas.cleaning.order import oldest_first
from casas.cleaning.values import read_values
from casas.errors import Faults, LogError
from casas.fileio.dates import DateReader
from casas.fileio.files import (
    FIRST_READING,
    LATEST_READING,
    File,
    Notation,
    choose_sheet,
    count_lines,
    opening_lines,
    sheets_in,
)
from casas.fileio.headers import HEADER_WITHIN_LINES, HEADINGS, find_header, has_column
from casas.fileio.streams import user_input
from casas.readers.activities import refuse_activities
from casas.readers.base import TIME_ADVICE, LogReader, are_most, check_text, most_lack
from casas.readers.casas_lines import LINE, CasasLinesReader
from casas.readers.event_table import EventTableReader, ItemTableReader
from casas.readers.evidence import why_senseless
from casas.readers.folders import EVENTS_NAME, members
from casas.readers.frames import FrameFile, Readable, file_of
from casas.readers.home_assistant.api_reply import ApiReplyReader
from casas.readers.home_assistant.archive import ArchiveReader
from casas.readers.home_assistant.download import HistoryDownloadReader
from casas.readers.home_assistant.recorder import RecorderReader
from casas.readers.influxdb import InfluxReader
from casas.readers.interval_table import IntervalTableReader, NumberedIntervalsReader
from casas.readers.openhab import OpenHabReader
from casas.readers.stored import is_stored_home
from casas.readers.two_residents import TwoResidentsReader

# The first reader that recognises a file reads it, so one that asks for less evidence comes later.
READERS: list[type[LogReader]] = [
    ArchiveReader,
    RecorderReader,
    ApiReplyReader,
    InfluxReader,
    HistoryDownloadReader,
    OpenHabReader,
    NumberedIntervalsReader,
    TwoResidentsReader,
    EventTableReader,
    ItemTableReader,
    IntervalTableReader,
    CasasLinesReader,
]
KNOWN_FORMS = (
    "The known forms are a table with the header 'timestamp,sensor,value' or 'start,end,sensor', lines such as "
    "'2011-06-15,00:06:32,M001,ON', and the logs of Home Assistant, openHAB, InfluxDB, CASAS, Orange4Home "
    "and van Kasteren."
)


def is_log(path: Readable, label_column: str = "label", reading: int = LATEST_READING) -> bool:
    """Tell whether a path holds a home's log, and not a table of features or anything else.

    Only the opening lines of a file are examined, so `read_home` may still refuse it.

    Parameters
    ----------
    path : str, path-like, zipfile.Path or pandas.DataFrame
        A file, a folder or a data frame. A folder counts if it has a file with the name of a log, such as
        ``events.csv``, or if `Home.save` wrote it. A data frame counts if it has the headings of a log.
    label_column : str, default "label"
        The column that would hold the labels if the file were a table of features. A file with that column is taken
        for a log only if it has a log's columns and at most one other.
    reading : int, default 2
        The version of the rules, as in `read_home`.

    Returns
    -------
    bool
        True for a log of any known form. False for anything else, and for a file that is missing or cannot be opened.
    """
    if isinstance(path, pd.DataFrame):
        with user_input("utf-8"):
            opening = opening_lines(FrameFile(path.iloc[:0], "events"))
        reader = _find_reader(opening, reading)
        return bool(reader and reader.header and _opens_like_log(opening, label_column, reading))
    file = file_of(path, "events")
    if file.is_dir():
        return is_stored_home(file) or bool(members(file, EVENTS_NAME))
    try:
        return any(_opens_like_log(opening_lines(sheet), label_column, reading) for sheet in sheets_in(file))
    except LogError:
        return False


def _find_reader(opening: Sequence[str], reading: int) -> LogReader | None:
    readers = (form(opening) for form in READERS if form.since <= reading)
    return next((reader for reader in readers if reader.recognises()), None)


def _opens_like_log(opening: Sequence[str], label_column: str, reading: int) -> bool:
    # On a line that starts with a time, the column's name is a value, not a heading.
    untimed = [line for line in opening[:HEADER_WITHIN_LINES] if not LINE.match(line)]
    reader = _find_reader(opening, reading)
    return reader is not None and reader.is_log(has_column(untimed, label_column))


def read_events(file: File, notation: Notation, faults: Faults) -> tuple[pd.DataFrame, LogReader]:
    """Return the rows that have a valid time, and the reader that knows their form.

    The columns are line, timestamp (as on the clock), offset, sensor, value and level, and those of label, room and
    kind that the form has. A row without a sensor or a value stays for now, because it may begin or end an activity.
    """
    file = choose_sheet(file, lambda lines: _opens_like_log(lines, "label", notation.reading))
    reader = _find_reader(opening := opening_lines(file), notation.reading)
    if reader is None or reader.has_lines:
        count_lines(file)
    if reader is None:
        raise _unknown_form(file, opening)
    rows = reader.read(file, DateReader(file, notation.dates), faults)
    if rows.empty:
        raise LogError(f"{file} has no events, only a header or the logger's own messages. Name another file.")
    is_latest = notation.reading > FIRST_READING
    rows = read_values(as_markers(rows) if is_latest else rows, file, notation.decimal, faults)
    is_timed = rows["timestamp"].notna()
    lacking = ~(is_timed & (is_event(rows) | (rows.get("marker", "") != "")))
    if is_latest and (is_timed & is_event(rows)).any():
        events = rows if not lacking.any() and "marker" not in rows else rows[is_timed & is_event(rows)]
        if why := why_senseless(events, has_header=not isinstance(reader, CasasLinesReader)):
            raise LogError(f"{file} is no log of a known form: {why}. {_first_line(opening)} {KNOWN_FORMS}")
    if are_most(lacking):
        reasons = {"a sensor": rows["sensor"] == "", "a value": rows["value"] == ""}
        if (~is_timed).sum() >= lacking.sum() / 2:
            raise most_lack("a valid time", rows["line"][~is_timed], file, TIME_ADVICE, reader.has_lines)
        what = " or ".join(reason for reason, applies in reasons.items() if applies.any())
        remedy = "Each event needs a time, a sensor and a value." + f" {KNOWN_FORMS}" * (reader.header is None)
        raise most_lack(what, rows["line"][lacking], file, remedy, reader.has_lines)
    faults.add("lines skipped for want of a valid time, a sensor or a value", rows["line"][lacking])
    if not reader.gives_intervals:
        rows = oldest_first(rows if is_timed.all() else rows[is_timed], faults)
    return rows, reader


def _first_line(opening: Sequence[str]) -> str:
    line = next((line.strip() for line in opening if line.strip()), "")
    quoted = repr(line[:200])
    return f"Its first line is {quoted[:90]}{'...' * (len(quoted) > 90)}." if line else "It is empty."


def _unknown_form(file: File, opening: Sequence[str]) -> LogError:
    refuse_activities(file, opening)
    check_text(file)
    needed = ("timestamp", "sensor", "value")
    for missing in needed:
        if find_header(opening, [column for column in needed if column != missing]):
            return LogError(f"{file} has no column for the {missing}. Name it {' or '.join(HEADINGS[missing][:2])}.")
    return LogError(f"{file} has no events in a known form. {_first_line(opening)} {KNOWN_FORMS}")


def is_event(rows: pd.DataFrame) -> pd.Series:
    return (rows["sensor"] != "") & (rows["value"] != "")
