"""The text in every cell of a table in a CSV file or a sheet, below its header."""

import csv
import re
from array import array
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from casas.errors import LogError
from casas.fileio.files import File, open_text, scan_file
from casas.fileio.headers import HEADER_WITHIN_LINES, likeliest_header
from casas.fileio.names import fold_name

CELLS_AT_ONCE = 2**18


class Cells(NamedTuple):
    """``frame`` has trimmed text, and is indexed by line number.

    ``remarks`` are lines left out below it, and ``empty`` those left out within it, which have only empty cells.
    """

    file: File
    frame: pd.DataFrame
    separator: str
    remarks: list[int]
    empty: list[int]


def read_cells(path: File, expected: Sequence[str], check_shape: Callable[[File, tuple[int, int]], None]) -> Cells:
    """The header is the line that has most of the ``expected`` names.

    ``check_shape`` is given the numbers of rows and columns before they are read, so that it can refuse too many.
    """
    wanted = set(map(fold_name, expected))
    file, opening, n_lines = scan_file(path, lambda lines: wanted <= set(likeliest_header(lines, wanted).names))
    header = likeliest_header(opening, wanted)
    above, empty = header.line - 1, list[int]()
    with open_text(file) as text:
        reader = csv.reader(islice(text, above, None), delimiter=header.separator, skipinitialspace=True, strict=True)
        rows = _filled(((above + reader.line_num, row) for row in reader), empty)
        try:
            if (first := next(rows, None)) is None:
                raise LogError(f"{file} is empty.")
            check_shape(file, (n_lines - first[0], len(first[1])))
            frame = _frame(first[1], rows, str(file))
        except csv.Error as error:
            raise LogError(
                f"{file} is not valid CSV ({error}). Look for a quotation mark that is not closed, "
                f"on or above line {above + reader.line_num}."
            ) from None
    remarks = _remarks_below(frame)
    frame = frame.iloc[: len(frame) - len(remarks)] if remarks else frame
    within = [line for line in empty if len(frame) and frame.index[0] < line < frame.index[-1]]
    return Cells(file, frame, header.separator, remarks, within)


def _filled(rows: Iterator[tuple[int, list[str]]], empty: list[int]) -> Iterator[tuple[int, list[str]]]:
    """Add to ``empty`` the lines that have cells, but nothing in them. A blank line has none."""
    for line, row in rows:
        if any(map(str.strip, row)):
            yield line, row
        elif row:
            empty.append(line)


def _frame(names: list[str], rows: Iterator[tuple[int, list[str]]], file: str) -> pd.DataFrame:
    """Cells are kept in Arrow's arrays, since as Python strings they would take five times the memory."""
    lines, parts, cells = array("q"), [], []
    has_words, is_numbered = any(name[:1].isalpha() for name in names), False
    for line, row in rows:
        # The header again, where files were joined, or a rule under it.
        if (has_words and row == names) or not (lines or "".join(row).strip("-–—=: ")):
            continue
        # R gives its row numbers no heading.
        is_numbered = is_numbered or (not lines and len(row) == len(names) + 1 and row[0] == "1" and bool(row[-1]))
        if is_numbered and (row.pop(0) != str(len(lines) + 1) or len(row) != len(names)):
            raise LogError(f"{file}, line {lines[0]}, has more fields than the header. Name every column.")
        if len(row) != len(names):
            if any(map(str.strip, row[len(names) :])):
                raise LogError(
                    f"{file}, line {line}, has {len(row)} fields, but the header has {len(names)}. "
                    "Name every column, and put quotes round a field that holds the separator."
                )
            row = row[: len(names)] + [""] * (len(names) - len(row))
        lines.append(line)
        cells += row
        if len(cells) >= CELLS_AT_ONCE:
            parts.append(_by_column(cells, len(names)))
            cells = []
    parts.append(_by_column(cells, len(names)))
    heights = [len(part) // len(names) for part in parts]
    columns = [
        pa.concat_arrays([part.slice(number * height, height) for part, height in zip(parts, heights, strict=True)])
        for number in range(len(names))
    ]
    frame = pa.table(columns, names=list(map(str, range(len(names))))).to_pandas()
    frame.index, frame.columns = np.array(lines), names
    return frame


def _by_column(cells: list[str], width: int) -> pa.Array:
    order = np.arange(len(cells)).reshape(-1, width).T.ravel()
    return pc.utf8_trim_whitespace(pa.array(cells, pa.large_string())).take(order)


def _remarks_below(frame: pd.DataFrame) -> list[int]:
    """Return the last lines, as far as they have words in the first column and nothing else."""
    remarks: list[int] = []
    while frame.shape[1] > 2 and len(remarks) < min(len(frame) - 1, HEADER_WITHIN_LINES):
        first, *others = row = frame.iloc[-1 - len(remarks)]
        if any(others) or not re.search(r"[^\W\d]{2}.* |^[`#\x1a]", first):
            break
        remarks.insert(0, row.name)
    return remarks
