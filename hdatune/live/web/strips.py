"""A day as a strip of activities along the hours of the clock."""

from datetime import date
from typing import NamedTuple

from hdatune.live.household.days import Span
from hdatune.live.web.visit import Visit


class Strip(NamedTuple):
    """Places are in percent of the day, which may have 23 or 25 hours. ``hours`` has the place of every third."""

    day: date
    start: int
    end: int
    spans: list[Span]
    hours: dict[int, float]

    def place(self, span: Span) -> str:
        start, end = (
            100 * (min(max(each, self.start), self.end) - self.start) / (self.end - self.start)
            for each in (span.start, span.end)
        )
        return f"left:{start:.2f}%;width:{end - start:.2f}%"


def strip_of(visit: Visit, day: date) -> Strip:
    start, end = visit.bounds(day)
    marks = {visit.clock.time(each).hour: 100 * (each - start) / (end - start) for each in range(start, end, 3600)}
    hours = {hour: round(place, 2) for hour, place in marks.items() if hour % 3 == 0} | {24: 100.0}
    return Strip(day, start, end, visit.household.days.between(start, end), hours)


def names_in(visit: Visit, strips: list[Strip]) -> list[str]:
    """Those for a legend."""
    names = {span.activity for strip in strips for span in strip.spans}
    return sorted(names, key=lambda name: (visit.look(name) in ("other", "silent"), visit.label(name).casefold()))
