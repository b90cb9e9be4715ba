"""Plain file reading, which knows nothing of what the data means. hdatune's tables use it too.

It opens text, compressed files and workbooks within limits of size, finds a header, and reads cells, numbers, dates
and names as people write them. Other packages use only the names below. Bad input raises `casas.LogError`.
"""
# ruff: noqa: F401

from casas.fileio.cells import read_cells
from casas.fileio.dates import DATE
from casas.fileio.files import (
    FIRST_READING,
    LATEST_READING,
    PACKED,
    File,
    Notation,
    count_lines,
    open_text,
    opening_lines,
)
from casas.fileio.limits import UNPACKED_BYTES, check_limit
from casas.fileio.names import find_names, fold_name, loose_name, tidy_name
from casas.fileio.numbers import read_numbers
from casas.fileio.streams import is_pipe, user_input
from casas.fileio.workbooks import SUFFIXES, unpacked_size, workbook_of
