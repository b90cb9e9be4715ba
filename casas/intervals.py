"""Rows with a start and an end: a list of activities, or the times in which sensors were on."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from casas.dates import DateReader
from casas.diary import has_entries, read_entries, with_dates
from casas.errors import Faults, LogError
from casas.files import File, count_lines, opening_lines
from casas.nights import settle_nights
from casas.notation import Notation
from casas.refusals import TIME_ADVICE, are_most, check_text, most_lack
from casas.sheets import choose_sheet
from casas.tables import Header, find_header, read_table
from casas.times import parse_times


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


def read_bounds(table: pd.DataFrame, dates: DateReader, faults: Faults) -> pd.DataFrame:
    """Return a row for each interval's start and then one for its end, with the columns timestamp and offset."""
    file, bounds = dates.file, table.drop(columns=["start", "end"]).iloc[np.arange(len(table)).repeat(2)]
    starts, ends, bare = with_dates(table, file)
    clock, offset = parse_times(pd.concat([starts, ends]).sort_index(kind="stable"), bounds["line"], dates)
    settle_nights(clock.reshape(-1, 2), bare, table["line"].to_numpy(), faults)
    lacking = np.isnat(clock).reshape(-1, 2).any(axis=1)
    if are_most(lacking):
        raise most_lack("a valid start and end", table["line"][lacking], file, TIME_ADVICE)
    faults.add("lines skipped for want of a valid start and end", table["line"][lacking])
    return bounds.assign(timestamp=clock, offset=offset)[~lacking.repeat(2)].reset_index(drop=True)
