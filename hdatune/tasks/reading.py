"""What the user says of how files are to be read, and the errors of reading them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from casas import LogError
from casas.files import count_lines, open_text
from casas.notation import Notation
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
    label_column: str = "label"
    id_columns: Sequence[str] = ()
    category_columns: Sequence[str] = ()
    dates: str | None = None
    decimal: str | None = None

    def __post_init__(self) -> None:
        with input_errors():
            Notation(self.dates, self.decimal)


@input_errors()
def read_text(path: Path) -> str:
    """Return the content of a UTF-8 file, which may be compressed."""
    count_lines(path)
    with open_text(path) as file:
        return file.read()
