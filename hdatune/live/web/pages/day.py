"""One day: its spans, each of which leads to its correction, and the answers that can be undone."""

from datetime import timedelta
from typing import Any

from hdatune.live.web.strips import strip_of
from hdatune.live.web.visit import Visit


def show(visit: Visit) -> dict[str, Any]:
    strip = strip_of(visit, day := visit.day("date"))
    return {
        "strip": strip,
        "answers": visit.household.answers.within(strip.start, strip.end)[::-1],
        "earlier": day - timedelta(1) if day > visit.first_day else None,
        "later": day + timedelta(1) if day < visit.today else None,
    }
