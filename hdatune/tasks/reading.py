"""What the readers of all kinds of input share: finding a file, and casas's errors as ours."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path

from casas import LogError, is_log
from casas.fileio import count_lines, is_pipe, open_text, user_input, workbook_of
from hdatune.errors import InputError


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


def existing_file(path: Path, role: str) -> Path:
    """A sheet of a workbook counts as a file, and so does a pipe."""
    if is_pipe(path):
        return path
    if workbook_of(path) == path.parent:
        return existing_file(path.parent, role) / path.name
    if path.is_dir() and not is_log(path):
        raise InputError(f"The {role} {path} is a folder without events.csv. Give a table, a log or a home's folder.")
    if not path.exists():
        neighbours = [file.name for file in path.parent.glob("*")]
        hint = "".join(f" Did you mean {path.with_name(name)}?" for name in get_close_matches(path.name, neighbours, 1))
        raise InputError(f"The {role} {path} does not exist.{hint}")
    if not os.access(path, os.R_OK):
        raise InputError(f"The {role} {path} may not be read. Check its permissions.")
    return path
