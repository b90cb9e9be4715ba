"""A table with a header, from a CSV or Parquet file or a data frame, as numbers and labels."""

import csv
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from hdatune.errors import InputError, listing

ENCODING = "utf-8-sig"
SEPARATORS = ",;\t|"
TITLE_LINES = 20
# Forests compare features in single precision.
LARGEST_VALUE = float(np.finfo(np.float32).max)


def fold_name(name: object) -> str:
    return " ".join(unicodedata.normalize("NFC", str(name)).replace("_", " ").split()).casefold()


@dataclass(frozen=True)
class Table:
    """``cells`` has text for column names. Its index holds what messages call each row, after ``row_word``."""

    name: str
    cells: pd.DataFrame
    row_word: str

    def find(self, wanted: Sequence[str]) -> list[str | None]:
        """Match column names exactly, or else regardless of case and spacing."""
        exact = set(self.cells.columns)
        folded = Counter(map(fold_name, exact))
        loose = {fold_name(name): name for name in exact if folded[fold_name(name)] == 1}
        return [name if name in exact else loose.get(fold_name(name)) for name in wanted]

    def numbers(self, columns: Sequence[str]) -> np.ndarray:
        cells = self.cells[list(columns)]
        raw = (
            cells.to_numpy() if all(map(pd.api.types.is_numeric_dtype, cells.dtypes)) else cells.to_numpy(dtype=object)
        )
        try:
            values = raw.astype(float, order="C")
        except (TypeError, ValueError):
            values = _parse_numbers(pd.Series(raw.ravel(), dtype="str")).reshape(cells.shape)
        bad = np.argwhere(~(np.abs(values) <= LARGEST_VALUE))
        if len(bad):
            row, column = bad[0]
            others = f" (and {len(bad) - 1:,} more such cells)" if len(bad) > 1 else ""
            place = f"{self.name}, {self.row_word} {cells.index[row]}, column '{columns[column]}'"
            raise InputError(f"{place}{others}: {_complaint(cells.iat[row, column], values[row, column])}")
        return values


def _parse_numbers(text: pd.Series) -> np.ndarray:
    """Allow for decimal commas and truth values, and give NaN for a cell that is no number."""
    text = text.str.strip().str.replace("−", "-").str.lower().replace({"true": "1", "false": "0"})
    with_comma = text[text.str.fullmatch(r"[-+]?\d*,\d+(e[-+]?\d+)?")]
    could_be_thousands = with_comma.str.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}").all()
    if not could_be_thousands and not text.str.contains(".", regex=False).any():
        text = text.str.replace(",", ".")
    is_number = text.str.fullmatch(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?")
    return text.where(is_number).astype("float64[pyarrow]").to_numpy(dtype=float, na_value=np.nan)


def _complaint(cell: Any, value: float) -> str:
    if pd.api.types.is_list_like(cell):
        return "the cell holds several values. Give each a column of its own."
    text = str(cell).strip()
    if pd.isna(cell) or text.lower() in ("", "nan", "na", "n/a", "null"):
        return "the value is missing (NaN). Fill it in."
    if not np.isnan(value) or text.lower().lstrip("+-") in ("inf", "infinity"):
        return f"{text} is too large. Features must be finite, and within ±{LARGEST_VALUE:.1e}."
    if text.replace(",", "").replace(".", "").lstrip("+-").isdigit():
        return f"'{text}' is ambiguous. Write all numbers with one decimal mark and no thousands separator."
    return f"{text[:40]!r} is text where a number must be. Correct it, or remove or encode the column."


def open_table(data: Path | pd.DataFrame, role: str, expected: Sequence[str]) -> Table:
    """Read a table whose header should hold the ``expected`` names. Columns without a name are dropped."""
    if isinstance(data, pd.DataFrame):
        name, cells, row_word = f"The {role} data frame", data, "row"
    elif is_parquet(data):
        name, cells, row_word = str(data), _read_parquet(data), "row"
    else:
        name, cells, row_word = str(data), read_cells(data, expected), "line"
    columns = pd.Index([str(column).strip() for column in cells.columns], dtype="str")
    # A saved row index has no name, and would give the label away in a table sorted by class.
    named = ~columns.str.fullmatch(r"|Unnamed: \d+")
    cells = cells.set_axis(columns, axis=1).loc[:, named]
    if cells.columns.has_duplicates:
        repeated = listing(cells.columns[cells.columns.duplicated()].unique())
        raise InputError(f"{name} has more than one column called {repeated}. Give each its own name.")
    if not len(cells):
        raise InputError(f"{name} has no rows.")
    return Table(name, cells, row_word)


def is_parquet(path: Path) -> bool:
    return path.suffix.lower() in (".parquet", ".pq")


def _read_parquet(path: Path) -> pd.DataFrame:
    """Rows are numbered from 1. An index that pandas has saved is no column."""
    try:
        cells = pd.read_parquet(path)
    except (OSError, ValueError, pa.ArrowException) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"Cannot read {path} as a Parquet file ({cause}). Save it again.") from None
    return cells.set_axis(range(1, len(cells) + 1))


def read_cells(path: Path, expected: Sequence[str]) -> pd.DataFrame:
    """Return the text below the header, indexed by line number."""
    try:
        with path.open(encoding=ENCODING) as file:
            header_line, separator = _find_header(list(islice(file, TITLE_LINES)), expected)
            file.seek(0)
            for _ in range(header_line):
                file.readline()
            reader = csv.reader(file, delimiter=separator, skipinitialspace=True, strict=True)
            numbered = ((header_line + reader.line_num, row) for row in reader)
            rows = {line: row for line, row in numbered if any(map(str.strip, row))}
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8'.") from None
    except csv.Error as error:
        raise InputError(f"{path} is not valid CSV ({error}). Look for a quotation mark that is not closed.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if not rows:
        raise InputError(f"{path} is empty.")
    header = rows.pop(next(iter(rows)))
    for line, row in rows.items():
        if any(map(str.strip, row[len(header) :])):
            raise InputError(f"{path}, line {line}, has {len(row)} fields, but the header has {len(header)}.")
        row[:] = row[: len(header)] + [""] * (len(header) - len(row))
    return pd.DataFrame(list(rows.values()), index=list(rows), columns=header, dtype=object)


def _find_header(lines: list[str], expected: Sequence[str]) -> tuple[int, str]:
    """Return the line and the separator that show the most expected names, and then the most fields."""
    wanted = set(map(fold_name, expected))

    def evidence(choice: tuple[int, str]) -> tuple[int, int]:
        line, separator = choice
        fields = next(csv.reader([lines[line]], delimiter=separator, skipinitialspace=True), [])
        found = len(wanted.intersection(map(fold_name, fields)))
        return found, len(fields) if found or line == 0 else 0

    choices = [(line, separator) for line in range(len(lines)) for separator in SEPARATORS]
    return max(choices, key=evidence, default=(0, ","))
