"""What each sensor is taken to watch. A correction waits here until a refit has put it in the run's file of sensors."""

import json
from typing import Any

from hdatune.errors import InputError, excerpt, unknown
from hdatune.live.household.store import Store
from hdatune.tasks.homes.roles.corrections import PARTS

NOTHING = "none"
CHOICES = {part: (NOTHING, *keys) for part, (_, keys) in PARTS.items()} | {"use": ("yes", "no")}


class Sensors:
    def __init__(self, store: Store) -> None:
        self._store = store

    def surveyed(self) -> dict[str, dict[str, Any]]:
        """Give each sensor its row of `hdatune homes sensors`, as the last refit found it, and if it is ``numeric``."""
        return self._store.get("sensors", {})

    def waiting(self) -> dict[str, dict[str, str]]:
        """An empty correction takes back all the earlier ones."""
        return {name: json.loads(cells) for name, cells in self._store.run("SELECT * FROM corrections")}

    def correct(self, name: str, cells: dict[str, str]) -> None:
        with self._store.transaction():
            surveyed, waiting = self.surveyed(), self.waiting()
            if name not in surveyed:
                raise InputError(f"The model has not met the sensor '{excerpt(name)}' yet. Try again after a refit.")
            for column, value in cells.items():
                if column == "successor_of":
                    _check_successor(name, value, {each: row | waiting.get(each, {}) for each, row in surveyed.items()})
                elif value not in CHOICES[column]:
                    raise unknown(column, value, CHOICES[column])
            if cells.get("use") == "no" and not any(
                (row | waiting.get(other, {}))["use"] == "yes" for other, row in surveyed.items() if other != name
            ):
                raise InputError("This is the last sensor in use, and the model needs one.")
            if cells and name in waiting:
                cells = (waiting[name] or dict.fromkeys([*CHOICES, "successor_of"], "")) | cells
            self._store.run("REPLACE INTO corrections VALUES (?, ?)", name, json.dumps(cells))
            self._store.note_change()

    def note_handed(self, corrections: dict[str, dict[str, str]]) -> None:
        """One that was changed again during the refit goes on waiting."""
        handed = [(name, json.dumps(cells)) for name, cells in corrections.items()]
        self._store.run_each("DELETE FROM corrections WHERE sensor = ? AND cells = ?", handed)


def _check_successor(name: str, earlier: str, sensors: dict[str, dict[str, Any]]) -> None:
    if earlier not in sensors or earlier == name:
        raise unknown("earlier sensor", earlier, sorted(sensors.keys() - {name}))
    if sensors[earlier]["numeric"] != sensors[name]["numeric"]:
        raise InputError("One of the two measures and the other switches, so they cannot be one sensor.")
    if any(row["successor_of"] == earlier for other, row in sensors.items() if other != name):
        raise InputError(f"Another sensor replaces {earlier} already.")
    ancestor = earlier
    while ancestor := sensors.get(ancestor, {}).get("successor_of", ""):
        if ancestor == name:
            raise InputError(f"{earlier} replaces this sensor already.")
