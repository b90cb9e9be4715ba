"""The numbers in a table's columns, and what stands in their way."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from casas.fileio import read_numbers
from hdatune.errors import InputError
from hdatune.tasks.limits import LARGEST_VALUE
from hdatune.tasks.reading import input_errors
from hdatune.tasks.tables.table import Table

# The last are a spreadsheet's errors, such as #DIV/0!.
MISSING = r"(?i)^(?:|n/?a|n\.a\.|<na>|-?nan|nat|null|none|nil|missing|unknown|unavailable|[-–—?.]+|#[A-Z/0]+[!?]?)$"


@dataclass(frozen=True)
class Numbers:
    """``values`` has a row for each of the ``columns``, with NaN where a cell is missing or ``is_text``."""

    table: Table
    columns: list[str]
    values: np.ndarray
    is_text: np.ndarray
    shows_commas: bool

    @classmethod
    @input_errors()
    def read(cls, table: Table, columns: Sequence[str], decimal: str | None) -> "Numbers":
        cells = table.cells[list(columns)]
        is_typed = np.array([_has_numbers(cells, name, dtype) for name, dtype in cells.dtypes.items()], dtype=bool)
        written = np.flatnonzero(~is_typed).tolist()
        texts = [_texts(table, columns[number]) for number in written]
        values, shows_commas = read_numbers(
            texts, decimal, lambda number, row: f"in {table.place(row, columns[written[number]])}", table.separator
        )
        values = values.reshape(len(texts), len(cells))
        is_text = np.zeros(cells.shape[::-1], dtype=bool)
        for number, text, lacking in zip(written, texts, np.isnan(values), strict=True):
            if lacking.any():
                is_text[number] = lacking & ~np.asarray(pc.match_substring_regex(text, MISSING))
        if is_typed.any():
            values, parsed = np.empty(is_text.shape), values
            values[is_typed], values[written] = cells.loc[:, is_typed].to_numpy(float, na_value=np.nan).T, parsed
        return cls(table, list(columns), values, is_text, shows_commas)

    @classmethod
    def leniently(cls, table: Table, cells: pd.DataFrame, decimal: str | None) -> "Numbers":
        """Read some of a table's cells and refuse nothing, since they may turn out to be no features."""
        texts = cells.astype({name: "str" for name, dtype in cells.dtypes.items() if dtype.kind not in "biuf"})
        return cls.read(replace(table, cells=texts), cells.columns.tolist(), decimal or "point")

    def matrix(self, columns: Sequence[str], remedy: str = "") -> np.ndarray:
        """Return these columns as a matrix, and refuse any cell of theirs that is neither a number nor missing."""
        numbers = pd.Index(self.columns).get_indexer(columns)
        values = self.values if list(columns) == self.columns else self.values[numbers]
        bad = self.is_text[numbers] | (values > LARGEST_VALUE) | (values < -LARGEST_VALUE)
        if bad.any():
            row, column = np.unravel_index(bad.T.argmax(), bad.T.shape)
            others = f" (and {bad.sum() - 1:,} more such cells)" if bad.sum() > 1 else ""
            text = str(self.table.cells[columns[column]].iat[row]).strip()[:40]
            complaint = f"{text} is too large. Features must be finite, and within ±{LARGEST_VALUE:.1e}."
            if np.isnan(values[column, row]):
                complaint = f"{text!r} is text where a number must be. Correct it, or leave it empty.{remedy}"
                complaint += " If this is a row of units, remove it." * bool(row == 0 and bad[:, 0].sum() > 1)
            raise InputError(f"{self.table.place(int(row), columns[column])}{others}: {complaint}")
        return np.ascontiguousarray(values.T)


def _has_numbers(cells: pd.DataFrame, column: str, dtype: np.dtype) -> bool:
    """Python's own numbers, such as decimals, must not be read as if they were typed."""
    kind = pd.api.types.infer_dtype(cells[column]) if pd.api.types.is_object_dtype(dtype) else None
    return dtype.kind in "biuf" or kind in ("decimal", "floating", "mixed-integer-float")


def check_single_values(table: Table, column: str) -> None:
    cells = table.cells[column]
    if cells.dtype == object and (is_list := cells.map(pd.api.types.is_list_like)).any():
        raise InputError(f"{table.place(is_list.argmax(), column)}: the cell holds several values. Give it one.")


def _texts(table: Table, column: str) -> pa.Array:
    check_single_values(table, column)
    texts = pa.array(table.cells[column].astype("str"))
    return pc.utf8_trim_whitespace(texts.fill_null(""))
