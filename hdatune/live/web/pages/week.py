"""A week in numbers, and what was unusual in it."""

from collections import Counter
from datetime import date
from typing import Any

from hdatune.days.wording import cover_in_words, night_in_words
from hdatune.live.web.pages.days import week_of
from hdatune.live.web.visit import Visit


def show(visit: Visit) -> dict[str, Any]:
    dates, turns = week_of(visit)
    told = visit.household.summary(dates[0])
    days = [
        day | {"date": own, "night": night_in_words(day), "cover": cover_in_words(day)}
        for day in told["days"][::-1]
        if (own := date.fromisoformat(day["day"])) in dates
    ]
    whole, minutes = [day for day in days if day["whole"]], Counter[str]()
    first_names = {new: old for old, new in visit.household.activities.renamed().items()}
    for each in (each for day in whole for each in day["activities"]):
        minutes[first_names.get(each["activity"], each["activity"])] += each["minutes"]

    def mean(measure: str, among: str) -> float | None:
        values = [day[measure] for day in days if day[among] and day[measure] is not None]
        return sum(values) / len(values) if values else None

    means = {measure: mean(measure, "whole") for measure in ("meals", "toilet_visits", "away_hours")}
    return {
        "dates": dates,
        "days": days,
        "means": means | {"sleep_hours": mean("sleep_hours", "whole_night")},
        "minutes": [(name, total / len(whole)) for name, total in minutes.most_common()],
        "notes": told["notes"][:-1],
        **turns,
    }
