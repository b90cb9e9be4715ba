"""The sheets of a workbook, as CSV. A sheet is named like a file in a folder: `book.xlsx/Sheet1`."""

import csv
import re
import zipfile
from datetime import timedelta
from functools import lru_cache
from io import StringIO
from itertools import islice
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from casas.errors import LogError
from casas.fileio import limits

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
TYPED_COMMA = re.compile(r"\d,\d")
LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")


def workbook_of(file: object) -> Path | None:
    """Return the workbook that ``file`` is, or of which it names a sheet."""
    places = (file, file.parent) if isinstance(file, Path) else ()
    return next((place for place in places if place.suffix.lower() in SUFFIXES and place.is_file()), None)


def sheets_of(book: Path) -> dict[str, bytes]:
    """Return the sheets that are neither hidden nor empty, by name. A formula gives its last saved value."""
    status = book.stat()
    return _sheets(book, (status.st_ino, status.st_size, status.st_mtime_ns))


def unpacked_size(path: Path) -> int:
    if not zipfile.is_zipfile(path):
        return path.stat().st_size
    with zipfile.ZipFile(path) as archive:
        return sum(member.file_size for member in archive.infolist())


@lru_cache(2)
def _sheets(book: Path, state: tuple[int, ...]) -> dict[str, bytes]:
    try:
        limits.check_limit(book, unpacked_size(book), limits.WORKBOOK_BYTES, "bytes unpacked", "Save the sheet as CSV.")
        with book.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            shown = [
                workbook.get_sheet_by_name(each.name)
                for each in workbook.sheets_metadata
                if each.typ == SheetTypeEnum.WorkSheet and each.visible == SheetVisibleEnum.Visible
            ]
    except (CalamineError, OSError, zipfile.BadZipFile) as error:
        remedy = "Save it again as .xlsx, with no password and no stray cell far from the table, or as CSV."
        raise LogError(f"Cannot read {book} as a workbook ({error}). {remedy}") from None
    if not (sheets := {sheet.name: _as_csv(sheet) for sheet in shown if sheet.height}):
        raise LogError(f"{book} is empty.")
    return sheets


def _as_csv(sheet: Any) -> bytes:
    if _holds_lines(sheet):
        return "".join(f"{_cell(row[-1], False)}\n" for row in sheet.iter_rows()).encode()
    has_commas = any(isinstance(cell, str) and TYPED_COMMA.search(cell) for row in sheet.iter_rows() for cell in row)
    text = StringIO()
    csv.writer(text).writerows([_cell(cell, has_commas) for cell in row] for row in sheet.iter_rows())
    return text.getvalue().encode()


def _holds_lines(sheet: Any) -> bool:
    """A spreadsheet that expects another separator puts each line of a CSV file in one cell."""
    cells = [str(row[-1]) for row in islice(sheet.iter_rows(), 100) if row[-1] != ""] if sheet.width == 1 else []
    return 2 * sum(bool(re.search(r"[,;\t|]", cell)) and not re.fullmatch(r"-?\d+,\d+", cell) for cell in cells) > len(
        cells
    )


def _cell(value: Any, beside_commas: bool) -> str:
    if isinstance(value, float):
        text = repr(value).removesuffix(".0")
        # Beside numbers that were typed with a comma, 1.234 would pass for 1234.
        return f"{text}0" if beside_commas and LIKE_THOUSANDS.fullmatch(text) else text
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    return str(value).upper() if isinstance(value, bool) else str(value)
