"""What a provider of counts must do."""

import os
from abc import ABC, abstractmethod
from typing import TypeAlias

# Terms that a document must all hold, sorted.
Query: TypeAlias = tuple[str, ...]


class CountProvider(ABC):
    """A collection of documents that can be counted. Subclass it, and define ``name``, ``size`` and ``count``.

    Attributes
    ----------
    name, endpoint, convention : str
        With ``size()``, they tell this provider's counts from all others in the cache, and are stored in runs, so they
        must hold no secret. Change ``convention`` whenever a query comes to mean something else.
    counting : {"words", "all-words", "phrase"}
        The way of counting labels that suits these documents best.
    cached : bool
        False if counting is local and quick. Otherwise counts are kept, and ``offline`` forbids asking.
    pause : float
        Seconds that the provider leaves between requests, for the estimate before a long fetch.
    """

    name: str
    endpoint = ""
    convention = "1"
    counting = "words"
    cached = True
    pause = 0.0

    def __init__(self, endpoint: str | None = None, contact: str | None = None) -> None:
        self.endpoint = os.fspath(endpoint or self.endpoint)
        self.contact = contact

    @abstractmethod
    def size(self) -> int:
        """Return N, the number of documents."""

    @abstractmethod
    def count(self, terms: Query) -> int:
        """Return the number of documents that hold every term, or raise an error if it is not known.

        A term is one lower-case word of letters and digits, or several with spaces between them: a phrase.
        """
