"""Finding the files of a home."""

import re
from typing import NamedTuple

from casas.errors import LogError
from casas.fileio.files import PACKED, File, PathLike, as_file
from casas.fileio.workbooks import SUFFIXES

TABLE = rf"(?:\.[ct]sv{PACKED}|{'|'.join(map(re.escape, SUFFIXES))})"
EVENTS_NAME = re.compile(rf"events{TABLE}|[^.].*_sensors\.txt{PACKED}", re.IGNORECASE)
ACTIVITIES_NAME = re.compile(rf"activities(?:{TABLE}|\.txt)|[^.].*_adls\.txt{PACKED}", re.IGNORECASE)
SENSORS_NAME = re.compile(rf"sensors{TABLE}", re.IGNORECASE)


class HomeFiles(NamedTuple):
    events: File
    activities: File | None = None
    sensors: File | None = None


def members(folder: File, name: re.Pattern[str]) -> list[File]:
    return sorted((file for file in folder.iterdir() if name.fullmatch(file.name)), key=str)


def belongs_to_home(file: File) -> bool:
    return any(name.fullmatch(file.name) for name in (EVENTS_NAME, ACTIVITIES_NAME, SENSORS_NAME))


def find_files(home: PathLike, activities: PathLike | None) -> HomeFiles:
    """A file stands alone; a folder's members are known by name."""
    path, labels = as_file(home), None if activities is None else as_file(activities)
    if not path.is_dir():
        return HomeFiles(path, labels)
    events = _only_member(path, EVENTS_NAME)
    if events is None:
        raise LogError(f"The folder {path} has no events.csv or *_Sensors.txt. Add one, or name the log itself.")
    return HomeFiles(events, labels or _only_member(path, ACTIVITIES_NAME), _only_member(path, SENSORS_NAME))


def _only_member(folder: File, name: re.Pattern[str]) -> File | None:
    found = members(folder, name)
    if len(found) > 1:
        raise LogError(
            f"The folder {folder} has both {found[0].name} and {found[1].name}. "
            "Keep one of them there, or name the log itself, with its labels in --activities."
        )
    return found[0] if found else None
