"""How large a model's input may be. casas/fileio/limits.py has the limits of any file, and of a log."""

from casas.fileio import UNPACKED_BYTES, check_limit
from hdatune.tasks.reading import input_errors

ROWS = 5_000_000
COLUMNS = 100_000
CELLS = 250_000_000
# Models hold a dense weight for every column.
SPARSE_COLUMNS = 2**24
CLASSES = 1000
# Of a home, after those that say nothing are left out.
SENSORS = 2000
# Forests compare features in single precision.
LARGEST_VALUE = 3.4e38

check = input_errors()(check_limit)


def check_unpacked(name: object, size: int, remedy: str) -> None:
    check(name, size, UNPACKED_BYTES, "bytes unpacked", remedy)


def check_shape(name: object, shape: tuple[int, ...], is_sparse: bool = False) -> None:
    rows, columns = shape
    check(name, rows, ROWS, "rows", "Use a sample of them, or predict a part at a time.")
    if is_sparse:
        check(name, columns, SPARSE_COLUMNS, "columns", "Number the features from 0, without gaps.")
    else:
        remedy = "Use fewer, or a sparse form such as svmlight."
        check(name, columns, COLUMNS, "columns", remedy)
        check(f"{name}, with {rows:,} rows of {columns:,} columns,", rows * columns, CELLS, "cells", remedy)
