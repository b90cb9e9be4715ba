"""A table's rows as a model's input and output."""

import os
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from casas.fileio import FIRST_READING
from hdatune.config import FileOptions
from hdatune.errors import QUOTED, InputError, excerpt, listing
from hdatune.methods.domain import Domain, Matrix
from hdatune.tasks.reading import reading_files
from hdatune.tasks.tables.arrays import is_array_file, open_arrays
from hdatune.tasks.tables.columns import read_features
from hdatune.tasks.tables.numbers import check_single_values
from hdatune.tasks.tables.opening import open_table
from hdatune.tasks.tables.svmlight import is_svmlight, read_svmlight
from hdatune.tasks.tables.table import Table
from hdatune.utils.options import as_list

OUTPUT_COLUMNS = ("prediction", "confidence")


@dataclass(frozen=True)
class TableRows:
    """``ids`` has the columns that are carried through, and ``index`` is that of a data frame."""

    matrix: Matrix
    label_values: dict[str, Any]
    index: pd.Index | None = None
    ids: dict[str, Any] = field(default_factory=dict)

    def __len__(self) -> int:
        return self.matrix.shape[0]

    def features(self, rows: np.ndarray) -> Matrix:
        return self.matrix[rows]

    def identify(self, rows: np.ndarray) -> pd.DataFrame:
        ids = {name + " (id)" * (name in ("row", "label")): own[rows] for name, own in self.ids.items()}
        return pd.DataFrame({"row": rows + 1, **ids})

    def present(self, predictions: np.ndarray, confidence: np.ndarray) -> pd.DataFrame:
        values = [self.label_values.get(name, name) for name in predictions]
        return pd.DataFrame({**self.ids, "prediction": values, "confidence": confidence}, index=self.index)


def carried(table: Table, names: Sequence[str]) -> dict[str, Any]:
    """Return the id columns of these names, as they are written."""
    columns = [table.column(name, "id-column") for name in names]
    if taken := [column for column in columns if column in OUTPUT_COLUMNS]:
        raise InputError(f"The predictions have a column '{taken[0]}' of their own. Rename it in {table.in_sentence}.")
    for column in columns:
        check_single_values(table, column)
    return {column: table.cells[column].array for column in columns}


def index_ids(table: Table) -> list[str]:
    """A named index is carried unasked, so it must not clash with the predictions' own columns."""
    return [name for name in table.index_columns if name not in OUTPUT_COLUMNS]


@dataclass(frozen=True)
class TableSchema:
    """``columns`` is None for a model fitted on an array. ``label_values`` holds the labels that were not text.

    ``first_index`` is the number of the first column in the svmlight file that it was fitted on, if any.
    ``decimal`` is the mark that the target showed, or else the search's option. ``encoding`` and ``reading`` are
    the search's. ``moments`` standardise the numbers of a table whose categories make it sparse.
    """

    width: int
    columns: list[str] | None
    label_values: dict[str, Any]
    first_index: int | None = None
    categories: dict[str, list[str]] = field(default_factory=dict)
    id_columns: list[str] = field(default_factory=list)
    decimal: str | None = None
    encoding: str | None = None
    reading: int = FIRST_READING
    moments: list[list[float]] | None = None

    @property
    def feature_names(self) -> list[str]:
        """In the order of the features."""
        numeric = [name for name in self.columns or [] if name not in self.categories]
        return numeric + [f"{name}={value}" for name, values in self.categories.items() for value in values]

    def read(self, data: Any, options: FileOptions) -> TableRows:
        with reading_files(options.encoding or self.encoding):
            return self._read(data, options)

    def _read(self, data: Any, options: FileOptions) -> TableRows:
        index = data.index if isinstance(data, pd.DataFrame) else None
        if isinstance(data, str | os.PathLike):
            data = Path(data)
        is_table = not (is_array_file(data) or is_svmlight(data)) if isinstance(data, Path) else index is not None
        if is_table and self.columns is not None:
            return self._named(data, self.columns, options)
        if is_table and index is None:
            raise InputError(
                "This model was fitted on an array without column names. "
                "Give it an svmlight, NPZ or MATLAB file, or an array from Python."
            )
        if options.id_column or self.categories:
            needs = "--id-column" if options.id_column else "A model with categories"
            raise InputError(f"{needs} needs a table with column names, both in the search and here.")
        return TableRows(self._unnamed(data), self.label_values, index)

    def _named(self, data: Path | pd.DataFrame, columns: list[str], options: FileOptions) -> TableRows:
        decimal = options.decimal or self.decimal
        table = open_table(data, "input", columns, decimal, self.reading)
        found = table.find(columns)
        if missing := [name for name, match in zip(columns, found, strict=True) if match is None]:
            raise InputError(
                f"{table.name} lacks {len(missing)} of the model's {len(columns)} columns: "
                f"{listing(missing, room=QUOTED // 2)}. It has: {listing(table.cells.columns, room=QUOTED // 2)}. "
                "Give it the columns of the target that the search had."
            )
        ours = replace(table, cells=table.cells[found].set_axis(columns, axis=1))
        features = read_features(ours, columns, self.categories, self.moments, decimal)
        for note in table.notes + features.notes:
            warnings.warn(note, stacklevel=6)
        asked, usual = as_list(options.id_column), list(filter(None, table.find(self.id_columns)))
        if isinstance(data, Path):
            return TableRows(
                features.matrix, self.label_values, ids=carried(table, (asked or usual) + index_ids(table))
            )
        # The predictions for a data frame have its index as their own.
        ids = carried(table, asked or [name for name in usual if name not in table.index_columns])
        return TableRows(features.matrix, self.label_values, table.cells.index, ids)

    def _unnamed(self, data: Any) -> Matrix:
        from scipy import sparse
        from sklearn.utils import check_array

        name = str(data) if isinstance(data, Path) else "The input"
        if isinstance(data, Path) and not is_array_file(data):
            return read_svmlight(data).features_for(self.width, self.first_index)
        data = open_arrays(data).features() if isinstance(data, Path) else data.X if isinstance(data, Domain) else data
        try:
            finite = True if sparse.issparse(data) else "allow-nan"
            matrix = check_array(data, "csr", dtype=np.float64, ensure_all_finite=finite, input_name="input")
        except (TypeError, ValueError) as error:
            raise InputError(f"The input is not a matrix of finite numbers: {excerpt(error, 200)}") from None
        if matrix.shape[1] != self.width:
            raise InputError(f"{name} has {matrix.shape[1]} columns, but the model was fitted on {self.width}.")
        return sparse.csr_array(matrix) if sparse.issparse(matrix) else matrix
