"""Which sheet of a workbook is meant."""

from collections.abc import Callable

from casas.errors import LogError
from casas.files import File, opening_lines
from casas.workbooks import sheets_of, workbook_of


def sheets_in(file: File) -> list[File]:
    """Return the sheets of a workbook that has several, largest first, and any other file as it is."""
    sheets = sheets_of(book) if (book := workbook_of(file)) and book == file else {}
    return [file / name for name in sorted(sheets, key=lambda name: -len(sheets[name]))] if len(sheets) > 1 else [file]


def choose_sheet(file: File, suits: Callable[[list[str]], object]) -> File:
    """Return the one sheet whose opening lines suit. If none does, the largest will show what is lacking."""
    sheets = sheets_in(file)
    suitable = [sheet for sheet in sheets if len(sheets) == 1 or suits(opening_lines(sheet))]
    if len(suitable) > 1:
        names = ", ".join(sheet.name for sheet in suitable)
        raise LogError(f"Several sheets of {file} could be meant: {names}. Name one, as in '{suitable[0]}'.")
    return (suitable or sheets)[0]
