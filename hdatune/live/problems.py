"""What is wrong at present, for the log and the page."""

import logging

from hdatune.errors import InputError, excerpt
from hdatune.utils.printable import printable

log = logging.getLogger(__name__)


def reason_of(error: Exception) -> str:
    return str(error) if isinstance(error, InputError) else f"{excerpt(repr(error), 200)}."


class Problems:
    """A topic has one problem at most, which is logged once however often it recurs."""

    def __init__(self) -> None:
        self._texts: dict[str, str | None] = {}

    def set(self, topic: str, text: str | None) -> None:
        if text and text != self._texts.get(topic):
            log.warning("Warning: %s", printable(text))
        self._texts[topic] = text

    def all(self) -> list[str]:
        return list(dict.fromkeys(filter(None, list(self._texts.values()))))
