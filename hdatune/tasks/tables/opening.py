"""A CSV file, a workbook, Parquet or a data frame becomes a Table, less the rows and columns that are no data."""

import re
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from casas.fileio import FIRST_READING, find_names
from hdatune.errors import InputError, listing
from hdatune.tasks import limits
from hdatune.tasks.tables.cell_values import plain_value
from hdatune.tasks.tables.numbers import MISSING
from hdatune.tasks.tables.parquet import read_parquet
from hdatune.tasks.tables.summary_rows import find_summary_rows
from hdatune.tasks.tables.table import Table, is_parquet, read_cells
from hdatune.tasks.tables.units_row import has_units_row

NO_NAME = r"|Unnamed: [\d.]+"
NUMBER = re.compile(r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?")


def open_table(
    data: Path | pd.DataFrame, role: str, expected: Sequence[str], decimal: str | None, reading: int
) -> Table:
    """Read a table whose header should hold the ``expected`` names. Columns without a name are dropped."""
    table = _read(data, role, expected, keeps_index=reading > FIRST_READING)
    name, columns = table.name, pd.Index([str(column).strip() for column in table.cells.columns], dtype="str")
    # A saved row index has no name, and would give the label away in a table sorted by class.
    named = ~columns.str.fullmatch(NO_NAME)
    cells, margin = table.cells.set_axis(columns, axis=1).loc[:, named], table.cells.loc[:, ~named]
    if table.row_word == "line" and not all(find_names(expected, cells.columns.tolist())):
        _check_header(name, cells, expected)
    if cells.columns.has_duplicates:
        repeated = listing(cells.columns[cells.columns.duplicated()].unique())
        raise InputError(f"{name} has more than one column called {repeated}. Give each its own name.")
    if not len(cells):
        raise InputError(f"{name} has no rows.")
    if table.row_word == "row":
        for column in [column for column, dtype in cells.dtypes.items() if _may_hold_anything(dtype)]:
            cells[column] = pd.Series(map(_decoded, cells[column]), cells.index, dtype=object)
    table = replace(table, cells=cells)
    return table if reading == FIRST_READING else _without_summaries(_without_units(table, decimal), margin, decimal)


def _read(data: Path | pd.DataFrame, role: str, expected: Sequence[str], keeps_index: bool) -> Table:
    if isinstance(data, pd.DataFrame):
        table = Table(f"The {role} data frame", data, "row")
        limits.check_shape(table.name, data.shape)
        return _with_index(table) if keeps_index else table
    if is_parquet(data):
        cells, notes = read_parquet(data)
        table = Table(str(data), cells, "row", notes=notes)
        table = _with_index(table) if keeps_index else table
        return replace(table, cells=table.cells.set_axis(range(1, len(cells) + 1)))
    file, cells, separator, remarks, empty = read_cells(data, expected)
    notes = [f"{file}: these lines below the table are skipped: {listing(remarks)}."] if remarks else []
    notes += [f"{file}: these lines between the rows are skipped, as empty: {listing(empty)}."] * bool(empty)
    return Table(str(data), cells, "line", separator, notes)


def _with_index(table: Table) -> Table:
    """Each level of the index becomes a column, as it would in a CSV file, unless a column has its name."""
    cells, names = table.cells.copy(deep=False), list[str]()
    taken = {str(column).strip() for column in cells.columns}
    for level, written in enumerate(cells.index.names):
        name = "" if written is None else str(written).strip()
        if not name or name not in taken:
            values = cells.index.get_level_values(level).array
            # pandas would blame the user for a wide frame, as `read_csv` makes them.
            with warnings.catch_warnings(action="ignore", category=pd.errors.PerformanceWarning):
                cells.insert(cells.shape[1], name, values, allow_duplicates=True)
            names += [] if re.fullmatch(NO_NAME, name) else [name]
            taken.add(name)
    return replace(table, cells=cells, index_columns=names)


def _check_header(name: str, cells: pd.DataFrame, expected: Sequence[str]) -> None:
    """Say why a file lacks the expected names, if naming another column could not help."""
    is_spaced = cells.shape[1] == 1
    fields = cells.columns[0].split() if is_spaced else cells.columns.tolist()
    if is_spaced and len(fields) > 1 and any(find_names(expected, fields)):
        raise InputError(f"{name} has spaces between its columns. Separate them with commas, semicolons or tabs.")
    numbers = [float(field.replace(",", ".")) for field in fields if NUMBER.fullmatch(field)]
    words = [at for at, field in enumerate(fields) if not (NUMBER.fullmatch(field) or re.match(MISSING, field))]
    # Years, wavelengths and pandas's own numbering are names.
    if not numbers or (len(numbers) > 2 and abs(np.sign(np.diff(numbers)).sum()) == len(numbers) - 1):
        return
    commas = ", with commas between the columns" * is_spaced
    if not words:
        labels = " or labels" * (len(expected) == 1)
        raise InputError(
            f"{name} has {len(fields):,} column{'s' * (len(fields) > 1)} of numbers and no header{labels}. Add a first "
            f"line that names every column{commas}, and have {listing(map(repr, expected), 3, 40)} among them."
        )
    below = cells.iloc[:, 0].str.split(expand=True) if is_spaced else cells
    if all(at < below.shape[1] and (below.iloc[:, at] == fields[at]).any() for at in words):
        raise InputError(
            f"{name} has {len(fields):,} columns and no header. Add a first line that names every column{commas}, "
            f"and have {listing(map(repr, expected), 3, 40)} among them."
        )


def _without_units(table: Table, decimal: str | None) -> Table:
    if not has_units_row(table, decimal):
        return table
    units = listing(dict.fromkeys(filter(None, table.cells.iloc[0].dropna())))
    note = f"{table.name}: {table.row_word} {table.cells.index[0]} is skipped, as a row of units: {units}."
    return replace(table, cells=table.cells.iloc[1:], notes=[*table.notes, note])


def _without_summaries(table: Table, margin: pd.DataFrame, decimal: str | None) -> Table:
    found, notes = find_summary_rows(table, margin, decimal), list(table.notes)
    end, index = len(table.cells) - found.count, table.cells.index
    if found.count:
        rows = f"{table.row_word}{'s' * (found.count > 1)} {listing(index[end:], found.count)}"
        notes.append(f"{table.name}: skipped, as a summary (such as totals or means) of the rows above: {rows}.")
    if found.doubtful:
        notes.append(
            f"{table.name}: read as data, though headed like a summary, since the numbers are no sums or means of the "
            f"rows above: {table.row_word} {listing(index[found.doubtful])}. Remove what is no data."
        )
    return replace(table, cells=table.cells.iloc[:end], notes=notes)


def _may_hold_anything(dtype: Any) -> bool:
    return pd.api.types.is_object_dtype(dtype) or (isinstance(dtype, pd.ArrowDtype) and dtype.kind in "OS")


def _decoded(cell: Any) -> Any:
    return plain_value(cell) if isinstance(cell, bytes) else cell
