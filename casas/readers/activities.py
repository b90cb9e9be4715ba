"""A list of activities, which is a table with a header or a typed diary."""

from collections.abc import Sequence

import pandas as pd

from casas.errors import Faults, LogError
from casas.fileio.columns import Header, find_header, read_table
from casas.fileio.dates import DateReader
from casas.fileio.files import File, Notation, choose_sheet, count_lines, opening_lines
from casas.readers.base import check_text
from casas.readers.diary import has_entries, read_entries
from casas.readers.intervals import read_bounds


def activities_header(opening: Sequence[str]) -> Header | None:
    return find_header(opening, "start", "end", "label")


def read_activities(file: File, events: pd.DataFrame, notation: Notation, faults: Faults) -> pd.DataFrame:
    """Return two rows for each activity, as ``read_bounds`` does. The ``events``' period helps to read its dates."""
    file = choose_sheet(file, lambda lines: activities_header(lines) or has_entries(lines))
    count_lines(file)
    opening, times = opening_lines(file), events["timestamp"].to_numpy()
    period = times.min(), times.max()
    if header := activities_header(opening):
        table = read_table(file, header, faults)
    elif has_entries(opening):
        first, last = (pd.Timestamp(moment).year for moment in period)
        table = read_entries(file, first if first == last else None, faults)
    else:
        raise _unknown_activities(file)
    bounds = read_bounds(table, DateReader(file, notation.dates, period), faults)
    faults.add("spans without an activity, skipped", bounds["line"][bounds["label"] == ""])
    return bounds[bounds["label"] != ""]


def _unknown_activities(file: File) -> LogError:
    check_text(file)
    return LogError(
        f"{file} is not a list of activities. Start it with the line 'start,end,activity', "
        "or write a date and then lines such as '7:00-7:30 Breakfast'."
    )
