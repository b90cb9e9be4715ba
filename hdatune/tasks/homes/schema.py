"""The sensors that a home's model knows, and how a later log is read for it."""

import os
import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from casas import Home, read_home
from casas.cleaning import instants
from hdatune.config import FileOptions
from hdatune.errors import InputError, listing
from hdatune.tasks.homes.minutes import Minutes
from hdatune.tasks.reading import input_errors

HOUR = np.timedelta64(1, "h")
# A sensor has gone silent after this many times its longest silence in the search's log, and at least a day.
SILENCE_FACTOR, LEAST_SILENT_HOURS = 2, 24


@input_errors()
def open_home(log: Any, activities: Any, timezone: str | None, options: FileOptions) -> Home:
    return read_home(log, activities, timezone, options.dates, options.decimal)


def _telling(home: Home) -> pd.DataFrame:
    """A battery's level says nothing of what people do."""
    return home.sensors[~home.sensors["kind"].str.contains("battery", case=False)]


def _silences(home: Home) -> dict[str, np.ndarray]:
    """Return the hours between each sensor's known states. The last of them run to the end of the log."""
    times, known = instants(home.events["timestamp"]), home.events["level"].notna().to_numpy()
    rows_of = home.events.groupby("sensor", observed=True).indices
    heard = {sensor: times[rows[known[rows]]] for sensor, rows in rows_of.items()}
    return {sensor: np.diff(own, append=times[-1]) / HOUR for sensor, own in heard.items() if len(own)}


@dataclass(frozen=True)
class HomeSchema:
    """Each sensor has a ``name``, ``room``, ``kind``, ``numeric`` and ``longest_silence`` in hours.

    The other fields are the search's options.
    """

    sensors: list[dict[str, Any]]
    timezone: str | None
    dates: str | None = None
    decimal: str | None = None

    @classmethod
    def of(cls, home: Home, timezone: str | None, options: FileOptions) -> "HomeSchema":
        silences = _silences(home)
        table = _telling(home).rename_axis("name").reset_index()
        sensors = [
            {**sensor, "longest_silence": round(float(silences[sensor["name"]].max()), 2)}
            for sensor in table.to_dict("records")
            if sensor["name"] in silences
        ]
        return cls(sensors, timezone, options.dates, options.decimal)

    def rows(self, home: Home) -> Minutes:
        return Minutes(replace(home, sensors=pd.DataFrame(self.sensors).set_index("name")))

    def read(self, data: Any, options: FileOptions) -> Minutes:
        if not isinstance(data, str | os.PathLike):
            raise InputError(f"This model is for a home. Give it the path of a log, not a {type(data).__name__}.")
        if options.id_column:
            raise InputError("--id-column goes with tables, not with homes. Leave it out.")
        with input_errors():
            home = read_home(data, None, self.timezone, options.dates or self.dates, options.decimal or self.decimal)
        silences, known = _silences(home), {sensor["name"]: sensor for sensor in self.sensors}
        if not known.keys() & silences.keys():
            raise InputError(
                f"{data} has none of the model's sensors ({listing(known)}). "
                f"It has: {listing(home.sensors.index)}. Give it a log of the target home."
            )
        stopped = [
            f"{name} (for the last {silences[name][-1] / 24:.1f} days)"
            for name, sensor in known.items()
            if name in silences
            and silences[name][-1] > max(SILENCE_FACTOR * sensor["longest_silence"], LEAST_SILENT_HOURS)
        ]
        changes = {
            "new sensors, which the model ignores": [name for name in _telling(home).index if name not in known],
            "sensors that are silent throughout": [name for name in known if name not in silences],
            "sensors that have gone silent": stopped,
        }
        for remark in [*home.faults, *(f"{what}: {listing(names, 12)}" for what, names in changes.items() if names)]:
            warnings.warn(f"{data}: {remark}.", stacklevel=2)
        return self.rows(home)
