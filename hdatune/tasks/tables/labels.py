"""The labels of a table that a saved model is scored on."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from casas.fileio import find_names
from hdatune.config import FileOptions
from hdatune.errors import InputError
from hdatune.methods.domain import Domain
from hdatune.tasks.reading import reading_files
from hdatune.tasks.tables.arrays import is_array_file
from hdatune.tasks.tables.cell_values import one_spelling, plain_value
from hdatune.tasks.tables.labelled import read_labelled
from hdatune.tasks.tables.opening import open_table
from hdatune.tasks.tables.schema import TableSchema
from hdatune.tasks.tables.svmlight import is_svmlight
from hdatune.tasks.tables.table import Table
from hdatune.utils.options import as_list


def open_scored(data: Any, schema: TableSchema, options: FileOptions) -> Table | None:
    """Return None for data that has no header."""
    if not isinstance(data, Path | pd.DataFrame | Domain):
        raise InputError(f"Give a path, a data frame or Domain(X, y), since a {type(data).__name__} has no labels.")
    if isinstance(data, Domain) or (isinstance(data, Path) and (is_array_file(data) or is_svmlight(data))):
        return None
    expected = schema.columns or as_list(options.label_column)
    with reading_files(options.encoding or schema.encoding):
        return open_table(data, "input", expected, options.decimal or schema.decimal, schema.reading)


def read_labels(data: Any, table: Table | None, options: FileOptions) -> np.ndarray:
    """Return each row's label, or None. Unlike a search's table, one with a header may have a single class."""
    if table is None:
        labels = read_labelled(data, "input", options).labels
        return labels.names(np.arange(len(labels.codes)))
    (column,) = as_list(options.label_column)
    values = map(plain_value, table.cells[table.column(column, "label-column")].tolist())
    names = one_spelling([None if value is None else str(value) for value in values])
    marked = None if options.unlabelled is None else find_names([str(options.unlabelled)], [*filter(None, names)])[0]
    return np.array([None if name == marked else name for name in names], dtype=object)
