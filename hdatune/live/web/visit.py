"""One request for a page, and the words and looks in which the household's data is shown to it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cached_property
from typing import Any
from urllib.parse import urlencode

from casas import OTHER_ACTIVITY
from hdatune.days.topics import AWAY, SLEEP
from hdatune.days.wording import day_name
from hdatune.errors import InputError, excerpt
from hdatune.live.household import Household
from hdatune.live.household.clock import YEARS, Clock
from hdatune.live.messages import Sensor
from hdatune.live.service import Service
from hdatune.tasks.homes.silences import NO_EVIDENCE

# looks.css and page.css have so many of each. The numbers share no factor, so 144 activities differ in one at least.
COLOURS, PATTERNS = 9, 16


def link(page: str, **query: object) -> str:
    given = {name: value for name, value in query.items() if value is not None}
    return f"./{page}?{urlencode(given)}" if given else f"./{page}"


@dataclass(frozen=True)
class Visit:
    """``fields`` has the query, and the form if one was sent."""

    service: Service
    fields: Mapping[str, Any] = field(default_factory=dict)

    def text(self, name: str) -> str:
        if not isinstance(value := self.fields.get(name, ""), str):
            raise InputError(f"The {name} must be text.")
        return value

    def number(self, name: str) -> int:
        text = str(self.fields.get(name, ""))
        if not (text.removeprefix("-").isdecimal() and len(text) < 11 + text.startswith("-")):
            raise InputError(f"The {name} must be a whole number, not '{excerpt(text)}'.")
        return int(text)

    def day(self, name: str) -> date:
        """By default it is the latest day."""
        try:
            day = date.fromisoformat(self.text(name)) if self.text(name) else self.today
        except ValueError:
            day = date.min
        if day.year not in YEARS:
            raise InputError(f"'{excerpt(self.text(name))}' is no date. Write it as 2025-03-31.")
        return day

    @property
    def household(self) -> Household:
        return self.service.household

    @property
    def is_live(self) -> bool:
        return self.service.connection is not None

    @cached_property
    def clock(self) -> Clock:
        return self.household.clock

    @cached_property
    def today(self) -> date:
        return self.day_of(self.service.moment())

    @cached_property
    def first_day(self) -> date:
        return self.day_of(period[0]) if (period := self.household.days.period()) else self.today

    def day_of(self, seconds: float) -> date:
        return self.clock.time(seconds).date()

    def bounds(self, day: date) -> tuple[int, int]:
        return self.clock.midnight(day), self.clock.midnight(day + timedelta(1))

    def day_words(self, day: date) -> str:
        near = {0: "Today", 1: "Yesterday"}.get((self.today - day).days) if self.is_live else None
        return near or day_name(str(day), year=not self.is_live or day.year != self.today.year)

    def hour(self, seconds: float) -> str:
        return f"{self.clock.time(seconds):%H:%M}"

    def when(self, span: Any) -> str:
        first, last = self.day_of(span.start), self.day_of(span.end - 1)
        end = f"{self.day_words(last)}, " * (last != first) + self.hour(span.end)
        return f"{self.day_words(first)}, {self.hour(span.start)} to {end}"

    @cached_property
    def _labels(self) -> dict[str, str]:
        return self.household.activities.labels()

    def label(self, activity: str) -> str:
        return self._labels.get(activity, activity) or "I don't know"

    @cached_property
    def choices(self) -> list[str]:
        return self.household.activities.all()

    @cached_property
    def _looks(self) -> dict[str, str]:
        """An activity keeps its look. Sleep and absence fill most of a day, so they get the calmest."""
        store = self.household.store
        names, topics = list(dict.fromkeys([*store.get("order", []), *self.choices])), store.get("topics", {})
        looks = {OTHER_ACTIVITY: "other", NO_EVIDENCE: "silent"}
        looks |= {name: topic for topic in (SLEEP, AWAY) for name in [n for n in names if topics.get(n) == topic][:1]}
        rest = [name for name in names if name not in looks]
        return looks | {name: f"c{number % COLOURS} p{number % PATTERNS}" for number, name in enumerate(rest)}

    def look(self, activity: str | None) -> str:
        return self._looks.get(activity or "", "other")

    @cached_property
    def entities(self) -> dict[str, Sensor]:
        return {each.name: each for each in self.service.archive.sensors()} if self.service.archive else {}

    def sensor_title(self, name: str) -> str:
        if name in self.entities and self.entities[name].title:
            return self.entities[name].title
        domain, _, rest = name.partition(".")
        return rest.replace("_", " ").capitalize() if rest.isidentifier() and domain.isidentifier() else name
