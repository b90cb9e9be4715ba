"""A list of activities: a table with a header, a diary, or intervals under a legend."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from casas.errors import Faults, LogError
from casas.fileio.columns import read_columns
from casas.fileio.dates import DateReader
from casas.fileio.files import FIRST_READING, File, Notation, scan_file
from casas.fileio.headers import find_header
from casas.readers.base import check_text
from casas.readers.diary import has_entries, read_diary, without_clock_words
from casas.readers.intervals import read_bounds
from casas.readers.kasteren import find_legend, read_numbered

COLUMNS = ("start", "end", "label")


def read_activities(file: File, events: pd.DataFrame, notation: Notation, faults: Faults) -> pd.DataFrame:
    """Return two rows for each activity, as ``read_bounds`` does. The ``events`` help to read its dates."""
    times = events["timestamp"].to_numpy()
    period = times.min(), times.max()
    file, table = read_entries(file, period, notation, faults)
    bounds = read_bounds(table, DateReader(file, notation.dates, period), faults)
    faults.add("spans without an activity, skipped", bounds["line"][bounds["label"] == ""])
    return bounds[bounds["label"] != ""]


def read_entries(
    file: File, period: tuple[np.datetime64, np.datetime64], notation: Notation, faults: Faults
) -> tuple[File, pd.DataFrame]:
    """Return the file or its sheet, and the start, end and label of each entry as they are written."""
    is_latest = notation.reading > FIRST_READING
    file, opening, _ = scan_file(
        file, lambda lines: find_header(lines, COLUMNS) or has_entries(lines, notation.reading)
    )
    if header := find_header(opening, COLUMNS):
        table = read_columns(file, header, faults)
        for bound in ("start", "end") if is_latest else ():
            table[bound] = table[bound].map(without_clock_words).astype("str").str.strip()
    elif is_latest and (legend := find_legend(opening)):
        if legend.is_of_sensors:
            raise LogError(
                f"{file} lists sensors, not activities. Name it as the log, and the other file as --activities."
            )
        table = read_numbered(file, legend, "label", faults)
    elif has_entries(opening, notation.reading):
        first, last = (pd.Timestamp(moment).year for moment in period)
        table = read_diary(file, first if first == last else None, notation.reading, faults)
    else:
        check_text(file)
        raise LogError(
            f"{file} is not a list of activities. Start it with the line 'start,end,activity', "
            "or write a date and then lines such as '7:00-7:30 Breakfast'."
        )
    return file, table


def refuse_activities(file: File, opening: Sequence[str]) -> None:
    """A list of activities is easily given in place of the log, and its lines start with a time too."""
    if find_header(opening, COLUMNS) or find_legend(opening):
        raise LogError(f"{file} lists activities, not events. Name the sensors' log, and give this as --activities.")
