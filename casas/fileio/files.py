"""Opening a file as text, be it plain, compressed or a sheet of a workbook."""

import bz2
import gzip
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO, StringIO, TextIOWrapper
from itertools import islice
from pathlib import Path
from typing import IO, Any, TextIO, TypeAlias

from casas.errors import LogError
from casas.fileio import limits
from casas.fileio.streams import copy_of, is_pipe, text_encoding
from casas.fileio.workbooks import sheets_of, workbook_of

File: TypeAlias = Path | zipfile.Path
PathLike: TypeAlias = str | os.PathLike[str] | zipfile.Path

SAMPLE_LINES = 2000
BLOCK_CHARACTERS = 1 << 22
# A comment, an empty line, the rule under a header, or the fence of a block of code.
NO_CONTENT = re.compile(r'\s*(?:[%#]|```|[-\s,;|"\x1a]*$)')
PACKED = r"(?:\.gz|\.bz2|\.xz|\.zip)?"
DATE_ORDERS = ("day-first", "month-first", "year-first")
DECIMAL_MARKS = ("point", "comma")
# The versions of the rules by which files are read. A stored model goes on reading by those that it was fitted under.
FIRST_READING, LATEST_READING = 1, 2


@dataclass(frozen=True)
class Notation:
    """What the user says of how a file writes dates and numbers. It counts only where the file does not show it.

    ``reading`` is the version of the rules.
    """

    dates: str | None = None
    decimal: str | None = None
    reading: int = LATEST_READING

    def __post_init__(self) -> None:
        for name, allowed in (("dates", DATE_ORDERS), ("decimal", DECIMAL_MARKS)):
            if (given := getattr(self, name)) not in (None, *allowed):
                raise LogError(f"--{name} must be {' or '.join(allowed)}, not {given!r:.40}.")
        if self.reading not in range(FIRST_READING, LATEST_READING + 1):
            raise LogError(f"--reading must be from {FIRST_READING} to {LATEST_READING}, not {self.reading!r:.40}.")


def as_file(path: PathLike) -> File:
    return path if isinstance(path, zipfile.Path) else Path(path)


def _unzipped(packed: IO[bytes]) -> IO[bytes]:
    archive = zipfile.ZipFile(packed)
    # The Finder adds a folder of its own.
    names = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX/")]
    if len(names) != 1:
        raise zipfile.BadZipFile(f"it has {len(names)} files, not one")
    return archive.open(names[0])


UNPACKERS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _unzipped,
}


@contextmanager
def _open_bytes(file: File) -> Iterator[IO[bytes]]:
    if book := workbook_of(file):
        sheets = sheets_of(book)
        if file != book and file.name not in sheets:
            raise LogError(f"{book} has no sheet '{file.name}' with data. It has: {', '.join(sheets)}.")
        yield BytesIO(max(sheets.values(), key=len) if file == book else sheets[file.name])
        return
    unpack = UNPACKERS.get(file.suffix.lower())
    try:
        stored = copy_of(file) if isinstance(file, Path) and is_pipe(file) else file
        with stored.open("rb") as packed, unpack(packed) if unpack else packed as content:
            yield content
    except UnicodeError:
        raise LogError(
            f"{file} is not {text_encoding()} text. If it is text, name its encoding, as in --encoding cp1252 or "
            "--encoding utf-16, or save it as 'CSV UTF-8'. If it is compressed, end its name in .gz, .bz2, .xz or .zip."
        ) from None
    except FileNotFoundError:
        raise LogError(f"{file} does not exist. Check the path.") from None
    # zipfile raises RuntimeError for a password, and for a method of compression that it lacks.
    except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, lzma.LZMAError, zlib.error) as error:
        remedy = "Unpack it, and name the file or folder inside" if unpack else "Name a file that can be read"
        raise LogError(f"Cannot read {file}: {getattr(error, 'strerror', None) or error}. {remedy}.") from None


def count_lines(file: File) -> int:
    """Go through a file in constant memory, and refuse it as soon as it passes a limit."""
    size = feeds = returns = unended = 0
    with _open_bytes(file) as content:
        while block := content.read(2**20):
            size, feeds, returns = size + len(block), feeds + block.count(b"\n"), returns + block.count(b"\r")
            last_end = max(block.rfind(b"\n"), block.rfind(b"\r"))
            unended = len(block) - 1 - last_end + (unended if last_end < 0 else 0)
            limits.check_limit(file, size, limits.UNPACKED_BYTES, "bytes unpacked", "Use a part of it.")
            limits.check_limit(file, max(feeds, returns), limits.LINES, "lines", "Use a part of it.")
            limits.check_limit(file, unended, limits.LINE_BYTES, "bytes in a line", "Is it text, with line ends?")
    return max(feeds, returns) + bool(unended)


@contextmanager
def open_text(file: File, errors: str = "strict") -> Iterator[TextIO]:
    """Call `count_lines` before reading all of it."""
    with _open_bytes(file) as content:
        text = TextIOWrapper(content, "utf-8" if workbook_of(file) else text_encoding(), errors)
        if text.read(1) != "\ufeff":  # a byte order mark
            text.seek(0)
        yield text


def opening_lines(file: File) -> list[str]:
    """For telling the form. Bytes that cannot be decoded are refused later, when the file is read."""
    with open_text(file, errors="replace") as text:
        return list(islice(StringIO(text.read(BLOCK_CHARACTERS)), SAMPLE_LINES))


def blocks_of_lines(text: TextIO) -> Iterator[str]:
    """A few megabytes at a time, so that a long log is never held as Python objects."""
    while block := text.read(BLOCK_CHARACTERS) + text.readline():
        yield block


def sheets_in(file: File) -> list[File]:
    """Return the sheets of a workbook that has several, largest first, and any other file as it is."""
    sheets = sheets_of(book) if (book := workbook_of(file)) and book == file else {}
    return [file / name for name in sorted(sheets, key=lambda name: -len(sheets[name]))] if len(sheets) > 1 else [file]


def choose_sheet(file: File, suits: Callable[[list[str]], object]) -> File:
    """Of a workbook, take the one sheet whose opening ``suits``. If none does, the largest shows what is lacking."""
    sheets = sheets_in(file)
    suitable = [sheet for sheet in sheets if len(sheets) == 1 or suits(opening_lines(sheet))]
    if len(suitable) > 1:
        names = ", ".join(sheet.name for sheet in suitable)
        raise LogError(f"Several sheets of {file} could be meant: {names}. Name one, as in '{suitable[0]}'.")
    return (suitable or sheets)[0]


def scan_file(file: File, suits: Callable[[list[str]], object]) -> tuple[File, list[str], int]:
    """Check the size of a file, or of the sheet that ``suits``. Return it, its opening lines and its length."""
    n_lines = count_lines(sheet := choose_sheet(file, suits))
    return sheet, opening_lines(sheet), n_lines
