"""What a tracker does."""

from abc import ABC, abstractmethod
from typing import ClassVar

from hdatune.tracking.records import Record


class Tracker(ABC):
    """Writes the candidates of one ``search`` to a ``place``. Only a relay's process makes one, and loads its library.

    It asks the place what it has already, so nothing is sent twice, wherever an earlier attempt broke off.
    """

    title: ClassVar[str]

    @staticmethod
    @abstractmethod
    def check(place: str) -> None:
        """Raise an InputError if that cannot name a place. Nothing is contacted."""

    @abstractmethod
    def __init__(self, place: str, search: str) -> None:
        """Raise any error if the place cannot be written to."""

    @abstractmethod
    def has(self, name: str) -> bool: ...

    @abstractmethod
    def write(self, name: str, record: Record, finished: float) -> None:
        """``finished`` is in seconds since the epoch."""
