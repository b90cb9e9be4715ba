"""What is known of each sensor: its room, its kind, and whether it measures."""

import re

import numpy as np
import pandas as pd

from casas.arrays import holds_for
from casas.cleaning.kinds import SWITCH_KINDS, kind_of_name
from casas.cleaning.values import NUMBER
from casas.fileio.files import FIRST_READING

CASAS_ID = re.compile(r"([A-Z]{1,4})\d+")
KIND_OF_PREFIX = {
    "M": "motion",
    "MA": "area motion",
    "D": "door",
    "I": "item",
    "L": "light",
    "LS": "light level",
    "T": "temperature",
    "BATV": "battery",
    "BATP": "battery",
}
KIND_OF_TYPE = {
    "pir": "motion",
    "motionarea": "area motion",
    "lightsensor": "light level",
    "illuminance": "light level",
    "batterypercent": "battery",
    "batteryvoltage": "battery",
}
MEASURED_KINDS = frozenset({"battery", "temperature", "light level", "humidity", "power", "energy", "voltage"})
GENERIC_CLASSES = ("power", "energy", "current", "duration", "timestamp")
ENTITY_ID = re.compile(r"([a-z_]+)\.(\w+)")
# Home Assistant's two sensor domains say nothing, but an entity's id usually ends with its device class.
DEVICE_CLASSES = MEASURED_KINDS | set(SWITCH_KINDS)


def describe_sensors(events: pd.DataFrame, listed: pd.DataFrame | None, reading: int) -> pd.DataFrame:
    """``listed`` is a home folder's list of sensors, which overrules the log."""
    names = events["sensor"].cat.categories
    sensors = pd.DataFrame({"room": "", "kind": ""}, index=pd.Index(names, name="sensor"))
    sensors["kind"] = [_kind_from_name(name) for name in names]
    has_said_kind = np.zeros(len(names), dtype=bool)
    for source, read_kind in ((events, _kind_from_type), (listed, str)):
        for column, read in (("room", str), ("kind", read_kind)):
            if source is not None and column in source:
                said = source.loc[source[column] != "", ["sensor", column]].drop_duplicates("sensor")
                known = {name: read(text) for name, text in said.itertuples(index=False)}
                sensors[column] = [known.get(name, default) for name, default in sensors[column].items()]
                has_said_kind |= (column == "kind") & names.isin(known)
    sensors["numeric"] = _are_numeric(events, sensors["kind"].str.lower().isin(MEASURED_KINDS).to_numpy())
    if reading > FIRST_READING:
        rows = zip(names, sensors["kind"], sensors["numeric"], has_said_kind, strict=True)
        fixed = set(listed["sensor"][listed["kind"] != ""]) if listed is not None and "kind" in listed else set()
        sensors["kind"] = [row[1] if row[0] in fixed else _refined_kind(*row) for row in rows]
    if "title" in events:
        sensors["title"] = events.drop_duplicates("sensor").set_index("sensor")["title"].astype("str")
    return sensors


def _refined_kind(name: str, kind: str, numeric: bool, is_said: bool) -> str:
    """A device class says what is measured. Only the name says that it is a solar panel's power, or an uptime."""
    if not is_said:
        return _kind_from_words(name, kind, numeric)
    named = kind_of_name(name, numeric) if kind in GENERIC_CLASSES else ""
    return named if named in ("weather", "diagnostic") else kind


def _kind_from_words(name: str, kind: str, numeric: bool) -> str:
    """Any name may have words that tell a kind, unless it is a CASAS id, or an entity whose domain tells more."""
    entity = ENTITY_ID.fullmatch(name)
    if entity and entity[1].endswith("sensor"):
        return kind_of_name(entity[2], numeric) or entity[1].replace("_", " ")
    return kind or (kind_of_name(name, numeric) if numeric or "battery" in name.lower() else "")


def _kind_from_name(name: str) -> str:
    if casas_id := CASAS_ID.fullmatch(name.rpartition("/")[2]):
        return KIND_OF_PREFIX.get(casas_id[1], "")
    if not (entity := ENTITY_ID.fullmatch(name)):
        return ""
    classes = [kind for kind in map(_kind_from_type, entity[2].split("_")) if kind in DEVICE_CLASSES]
    return classes[-1] if classes and entity[1].endswith("sensor") else entity[1].replace("_", " ")


def _kind_from_type(text: str) -> str:
    word = text.lower().removeprefix("control4-")
    return KIND_OF_TYPE.get(word, word)


def _are_numeric(events: pd.DataFrame, is_measured_kind: np.ndarray) -> np.ndarray:
    """A sensor measures if it mostly sends numbers. Only 0 and 1 make a switch, unless its kind says otherwise."""
    sensor, level = events["sensor"].cat.codes.to_numpy(), events["level"].to_numpy()
    is_number = holds_for(events["value"], NUMBER.fullmatch)
    numbers, known, beyond_binary = (
        np.bincount(sensor[rows], minlength=len(is_measured_kind))
        for rows in (is_number, ~np.isnan(level), is_number & (level != 0) & (level != 1))
    )
    return (2 * numbers >= known) & ((beyond_binary > 0) | is_measured_kind)
