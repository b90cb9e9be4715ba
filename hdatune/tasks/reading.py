"""What the readers of all kinds of input share: finding a file, and casas's errors as ours."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path

from casas import LogError, is_log
from casas.fileio import SUFFIXES, count_lines, is_pipe, open_text, user_input, workbook_of
from hdatune.errors import InputError

# The file by which a folder is known for a table that a run keeps.
STORED_TABLE = "table.json"
PARQUET_SUFFIXES = (".parquet", ".pq")
# Their readers jump about in a file.
BINARY_SUFFIXES = (*PARQUET_SUFFIXES, *SUFFIXES, ".npz", ".mat")


@contextmanager
def input_errors() -> Iterator[None]:
    """casas opens every kind of file, and has an error of its own."""
    try:
        yield
    except LogError as error:
        raise InputError(str(error)) from None


@contextmanager
def reading_files(encoding: str | None) -> Iterator[None]:
    """Within it, the user's text files have that ``encoding``, and a pipe can be read as a file is."""
    with input_errors(), user_input(encoding):
        yield


@input_errors()
def read_text(path: Path) -> str:
    """Return the content of a text file, which may be compressed."""
    count_lines(path)
    with open_text(path) as file:
        return file.read()


def folder_files(folder: Path) -> Iterator[Path]:
    """Yield the files of a table that was saved in parts, with part-2 before part-10.

    Markers such as _SUCCESS are left out, and so is a folder that stands beside files, unless it is a partition.
    """
    shown = [each for each in folder.glob("*") if each.name[0] not in "._" or (each.is_dir() and "=" in each.name)]
    has_files = any(each.is_file() for each in shown)
    for each in sorted(shown, key=lambda each: re.sub(r"\d+", lambda digits: digits[0].zfill(20), each.name)):
        if each.is_file():
            yield each
        elif each.is_dir() and ("=" in each.name or not (has_files or each.is_symlink())):
            yield from folder_files(each)


def is_parquet_part(file: Path) -> bool:
    """Hive gives its parts no suffix."""
    if file.suffix.lower() in PARQUET_SUFFIXES:
        return True
    with file.open("rb") as content:
        return content.read(4) == b"PAR1"


def is_parquet_folder(path: Path) -> bool:
    return path.is_dir() and not is_log(path) and any(map(is_parquet_part, folder_files(path)))


def existing_file(path: Path, role: str) -> Path:
    """A sheet of a workbook counts as a file, and so does a pipe."""
    if is_pipe(path):
        if path.suffix.lower() in BINARY_SUFFIXES:
            raise InputError(f"The {role} {path} is a pipe, which can carry only text. Save its content in a file.")
        return path
    if workbook_of(path) == path.parent:
        return existing_file(path.parent, role) / path.name
    if path.is_dir() and not (is_log(path) or is_parquet_folder(path) or (path / STORED_TABLE).is_file()):
        raise InputError(
            f"The {role} {path} is a folder without events.csv or Parquet files. "
            "Give a table, a log or a home's folder."
        )
    if not path.exists():
        neighbours = [file.name for file in path.parent.glob("*")]
        hint = "".join(f" Did you mean {path.with_name(name)}?" for name in get_close_matches(path.name, neighbours, 1))
        raise InputError(f"The {role} {path} does not exist.{hint}")
    if not os.access(path, os.R_OK):
        raise InputError(f"The {role} {path} may not be read. Check its permissions.")
    return path
