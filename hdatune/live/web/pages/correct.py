"""Saying what took place in a span, whose times may be changed."""

from typing import Any

from hdatune.errors import InputError
from hdatune.live.household.days import Span
from hdatune.live.web.strips import strip_of
from hdatune.live.web.visit import Visit, link


def show(visit: Visit) -> dict[str, Any]:
    start, end = visit.number("start"), visit.number("end")
    strip = strip_of(visit, visit.day_of(start))
    told = {span.activity for span in strip.spans if span.start < end and span.end > start}
    times = {
        side: visit.text(side) or f"{visit.clock.time(seconds):%Y-%m-%dT%H:%M}"
        for side, seconds in (("from", start), ("to", end))
    }
    return {"span": Span(start, end, told.pop() if len(told) == 1 else "", 0), "strip": strip, "times": times}


def chosen(visit: Visit) -> tuple[str, bool]:
    """Return the activity whose button was pressed, or else the name that was typed, and whether it may be new."""
    if "activity" in visit.fields:
        return visit.text("activity"), False
    if not visit.text("new").strip():
        raise InputError("Choose an activity, or type its name.")
    return visit.text("new"), True


def submit(visit: Visit) -> str:
    start, end = (visit.clock.read(visit.text(a), near=visit.number(b)) for a, b in (("from", "start"), ("to", "end")))
    answer = visit.service.answer(start, end, *chosen(visit))
    return link("day", date=visit.day_of(answer.start), saved=answer.id)
