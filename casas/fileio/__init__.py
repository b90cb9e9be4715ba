from casas.fileio.columns import HEADER_WITHIN_LINES, SEPARATORS
from casas.fileio.dates import DATE
from casas.fileio.files import PACKED, File, Notation, choose_sheet, count_lines, open_text, opening_lines
from casas.fileio.limits import UNPACKED_BYTES, check_limit
from casas.fileio.names import find_names, fold_name, loose_name, tidy_name
from casas.fileio.numbers import AmbiguousNumber, read_numbers
from casas.fileio.workbooks import SUFFIXES, unpacked_size, workbook_of

__all__ = [
    "DATE",
    "HEADER_WITHIN_LINES",
    "PACKED",
    "SEPARATORS",
    "SUFFIXES",
    "UNPACKED_BYTES",
    "AmbiguousNumber",
    "File",
    "Notation",
    "check_limit",
    "choose_sheet",
    "count_lines",
    "find_names",
    "fold_name",
    "loose_name",
    "open_text",
    "opening_lines",
    "read_numbers",
    "tidy_name",
    "unpacked_size",
    "workbook_of",
]
