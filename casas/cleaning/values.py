"""What a sensor reported: its value, repaired, and the level that it means."""

import math
import re

import numpy as np
import pandas as pd
import pyarrow as pa

from casas.arrays import categorical_of, holds_for
from casas.cleaning.words import plain_words, word_table
from casas.errors import Faults
from casas.fileio.files import File
from casas.fileio.numbers import read_numbers

SWITCH_STATES = frozenset({"ON", "OFF", "OPEN", "CLOSE", "CLOSED", "PRESENT", "ABSENT", "TRUE", "FALSE"})
AT_REST = frozenset(
    {"OFF", "CLOSE", "CLOSED", "CLOSING", "ABSENT", "IDLE", "STANDBY", "NOT_HOME", "AWAY", "FALSE", "NO", "CLEAR"}
    | {"INACTIVE", "STILL", "VACANT", "UNOCCUPIED", "NOT_DETECTED", "NO_MOTION", "LOCKED", "LOCKING", "DRY"}
    | {"PAUSED", "STOPPED", "DOCKED", "RELEASE", "RELEASED", "DISARMED", "DISCONNECTED", "BELOW_HORIZON"}
)
NO_READING = frozenset({"UNAVAILABLE", "UNKNOWN", "OFFLINE", "ERROR", "NONE", "NULL", "NAN", "NA", "N/A", "#N/A", "-"})
NUMBER = re.compile(r"[-+]?(?:\d+(?:[.,]\d*)?|\.\d+)(?:[eE][-+]?\d+)?")
WITH_SUFFIX = re.compile(rf"({NUMBER.pattern}) ?(?:c+|%|°[CF]|lx|k?Wh?|m?V)")
MOST_STRAY_CHARACTERS = 3


def is_value(text: str) -> bool:
    return text.upper() in SWITCH_STATES or bool(NUMBER.fullmatch(text))


def known_level(state: str) -> float | None:
    """Return 0 for a word of rest in any known language, 1 for one of activity, and None for any other."""
    word = plain_words(state.casefold())
    return (
        0.0 if word.upper() in AT_REST or word in word_table("rest") else 1.0 if word in word_table("active") else None
    )


def is_known_value(value: str) -> bool:
    return is_value(value) or known_level(value) is not None


def read_values(events: pd.DataFrame, file: File, decimal: str | None, faults: Faults) -> pd.DataFrame:
    """Repair ``value`` and add ``level``. A value beyond repair becomes empty."""
    written, codes = events["value"].cat.categories.tolist(), events["value"].cat.codes.to_numpy()
    repaired = [_repair(text) for text in written]
    changed = np.array([new not in ("", old) for old, new in zip(written, repaired, strict=True)], dtype=bool)
    faults.add("values with stray characters, repaired", events["line"][changed[codes]])

    def place(_: int, code: int) -> str:
        return f"on line {events['line'].iloc[(codes == code).argmax()]} of {file}"

    (numbers,), _ = read_numbers([pa.array(repaired, pa.string())], decimal, place)
    values = [_plain(text, number) for text, number in zip(repaired, numbers.tolist(), strict=True)]
    return events.assign(
        value=categorical_of(values, codes), level=np.array([level_by_value(value) for value in values])[codes]
    )


def read_value(written: str) -> str:
    """Repair one value, as `read_values` does. A comma in it is taken for a decimal mark."""
    text = _repair(written.strip())
    return _plain(text, float(text.replace(",", ".")) if NUMBER.fullmatch(text) else math.nan)


def with_words_in_context(rows: pd.DataFrame, numeric: np.ndarray) -> pd.DataFrame:
    """Among readings, "restarting" is no reading of 1. Among states such as "presence", "none" is no outage."""
    sensors, levels = rows["sensor"].cat.codes.to_numpy(), rows["level"].to_numpy()
    is_word = ~holds_for(rows["value"], NUMBER.fullmatch)
    is_stray, is_none = is_word & numeric[sensors] & (levels == 1), (rows["value"] == "NONE").to_numpy()
    if is_none.any():
        has_own_word = is_word & ~np.isnan(levels) & ~rows["value"].isin(SWITCH_STATES).to_numpy()
        is_none = is_none & np.isin(sensors, sensors[has_own_word]) & ~numeric[sensors]
    if not (is_stray | is_none).any():
        return rows
    return rows.assign(level=np.select([is_stray, is_none], [np.nan, 0], levels))


def _plain(text: str, number: float) -> str:
    if not math.isfinite(number) or text.upper() in SWITCH_STATES:
        return text.replace(",", ".").upper() if NUMBER.fullmatch(text) else text.upper()
    return text if NUMBER.fullmatch(text) and "," not in text and float(text) == number else repr(number)


def _repair(text: str) -> str:
    if is_value(text):
        return text
    if text in ("O", "OF"):
        return "OFF" if text == "OF" else ""
    if found := WITH_SUFFIX.fullmatch(text) or re.fullmatch(r"(ON|OFF)[A-Z]{1,4}\d+", text):
        return found[1]
    # Capitals are never dropped, so that ONLINE and OPENING stay states of their own.
    capitals = re.sub(r"[a-z\d]", "", text)
    return capitals if capitals in SWITCH_STATES and len(text) - len(capitals) <= MOST_STRAY_CHARACTERS else text


def level_by_value(value: str) -> float:
    if NUMBER.fullmatch(value):
        return float(value) if math.isfinite(float(value)) else math.nan
    return math.nan if value in NO_READING else float(re.sub(r"[ -]", "_", value) not in AT_REST)
