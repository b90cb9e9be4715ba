"""The table of the forms of log, by which a log is both told from other files and read."""

from collections.abc import Sequence

import pandas as pd

from casas.cleaning.order import oldest_first
from casas.cleaning.values import read_values
from casas.errors import Faults, LogError
from casas.fileio.dates import DateReader
from casas.fileio.files import File, Notation, PathLike, as_file, opening_lines, scan_file, sheets_in
from casas.fileio.headers import HEADER_WITHIN_LINES, HEADINGS, find_header, has_column
from casas.readers.activities import refuse_activities
from casas.readers.base import TIME_ADVICE, LogReader, are_most, check_text, most_lack
from casas.readers.casas_lines import LINE, CasasLinesReader
from casas.readers.event_table import EventTableReader
from casas.readers.folders import EVENTS_NAME, members
from casas.readers.interval_table import IntervalTableReader

# The first reader that recognises a file reads it, so one that asks for less evidence comes later.
READERS: list[type[LogReader]] = [EventTableReader, IntervalTableReader, CasasLinesReader]


def is_log(path: PathLike, label_column: str = "label") -> bool:
    """Tell whether a path holds a home's log, and not a table of features or anything else.

    Only the opening lines of a file are examined, so `read_home` may still refuse it.

    Parameters
    ----------
    path : str, path-like or zipfile.Path
        A file or a folder. A folder counts if it has a file with the name of a log, such as ``events.csv``.
    label_column : str, default "label"
        The column that would hold the labels if the file were a table of features. A file with that column is taken
        for a log only if it has a log's columns and at most one other.

    Returns
    -------
    bool
        True for a log of any known form. False for anything else, and for a file that is missing or cannot be opened.
    """
    file = as_file(path)
    if file.is_dir():
        return bool(members(file, EVENTS_NAME))
    try:
        return any(_opens_like_log(opening_lines(sheet), label_column) for sheet in sheets_in(file))
    except LogError:
        return False


def _find_reader(opening: Sequence[str]) -> LogReader | None:
    return next((reader for form in READERS if (reader := form(opening)).recognises()), None)


def _opens_like_log(opening: Sequence[str], label_column: str = "label") -> bool:
    # On a line that starts with a time, the column's name is a value, not a heading.
    untimed = [line for line in opening[:HEADER_WITHIN_LINES] if not LINE.match(line)]
    return (reader := _find_reader(opening)) is not None and reader.is_log(has_column(untimed, label_column))


def read_events(file: File, notation: Notation, faults: Faults) -> tuple[pd.DataFrame, bool]:
    """Return the rows that have a valid time, and whether they come from intervals, which have no order to keep.

    The columns are line, timestamp (as on the clock), offset, sensor, value and level, and those of label, room and
    kind that the form has. A row without a sensor or a value stays for now, because it may begin or end an activity.
    """
    file, opening, _ = scan_file(file, _opens_like_log)
    if (reader := _find_reader(opening)) is None:
        raise _unknown_form(file, opening)
    rows = reader.read(file, DateReader(file, notation.dates), faults)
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
    return (rows, True) if reader.gives_intervals else (oldest_first(rows[is_timed], faults), False)


def _unknown_form(file: File, opening: Sequence[str]) -> LogError:
    refuse_activities(file, opening)
    check_text(file)
    needed = ("timestamp", "sensor", "value")
    for missing in needed:
        if find_header(opening, [column for column in needed if column != missing]):
            return LogError(f"{file} has no column for the {missing}. Name it {' or '.join(HEADINGS[missing][:2])}.")
    return LogError(
        f"{file} has no events. It needs the header 'timestamp,sensor,value', "
        "or lines that start with a date and a time, such as '2011-06-15,00:06:32.83,M001,ON'."
    )


def is_event(rows: pd.DataFrame) -> pd.Series:
    return (rows["sensor"] != "") & (rows["value"] != "")
