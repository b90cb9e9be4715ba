"""A home's folder: which of its files is which, and its list of sensors."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from casas.errors import Faults, LogError
from casas.fileio.columns import read_columns
from casas.fileio.files import PACKED, File, scan_file
from casas.fileio.headers import HEADINGS, find_header
from casas.fileio.workbooks import SUFFIXES
from casas.readers.home_assistant.archive import ARCHIVE_NAME
from casas.readers.stored import FILES, is_stored_home

TABLE = rf"(?:\.[ct]sv{PACKED}|{'|'.join(map(re.escape, SUFFIXES))})"
EVENTS_NAME = re.compile(
    rf"events{TABLE}|[^.].*(?:_sensors|sensedata)\.txt{PACKED}|{re.escape(ARCHIVE_NAME)}", re.IGNORECASE
)
ACTIVITIES_NAME = re.compile(rf"activities(?:{TABLE}|\.txt)|[^.].*(?:_adls|actdata)\.txt{PACKED}", re.IGNORECASE)
SENSORS_NAME = re.compile(rf"sensors{TABLE}", re.IGNORECASE)
# The last four are those of `hdatune homes sensors`, which hdatune reads itself.
SENSORS_COLUMNS = [("sensor", column) for column in ("room", "kind", "object", "way", "use", "successor_of")]
SENSORS_HEADINGS = {column: (column,) for _, column in SENSORS_COLUMNS} | HEADINGS


class HomeFiles(NamedTuple):
    events: File
    activities: Sequence[File] = ()
    sensors: File | None = None


def members(folder: File, name: re.Pattern[str]) -> list[File]:
    return sorted((file for file in folder.iterdir() if name.fullmatch(file.name)), key=str)


def sensor_lists(folder: Path) -> list[Path]:
    return [file for file in sorted(folder.iterdir()) if SENSORS_NAME.fullmatch(file.name)]


def belongs_to_home(file: File) -> bool:
    names = (EVENTS_NAME, ACTIVITIES_NAME, SENSORS_NAME)
    return any(name.fullmatch(file.name) for name in names) or (file.name in FILES and is_stored_home(file.parent))


def find_files(path: File, labels: Sequence[File]) -> HomeFiles:
    """A file stands alone; a folder's members are known by name."""
    if not path.is_dir():
        return HomeFiles(path, labels)
    events = _only_member(path, EVENTS_NAME)
    if events is None:
        raise LogError(f"The folder {path} has no events.csv or *_Sensors.txt. Add one, or name the log itself.")
    return HomeFiles(
        events, labels or [*filter(None, [_only_member(path, ACTIVITIES_NAME)])], _only_member(path, SENSORS_NAME)
    )


def _only_member(folder: File, name: re.Pattern[str]) -> File | None:
    found = members(folder, name)
    if len(found) > 1:
        raise LogError(
            f"The folder {folder} has both {found[0].name} and {found[1].name}. "
            "Keep one of them there, or name the log itself, with its labels in --activities."
        )
    return found[0] if found else None


def read_sensor_list(file: File, names: pd.Index, faults: Faults) -> pd.DataFrame:
    file, opening, _ = scan_file(file, lambda lines: find_header(lines, *SENSORS_COLUMNS, headings=SENSORS_HEADINGS))
    if (header := find_header(opening, *SENSORS_COLUMNS, headings=SENSORS_HEADINGS)) is None:
        raise LogError(f"{file} lacks its header. Start it with the line 'sensor,room,kind'.")
    listed = read_columns(file, header, faults)
    faults.add("listed sensors without events, left out", listed["line"][~listed["sensor"].isin(names)])
    faults.add("sensors listed again, for which the first entry holds", listed["line"][listed["sensor"].duplicated()])
    return listed
