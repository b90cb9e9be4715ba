"""What the readers of all kinds of input share: the user's options, and the errors."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from difflib import get_close_matches
from itertools import cycle, islice
from pathlib import Path

from casas import LogError, is_log
from casas.fileio import Notation, count_lines, open_text, workbook_of
from hdatune.errors import InputError


@contextmanager
def input_errors() -> Iterator[None]:
    """casas opens every kind of file, and has an error of its own."""
    try:
        yield
    except LogError as error:
        raise InputError(str(error)) from None


@dataclass(frozen=True)
class Reading:
    """``label_columns`` has one name for all tables, or one for each source and then the target."""

    label_columns: Sequence[str] = ("label",)
    id_columns: Sequence[str] = ()
    category_columns: Sequence[str] = ()
    dates: str | None = None
    decimal: str | None = None

    def __post_init__(self) -> None:
        with input_errors():
            Notation(self.dates, self.decimal)

    @property
    def label_column(self) -> str:
        return self.label_columns[-1]

    def for_each(self, n_tables: int) -> list["Reading"]:
        if len(self.label_columns) not in (1, n_tables):
            raise InputError("Give --label-column once, or once for each source and then for the target.")
        return [replace(self, label_columns=[name]) for name in islice(cycle(self.label_columns), n_tables)]


@input_errors()
def read_text(path: Path) -> str:
    """Return the content of a UTF-8 file, which may be compressed."""
    count_lines(path)
    with open_text(path) as file:
        return file.read()


def existing_file(path: Path, role: str) -> Path:
    """A sheet of a workbook counts as a file."""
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
