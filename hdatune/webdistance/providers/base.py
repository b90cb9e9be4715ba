"""What a provider of counts must do."""

import os
from abc import ABC, abstractmethod
from typing import TypeAlias

# Terms that a document must all hold, sorted.
Query: TypeAlias = tuple[str, ...]


class CountProvider(ABC):
    """A collection of documents in which words can be counted, to measure how similar two labels are.

    To count in a collection of your own, write a subclass that defines ``name``, `size` and `count`, and pass an
    instance to `label_similarity` as ``provider``.

    Parameters
    ----------
    endpoint : str, optional
        Where the documents are, such as a URL or a path. The default is the class's own ``endpoint``.
    contact : str, optional
        The user's e-mail address or web page, for a service whose operators ask for one.

    Attributes
    ----------
    name : str
        The provider's name. Together with ``endpoint``, ``convention`` and `size`, it tells this provider's counts from
        all others in the cache. The three strings are stored in runs, so they must hold no secret.
    endpoint : str
        Where the documents are. It is empty by default.
    convention : str
        The version of the way in which this provider counts. Change it whenever a query comes to mean something else,
        so that older counts are not used.
    counting : {"words", "all-words", "phrase"}
        The way of counting labels that suits these documents best. `label_similarity` describes the three.
    cached : bool
        Whether counts are kept in the cache, in which case ``offline`` forbids asking for new ones. Set it to False if
        counting is local and quick.
    estimates : bool
        Whether the counts are a web search engine's estimates. A joint count that is far below chance is then taken
        for a fault, and is asked for again.
    pause : float
        The seconds that the provider leaves between requests. It serves only to estimate how long a fetch will take.
    """

    name: str
    endpoint = ""
    convention = "1"
    counting = "words"
    cached = True
    estimates = False
    pause = 0.0

    def __init__(self, endpoint: str | None = None, contact: str | None = None) -> None:
        self.endpoint = os.fspath(endpoint or self.endpoint)
        self.contact = contact

    @abstractmethod
    def size(self) -> int:
        """Count all the documents.

        Returns
        -------
        int
            The number of documents in the collection, which is at least 1.
        """

    @abstractmethod
    def count(self, terms: Query) -> int:
        """Count the documents that hold every one of the terms.

        Raise an error if the count is not known. Returning 0 would say that no document holds the terms.

        Parameters
        ----------
        terms : tuple of str
            The terms, sorted. A term is one lower-case word of letters and digits, or a phrase of several with spaces
            between them.

        Returns
        -------
        int
            The number of documents, from 0 to `size`.
        """
