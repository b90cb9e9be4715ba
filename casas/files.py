"""Finding the files of a home, and opening them."""

import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import TextIOWrapper
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TextIO, TypeAlias

from pandas.io.common import get_handle

from casas.errors import LogError

File: TypeAlias = Path | zipfile.Path
PathLike: TypeAlias = str | os.PathLike[str] | zipfile.Path

SAMPLE_LINES = 2000
BLOCK_CHARACTERS = 1 << 22
# A comment, an empty line, or the rule under a header.
NO_CONTENT = re.compile(r'\s*(?:[%#]|[-\s,;|"\x1a]*$)')
COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".xz": "xz", ".zip": "zip"}
PACKED = r"(?:\.gz|\.bz2|\.xz|\.zip)?"
EVENTS_NAME = re.compile(rf"(?:events\.csv|[^.].*_sensors\.txt){PACKED}", re.IGNORECASE)
ACTIVITIES_NAME = re.compile(rf"(?:activities\.csv|[^.].*_adls\.txt){PACKED}", re.IGNORECASE)
SENSORS_NAME = re.compile(rf"sensors\.csv{PACKED}", re.IGNORECASE)


class HomeFiles(NamedTuple):
    events: File
    activities: File | None = None
    sensors: File | None = None


def as_file(path: PathLike) -> File:
    return path if isinstance(path, zipfile.Path) else Path(path)


def members(folder: File, name: re.Pattern[str]) -> list[File]:
    return sorted((file for file in folder.iterdir() if name.fullmatch(file.name)), key=str)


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


@contextmanager
def open_text(file: File, errors: str = "strict") -> Iterator[TextIO]:
    compression = COMPRESSIONS.get(file.suffix.lower())
    try:
        with file.open("rb") as packed, get_handle(packed, "rb", compression=compression, is_text=False) as unpacked:
            yield TextIOWrapper(unpacked.handle, encoding="utf-8-sig", errors=errors)
    except LogError:
        raise
    except UnicodeDecodeError:
        raise LogError(
            f"{file} is not UTF-8 text. Save it as UTF-8; if it is compressed, end its name in .gz, .bz2, .xz or .zip."
        ) from None
    except FileNotFoundError:
        raise LogError(f"{file} does not exist. Check the path.") from None
    except (OSError, EOFError, ValueError, zipfile.BadZipFile, lzma.LZMAError, zlib.error) as error:
        remedy = "Unpack it, and name the log or folder inside" if compression else "Name a file that can be read"
        raise LogError(f"Cannot read {file}: {getattr(error, 'strerror', None) or error}. {remedy}.") from None


def opening_lines(file: File) -> list[str]:
    """For telling the form. Bytes that are not UTF-8 are refused later, when the file is read."""
    with open_text(file, errors="replace") as text:
        return list(islice(text, SAMPLE_LINES))


def blocks_of_lines(text: TextIO) -> Iterator[str]:
    """A few megabytes at a time, so that a long log is never held as Python objects."""
    while block := text.read(BLOCK_CHARACTERS) + text.readline():
        yield block
