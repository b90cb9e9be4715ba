"""Answers: a list of activities of which each labels its own minutes alone, and may be left empty."""

from collections.abc import Sequence
from datetime import tzinfo

import numpy as np
import pandas as pd

from casas.cleaning.spans import drop_backward_intervals, make_spans
from casas.cleaning.timezones import from_instants, in_zone, instants, wall_clock
from casas.errors import Faults, LogError
from casas.fileio.dates import DateReader
from casas.fileio.files import Notation
from casas.fileio.streams import user_input
from casas.readers.activities import read_entries
from casas.readers.frames import Readable, file_of
from casas.readers.intervals import read_bounds

MINUTE = np.timedelta64(1, "m")
# What people write in a cell for "I don't know".
UNKNOWN = "?¿？-–— "


def read_answer_spans(data: Readable, times: pd.DatetimeIndex, dates: str | None) -> tuple[pd.DataFrame, Sequence[str]]:
    """Return start, end and activity in the file's order, and the faults. ``times`` are the log's, with its zone.

    Seconds are dropped, as a spreadsheet drops them, and an answer has at least one minute. Answers are few and dear,
    so one that cannot be read is refused, not skipped.
    """
    file, clock, faults, lost = file_of(data, "answers"), wall_clock(times[[0, -1]]), Faults(), Faults()
    with user_input("utf-8" if isinstance(data, pd.DataFrame) else None):
        file, table = read_entries(file, (clock[0], clock[1]), Notation(dates), lost)
        bounds = read_bounds(table, DateReader(file, dates, (clock[0], clock[1])), faults, whole_days=False)
    zone: tzinfo | None = times.tz
    if zone is None and (bounds["offset"] == 0).any():
        faults.sentences.append("times in UTC are taken as on the home's clock, since its log has no time zone")
    bounds = drop_backward_intervals(in_zone(bounds, zone, faults), faults)
    unread = table["line"][~table["line"].isin(bounds["line"]) & (table["label"] != "")]
    lost.add("answers without a valid start and a later end", unread)
    if lost.sentences:
        raise LogError(f"{file} has {lost.sentences[0]}. Correct those lines.")
    starts, ends = instants(bounds["timestamp"]).astype("M8[m]").astype("M8[us]").reshape(-1, 2).T
    starts, ends = (from_instants(each, zone) for each in (starts, np.maximum(ends, starts + MINUTE)))
    names = np.array([name if name.strip(UNKNOWN) else "" for name in bounds["label"].tolist()[::2]], dtype=object)
    return make_spans(starts, ends, names), faults.sentences
