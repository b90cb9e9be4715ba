"""What the parts of the live mode tell each other. A time that is a number counts microseconds since 1970, in UTC."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple, TypeAlias

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
SECOND = 10**6
MINUTE, HOUR, DAY = 60 * SECOND, 3600 * SECOND, 86_400 * SECOND
UNAVAILABLE = "unavailable"


class Change(NamedTuple):
    """A sensor's new state, as Home Assistant writes it. One that ``is_restated`` tells a state, and is no event."""

    time: int
    sensor: str
    state: str
    is_restated: bool = False


class Sensor(NamedTuple):
    """``name`` is the entity's id when it was first seen, and stays when ``entity_id`` changes.

    ``title`` is its friendly name. One that was removed or disabled is no longer present.
    """

    name: str
    entity_id: str
    title: str
    area: str
    kind: str
    is_present: bool


@dataclass(frozen=True)
class Backfilled:
    """The archive has gained changes, from the time ``since``, that were not delivered. It has all that were."""

    since: int


@dataclass(frozen=True)
class LinkUp:
    """Home Assistant is connected, and what was missed has been fetched."""


@dataclass(frozen=True)
class LinkDown:
    reason: str


@dataclass(frozen=True)
class SensorsChanged:
    sensors: list[Sensor]


@dataclass(frozen=True)
class Trouble:
    """Something that the user should be told, until another of its ``topic`` comes with no ``text``."""

    topic: str
    text: str | None


@dataclass(frozen=True)
class Answer:
    """What an automation says took place. No ``activity`` means "I don't know"."""

    start: datetime
    end: datetime
    activity: str | None


@dataclass(frozen=True)
class Question:
    start: datetime
    end: datetime
    guess: str
    choices: tuple[str, ...]


Message: TypeAlias = Change | Backfilled | LinkUp | LinkDown | SensorsChanged | Trouble | Answer
Deliver: TypeAlias = Callable[[Message], None]


class Troubles:
    """Delivers each trouble once, however often it recurs, and then its end."""

    def __init__(self, deliver: Deliver) -> None:
        self._deliver, self._texts = deliver, dict[str, str | None]()

    def set(self, topic: str, text: str | None) -> None:
        if self._texts.get(topic) != text:
            self._texts[topic] = text
            self._deliver(Trouble(topic, text))
