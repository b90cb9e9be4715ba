"""A full-text index of documents, in SQLite's FTS5."""

import gzip
import re
import sqlite3
import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

from hdatune.errors import InputError, unknown
from hdatune.utils.storage import check_version, write_bytes
from hdatune.webdistance.words import FUNCTION_WORDS, tokens

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"hdaI")
TEXT_SUFFIXES = (".txt", ".md", ".rst")
DOCUMENT_BREAKS = {"paragraph": r"\n\s*\n", "line": r"\n", "file": r"\Z"}

# Labels lose these words, so documents must lose them too, or no phrase would match.
IGNORED = re.compile(rf"\b(?:{'|'.join(sorted(FUNCTION_WORDS))}|[a-z])\b", re.IGNORECASE)
# Thai, Lao, Burmese, Khmer, kana and Han have no spaces between words, and Hangul none before a word's particles.
# With each character a token, a word is a phrase.
UNSPACED = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")


def searchable(text: str) -> str:
    return UNSPACED.sub(r" \g<0> ", IGNORED.sub(" ", unicodedata.normalize("NFKC", text).replace("_", " ")))


def build_index(documents: Iterable[str], path: Path) -> int:
    """Write the index whole or not at all, compressed if its name ends in .gz. Return the number of documents."""
    if path.exists():
        try:
            open_index(path).close()
        except InputError:
            raise InputError(f"{path} exists and is not an index. Choose another file with --out.") from None
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as index:
        index.executescript(f"""
            PRAGMA application_id = {APPLICATION_ID};
            PRAGMA user_version = {FORMAT_VERSION};
            CREATE TABLE about (documents INTEGER NOT NULL);
            CREATE VIRTUAL TABLE documents USING fts5(
                text, content='', columnsize=0, tokenize="porter unicode61 categories 'L* N* M*'"
            );
            BEGIN;
        """)
        numbered = enumerate(map(searchable, documents))
        size = index.executemany("INSERT INTO documents (rowid, text) VALUES (?, ?)", numbered).rowcount
        if size < 2:
            raise InputError("An index needs at least two documents. Add text, or cut it finer with --document.")
        index.execute("INSERT INTO about VALUES (?)", (size,))
        index.executescript("INSERT INTO documents (documents) VALUES ('optimize'); VACUUM;")
        content = index.serialize()
    write_bytes(path, gzip.compress(content, mtime=0) if path.suffix == ".gz" else content)
    return size


def open_index(path: Path) -> sqlite3.Connection:
    try:
        if path.suffix == ".gz":
            index = sqlite3.connect(":memory:")
            index.deserialize(gzip.decompress(path.read_bytes()))
        else:
            index = sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)
        application, version = index.execute("SELECT * FROM pragma_application_id, pragma_user_version").fetchone()
    except (OSError, EOFError, zlib.error, sqlite3.DatabaseError) as error:
        raise InputError(f"Cannot read the index {path}: {error}. `hdatune counts index` makes one.") from None
    if application != APPLICATION_ID or version > FORMAT_VERSION:
        index.close()
        if application == APPLICATION_ID:
            check_version(path, version, FORMAT_VERSION)
        raise InputError(f"{path} is not an index of hdatune's. `hdatune counts index` makes one.")
    return index


def folder_documents(folder: Path, unit: str) -> Iterator[str]:
    if unit not in DOCUMENT_BREAKS:
        raise unknown("kind of document", unit, DOCUMENT_BREAKS)
    files = sorted(file for file in folder.rglob("*") if file.suffix.lower() in TEXT_SUFFIXES and file.is_file())
    if not files:
        raise InputError(f"{folder} is not a folder with text files ({', '.join(TEXT_SUFFIXES)}).")
    for file in files:
        try:
            text = file.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError:
            raise InputError(f"{file} is not UTF-8 text. Save it as UTF-8, or move it out of the folder.") from None
        except OSError as error:
            raise InputError(f"Cannot read {file}: {error.strerror}.") from None
        yield from filter(str.strip, re.split(DOCUMENT_BREAKS[unit], re.sub(r"[^\W_]+", _with_its_parts, text)))


def _with_its_parts(match: re.Match[str]) -> str:
    """As a label, PowerPoint is two words and powerpoint is one, so a document must hold both."""
    word = match[0]
    parts = [] if word.isalpha() and word[1:].islower() else tokens(word)
    return " ".join([word, *parts]) if len(parts) > 1 else word
