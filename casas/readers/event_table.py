"""A log with a header and a row for each event, such as events.csv."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

import pandas as pd

from casas.errors import Faults
from casas.fileio.dates import DateReader, date_alone
from casas.fileio.files import File
from casas.fileio.headers import HEADINGS
from casas.readers.base import LogReader, timed_events


class EventTableReader(LogReader):
    """The date and the time of day may share a column, or have one each."""

    columns = (("timestamp", "sensor", "value"), ("date", "sensor", "value"))

    def read(self, file: File, dates: DateReader, faults: Faults) -> pd.DataFrame:
        table = self.read_columns(file, faults)
        times = table["timestamp"] if "timestamp" in table else table["date"]
        if "timestamp" in table and "date" in table:
            is_clock = times.str.match(r"\d\d?(?::|(?:\.\d\d){1,2}$)")
            times = times.where(~is_clock, date_alone(table["date"]) + " " + times)
        return timed_events(table, times, dates)


class ItemTableReader(EventTableReader):
    """Orange4Home's Time,ItemName,Value."""

    headings: ClassVar[Mapping[str, Sequence[str]]] = {**HEADINGS, "sensor": ("item_name",)}
    since = 2
