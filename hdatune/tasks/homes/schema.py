"""The sensors that a home's model knows, and how a later log is read for it."""

import warnings
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from casas import Home
from casas.cleaning import Meaning, instants
from casas.fileio import FIRST_READING
from casas.simulation import Role
from hdatune.config import FileOptions
from hdatune.errors import InputError, listing
from hdatune.tasks.homes.minutes import Minutes
from hdatune.tasks.homes.opening import as_log, open_home
from hdatune.tasks.homes.selection import Selection, reason_of_kind
from hdatune.tasks.homes.successors import with_successors

HOUR = np.timedelta64(1, "h")
# A sensor has gone silent after this many times its longest silence in the search's log, and at least a day.
SILENCE_FACTOR, LEAST_SILENT_HOURS = 2, 24


def _silences(home: Home, sensors: list[str]) -> dict[str, np.ndarray]:
    """Return the hours between each sensor's known states. The last of them run to the end of the log."""
    reports, end = home.of_sensors(sensors).reports(), instants(home.events["timestamp"].iloc[-1:])
    times, known = instants(reports["timestamp"]), reports["level"].notna().to_numpy()
    heard = {name: times[rows[known[rows]]] for name, rows in reports.groupby("sensor", observed=True).indices.items()}
    return {name: np.diff(own, append=np.maximum(end, own[-1])) / HOUR for name, own in heard.items() if len(own)}


@dataclass(frozen=True)
class HomeSchema:
    """A sensor has ``name``, ``room``, ``kind``, ``numeric``, ``longest_silence`` in hours, ``meaning`` and ``role``.

    ``left_out`` has the reason for each other sensor of the search's log, and ``successors`` takes a sensor's earlier
    names to its latest. A model of the first release has no meanings or roles, and no field from ``encoding`` on.
    """

    sensors: list[dict[str, Any]]
    timezone: str | None
    dates: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    reading: int = FIRST_READING
    left_out: dict[str, str] = field(default_factory=dict)
    successors: dict[str, str] = field(default_factory=dict)
    # The hours beyond which a silence of the whole home is without evidence.
    silence_limit: float | None = None

    @classmethod
    def of(cls, home: Home, selection: Selection, timezone: str | None, options: FileOptions) -> "HomeSchema":
        silences, meanings = _silences(home, selection.kept), home.meanings or {}
        sensors = [
            sensor
            | {"longest_silence": round(float(silences[name].max()), 2)}
            | ({"meaning": asdict(meanings[name])} if name in meanings else {})
            for sensor in home.sensors.rename_axis("name").reset_index().to_dict("records")
            if (name := sensor["name"]) in silences
        ]
        notation = options.dates, options.decimal, options.encoding, options.reading
        return cls(sensors, timezone, *notation, selection.left_out)

    @property
    def roles(self) -> list[Role]:
        return [Role(**sensor.get("role", {})) for sensor in self.sensors]

    def with_roles(self, roles: Mapping[str, Role], successors: dict[str, str]) -> "HomeSchema":
        sensors = [sensor | {"role": asdict(roles[sensor["name"]])} for sensor in self.sensors]
        return replace(self, sensors=sensors, successors=successors)

    def rows(self, home: Home) -> Minutes:
        meanings = {sensor["name"]: Meaning(**sensor["meaning"]) for sensor in self.sensors if "meaning" in sensor}
        sensors = pd.DataFrame(self.sensors).set_index("name").drop(columns=["meaning", "role"], errors="ignore")
        return Minutes(replace(with_successors(home, self.successors), sensors=sensors).with_meanings(meanings))

    def read(self, data: Any, options: FileOptions) -> Minutes:
        data = as_log(data)
        if options.id_column:
            raise InputError("--id-column goes with tables, not with homes. Leave it out.")
        given = {name: value for name in ("dates", "decimal", "encoding") if (value := getattr(options, name))}
        home = with_successors(open_home(data, None, self.timezone, replace(self, **given)), self.successors)
        known = {sensor["name"]: sensor for sensor in self.sensors}
        silences = _silences(home, list(known))
        if not silences:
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
        new = home.sensors["kind"].drop([*known, *self.left_out], errors="ignore")
        changes = {
            "new sensors, which the model ignores": [name for name, kind in new.items() if not reason_of_kind(kind)],
            "sensors that are silent throughout": [name for name in known if name not in silences],
            "sensors that have gone silent": stopped,
        }
        for remark in [*home.faults, *(f"{what}: {listing(names, 12)}" for what, names in changes.items() if names)]:
            warnings.warn(f"{data}: {remark}.", stacklevel=2)
        return self.rows(home)
