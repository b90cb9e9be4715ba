"""What is wrong at present, for the log and the page."""

import logging
import math
import time

from hdatune.errors import InputError, excerpt
from hdatune.utils.printable import printable

# These are events and no states, so nothing would end them. They are shown for so many seconds.
PASSING = {"answer": 600}
log = logging.getLogger(__name__)


def reason_of(error: Exception) -> str:
    return str(error) if isinstance(error, InputError) else f"{excerpt(repr(error), 200)}."


class Problems:
    """A topic has one problem at most, which is logged once however often it recurs."""

    def __init__(self) -> None:
        self._current: dict[str, tuple[str | None, float]] = {}

    def set(self, topic: str, text: str | None) -> None:
        if text and text not in self.all():
            log.warning("Warning: %s", printable(text))
        self._current[topic] = text, time.monotonic() + PASSING.get(topic, math.inf)

    def all(self) -> list[str]:
        return list(dict.fromkeys(text for text, end in [*self._current.values()] if text and time.monotonic() < end))
