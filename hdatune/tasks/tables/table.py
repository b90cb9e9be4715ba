"""A table with a header, from a CSV file, a workbook, a Parquet file or a data frame."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from casas import fileio
from hdatune.errors import InputError, listing, unknown
from hdatune.tasks import limits
from hdatune.tasks.reading import input_errors
from hdatune.tasks.tables.cell_values import plain_value

read_cells = input_errors()(partial(fileio.read_cells, check_shape=limits.check_shape))


@dataclass(frozen=True)
class Table:
    """``cells`` has text for column names. Its index holds what messages call each row, after ``row_word``.

    The file's ``separator`` is a hint at its decimal mark.
    """

    name: str
    cells: pd.DataFrame
    row_word: str
    separator: str = ","
    notes: list[str] = field(default_factory=list)

    def find(self, wanted: Sequence[str]) -> list[str | None]:
        return fileio.find_names(wanted, self.cells.columns.tolist())

    def column(self, wanted: str, flag: str) -> str:
        """Return the column that an option names."""
        (found,) = self.find([wanted])
        if found is None:
            # Such a column is seldom in the middle, and the message has room for a dozen.
            names = self.cells.columns.tolist()
            error = unknown(
                flag.replace("-", " "), wanted, dict.fromkeys(names[:6] + names[-6:] + names), f" in {self.name}"
            )
            each = ", for each source and then the target if they differ" * (flag == "label-column")
            raise InputError(f"{error} Name it with --{flag}{each}.")
        return found

    def place(self, row: int, column: str) -> str:
        return f"{self.name}, {self.row_word} {self.cells.index[row]}, column '{column}'"


def open_table(data: Path | pd.DataFrame, role: str, expected: Sequence[str]) -> Table:
    """Read a table whose header should hold the ``expected`` names. Columns without a name are dropped."""
    separator, notes = ",", list[str]()
    if isinstance(data, pd.DataFrame):
        name, cells, row_word = f"The {role} data frame", data, "row"
        limits.check_shape(name, data.shape)
    elif is_parquet(data):
        name, cells, row_word = str(data), _read_parquet(data), "row"
    else:
        name, (file, cells, separator, remarks), row_word = str(data), read_cells(data, expected), "line"
        notes = [f"{file}: these lines below the table are skipped: {listing(remarks)}."] if remarks else []
    columns = pd.Index([str(column).strip() for column in cells.columns], dtype="str")
    # A saved row index has no name, and would give the label away in a table sorted by class.
    named = ~columns.str.fullmatch(r"|Unnamed: [\d.]+")
    cells = cells.set_axis(columns, axis=1).loc[:, named]
    if cells.columns.has_duplicates:
        repeated = listing(cells.columns[cells.columns.duplicated()].unique())
        raise InputError(f"{name} has more than one column called {repeated}. Give each its own name.")
    if not len(cells):
        raise InputError(f"{name} has no rows.")
    if row_word == "row":
        for column in [column for column, dtype in cells.dtypes.items() if _may_hold_anything(dtype)]:
            cells[column] = pd.Series(map(_decoded, cells[column]), cells.index, dtype=object)
    return Table(name, cells, row_word, separator, notes)


def _may_hold_anything(dtype: Any) -> bool:
    return pd.api.types.is_object_dtype(dtype) or (isinstance(dtype, pd.ArrowDtype) and dtype.kind in "OS")


def _decoded(cell: Any) -> Any:
    return plain_value(cell) if isinstance(cell, bytes) else cell


def is_parquet(path: Path) -> bool:
    return path.suffix.lower() in (".parquet", ".pq")


def _read_parquet(path: Path) -> pd.DataFrame:
    """Rows are numbered from 1. An index that pandas has saved is no column."""
    try:
        metadata = pyarrow.parquet.read_metadata(path)
        limits.check_shape(path, (metadata.num_rows, metadata.num_columns))
        cells = pd.read_parquet(path)
    except InputError:
        raise
    except (OSError, ValueError, pa.ArrowException) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"Cannot read {path} as a Parquet file ({cause}). Save it again.") from None
    return cells.set_axis(range(1, len(cells) + 1))
