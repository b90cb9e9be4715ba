"""A log with a header and a row for each time that a sensor was on, such as those of Ordóñez."""

import numpy as np
import pandas as pd

from casas.arrays import map_distinct
from casas.errors import Faults
from casas.fileio.dates import DateReader
from casas.fileio.files import File
from casas.readers.base import LogReader
from casas.readers.intervals import read_bounds
from casas.readers.kasteren import find_legend, read_numbered


class IntervalTableReader(LogReader):
    """Each row gives two events: ON at its start, and OFF at its end."""

    columns = (("start", "end", "sensor"), ("start", "end", "location", "kind"))
    gives_intervals = True

    def read(self, file: File, dates: DateReader, faults: Faults) -> pd.DataFrame:
        bounds = read_bounds(self.read_columns(file, faults), dates, faults)
        if "sensor" not in bounds:
            # A location alone may not be unique: a home has a door in every room.
            words = [bounds[column].astype("str") for column in ("location", "kind", "room") if column in bounds]
            bounds["sensor"] = map_distinct(words[0].str.cat(words[1:], sep=" ").where(words[0] != "", ""), str.strip)
        values = pd.Categorical.from_codes(np.arange(len(bounds)) % 2, ["ON", "OFF"])
        return bounds.filter(["line", "timestamp", "offset", "sensor", "room", "kind"]).assign(value=values)


class NumberedIntervalsReader(IntervalTableReader):
    """Van Kasteren's own files, in which a legend names the sensors."""

    since = 2

    def recognises(self) -> bool:
        self.legend = find_legend(self.opening)
        return self.legend is not None and self.legend.is_of_sensors

    def is_log(self, has_label_column: bool) -> bool:
        return not has_label_column

    def read_columns(self, file: File, faults: Faults) -> pd.DataFrame:
        assert self.legend is not None
        return read_numbered(file, self.legend, "sensor", faults)
