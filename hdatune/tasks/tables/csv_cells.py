"""The text in the cells of a CSV file or a sheet, below its header."""

import csv
import re
from array import array
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from casas.fileio import HEADER_WITHIN_LINES, SEPARATORS, choose_sheet, count_lines, fold_name, open_text, opening_lines
from hdatune.errors import InputError, listing
from hdatune.tasks import limits
from hdatune.tasks.reading import input_errors

CELLS_AT_ONCE = 2**18


class Cells(NamedTuple):
    """``frame`` has trimmed text, and is indexed by line number."""

    frame: pd.DataFrame
    separator: str
    notes: list[str]


class Header(NamedTuple):
    """``found`` counts the expected names in it, and ``above`` the lines before it."""

    found: int = 0
    width: int = 0
    above: int = 0
    separator: str = ","


@input_errors()
def read_cells(path: Path, expected: Sequence[str]) -> Cells:
    """The header is the line that has most of the ``expected`` names."""
    wanted = set(map(fold_name, expected))
    file = choose_sheet(path, lambda lines: _find_header(lines, wanted).found == len(wanted))
    n_lines, header = count_lines(file), _find_header(opening_lines(file), wanted)
    above = header.above
    with open_text(file) as text:
        reader = csv.reader(islice(text, above, None), delimiter=header.separator, skipinitialspace=True, strict=True)
        rows = ((above + reader.line_num, row) for row in reader if any(map(str.strip, row)))
        try:
            if (first := next(rows, None)) is None:
                raise InputError(f"{file} is empty.")
            limits.check_shape(file, (n_lines - first[0], len(first[1])))
            frame = _frame(first[1], rows, str(file))
        except csv.Error as error:
            raise InputError(
                f"{file} is not valid CSV ({error}). Look for a quotation mark that is not closed, "
                f"on or above line {above + reader.line_num}."
            ) from None
    remarks = _remarks_below(frame)
    notes = [f"{file}: these lines below the table are skipped: {listing(remarks)}."] if remarks else []
    return Cells(frame.iloc[: len(frame) - len(remarks)] if remarks else frame, header.separator, notes)


def _find_header(lines: list[str], wanted: set[str]) -> Header:
    """A row of data may have an expected name too, but is no wider, and comes later."""
    headers = []
    for separator in SEPARATORS:
        reader, above = csv.reader(lines, delimiter=separator, skipinitialspace=True), 0
        with suppress(csv.Error):  # a long line is one field if this is not its separator
            for row in islice(reader, HEADER_WITHIN_LINES):
                names = [fold_name(name) for name in row]
                found = len(wanted.intersection(names))
                width = max((place for place, name in enumerate(names, 1) if name), default=0)
                words = sum(name[:1].isalpha() for name in names)
                headers.append(Header(found, width if found else words, above, separator))
                above = reader.line_num
    return max(headers, key=lambda each: (each.found, each.width, -each.above), default=Header())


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
            raise InputError(f"{file}, line {lines[0]}, has more fields than the header. Name every column.")
        if len(row) != len(names):
            if any(map(str.strip, row[len(names) :])):
                raise InputError(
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
