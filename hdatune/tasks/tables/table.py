"""A table with a header, from a CSV file, a workbook, a Parquet file or a data frame."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import pandas as pd

from casas import fileio
from hdatune.errors import InputError, excerpt, unknown
from hdatune.tasks import limits
from hdatune.tasks.reading import PARQUET_SUFFIXES, input_errors, is_parquet_folder

read_cells = input_errors()(partial(fileio.read_cells, check_shape=limits.check_shape))


@dataclass(frozen=True)
class Table:
    """``cells`` has text for column names. Its index holds what messages call each row, after ``row_word``.

    The file's ``separator`` is a hint at its decimal mark. The ``index_columns`` were the named index of a data frame.
    """

    name: str
    cells: pd.DataFrame
    row_word: str
    separator: str = ","
    notes: list[str] = field(default_factory=list)
    index_columns: list[str] = field(default_factory=list)

    @property
    def in_sentence(self) -> str:
        """The name, for the middle of a sentence. A file's keeps its case."""
        return "the" + self.name.removeprefix("The") if self.name.endswith(" data frame") else self.name

    def find(self, wanted: Sequence[str]) -> list[str | None]:
        return fileio.find_names(wanted, self.cells.columns.tolist())

    def column(self, wanted: str, flag: str) -> str:
        """Return the column that an option names."""
        (found,) = self.find([wanted])
        if found is None:
            raise self.lacks(wanted, flag)
        return found

    def lacks(self, wanted: str, flag: str) -> InputError:
        # Such a column is seldom in the middle, and the message has room for a dozen.
        names = self.cells.columns.tolist()
        offered = dict.fromkeys(names[:6] + names[-6:] + names)
        error = unknown(flag.replace("-", " "), wanted, offered, f" in {self.in_sentence}")
        each = ", for each source and then the target if they differ" * (flag == "label-column")
        return InputError(f"{error} Name it with --{flag}{each}.")

    def place(self, row: int, column: str) -> str:
        return f"{self.name}, {self.row_word} {excerpt(self.cells.index[row])}, column '{excerpt(column)}'"


def is_parquet(path: Path) -> bool:
    return is_parquet_folder(path) if path.is_dir() else path.suffix.lower() in PARQUET_SUFFIXES
