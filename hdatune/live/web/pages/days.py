"""A week of days as strips, with the latest on top."""

from datetime import date, timedelta
from typing import Any

from hdatune.live.web.strips import names_in, strip_of
from hdatune.live.web.visit import Visit

WEEK = timedelta(7)


def week_of(visit: Visit) -> tuple[list[date], dict[str, date | None]]:
    """Return the days up to the one that is asked for, latest first, and the last days of the weeks on either side."""
    last = max(min(visit.day("until"), visit.today), visit.first_day)
    days = [day for back in range(WEEK.days) if (day := last - timedelta(back)) >= visit.first_day]
    earlier = last - WEEK if last - WEEK >= visit.first_day else None
    return days, {"earlier": earlier, "later": min(last + WEEK, visit.today) if last < visit.today else None}


def show(visit: Visit) -> dict[str, Any]:
    days, turns = week_of(visit)
    strips = [strip_of(visit, day) for day in days]
    return {"strips": strips, "legend": names_in(visit, strips), **turns}
