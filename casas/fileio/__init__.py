from casas.columns import tidy_name
from casas.dates import DATE
from casas.fileio.names import find_names, fold_name, loose_name
from casas.files import PACKED, File, count_lines, open_text, opening_lines
from casas.limits import UNPACKED_BYTES, check_limit
from casas.notation import Notation
from casas.numbers import AmbiguousNumber, read_numbers
from casas.sheets import choose_sheet
from casas.tables import HEADER_WITHIN_LINES, SEPARATORS
from casas.workbooks import SUFFIXES, unpacked_size, workbook_of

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
