"""A log with a header and a row for each time that a sensor was on, such as those of Ordóñez."""

import numpy as np
import pandas as pd

from casas.arrays import map_distinct
from casas.errors import Faults
from casas.fileio.dates import DateReader
from casas.fileio.files import File
from casas.readers.base import LogReader
from casas.readers.intervals import read_bounds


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
