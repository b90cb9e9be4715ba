"""Counts from an index on this machine."""

import sqlite3
from functools import cache
from pathlib import Path
from typing import Any

from hdatune.errors import InputError
from hdatune.webdistance.index import open_index, searchable
from hdatune.webdistance.providers.base import CountProvider, Query

WORDNET_INDEX = Path(__file__).parents[1] / "corpus" / "wordnet.sqlite.gz"


class LocalIndex(CountProvider):
    """The endpoint is a file that `hdatune counts index` made."""

    name = "index"
    convention = "porter"
    cached = False

    def __init__(self, endpoint: str | None = None, contact: str | None = None) -> None:
        super().__init__(endpoint, contact)
        self._path = self._locate(endpoint)
        self._index = cache(lambda: open_index(self._path))
        self._holders = cache(self._find)

    def _locate(self, endpoint: str | None) -> Path:
        if endpoint is None:
            raise InputError("--provider index needs --endpoint FILE, an index that `hdatune counts index` made.")
        return Path(endpoint)

    def _column(self, statement: str, *values: str) -> list[Any]:
        try:
            return [value for (value,) in self._index().execute(statement, values)]
        except sqlite3.DatabaseError as error:
            raise InputError(
                f"Cannot search the index {self._path}: {error}. If it is damaged, make it again."
            ) from None

    def _find(self, term: str) -> frozenset[int]:
        phrase = '"' + searchable(term).replace('"', " ") + '"'
        return frozenset(self._column("SELECT rowid FROM documents WHERE documents MATCH ?", phrase))

    def size(self) -> int:
        return self._column("SELECT documents FROM about")[0]

    def count(self, terms: Query) -> int:
        return len(frozenset.intersection(*map(self._holders, terms)))


class WordNet(LocalIndex):
    """The index that ships with hdatune. corpus/CREDIT.md says what a document is."""

    name = "wordnet"
    # A rebuilt corpus with other documents must get another convention.
    convention = "WordNet 3.0, synsets with their links, porter"

    def _locate(self, endpoint: str | None) -> Path:
        if endpoint is not None:
            raise InputError("--endpoint needs a --provider, such as mediawiki, elasticsearch or index.")
        return WORDNET_INDEX
