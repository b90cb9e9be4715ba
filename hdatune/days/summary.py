"""Each day of a timeline in numbers, and what was unusual. It needs nothing but the timeline."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from casas import OTHER_ACTIVITY
from casas.cleaning import local_days
from hdatune.days.nights import nights
from hdatune.days.spans import HOUR, MINUTE, by_day, clock_minutes, episodes, joined, midnights, pauses
from hdatune.days.topics import AWAY, MEAL, SLEEP, TOILET
from hdatune.days.unusual import FEWEST_DAYS, outliers
from hdatune.days.wording import DISCLAIMER, clock, duration
from hdatune.tasks.homes.silences import NO_EVIDENCE

# Cooking and eating with less than this between them are one meal.
MEAL_PAUSE = 45 * MINUTE
COUNTS = ["interruptions", "night_toilet_visits", "toilet_visits", "meals"]
ACTIVITY_MARGIN = 60
# For each measure, the least difference that is worth a mark, and the words for it and for its value.
MEASURES: dict[str, tuple[float, str, Callable[[float], str]]] = {
    "sleep_hours": (1.5, "The night's sleep", lambda hours: duration(60 * hours)),
    "bedtime": (90, "Bedtime", clock),
    "rising": (90, "Rising", clock),
    "interruptions": (3, "Interruptions of sleep", "{:g}".format),
    "night_toilet_visits": (2, "Toilet visits at night", "{:g}".format),
    "toilet_visits": (4, "Toilet visits", "{:g}".format),
    "meals": (2, "Meals", "{:g}".format),
}


@dataclass(frozen=True)
class DailySummary:
    """A timeline's days. A day is named by its date on the home's clock, such as ``"2025-03-31"``.

    Attributes
    ----------
    days : DataFrame
        A row for each ``day``: its ``known_hours``, its ``no_evidence_hours`` and whether it is ``whole``; the
        ``bedtime``, ``rising``, ``sleep_hours``, ``interruptions`` and ``night_toilet_visits`` of the night that ends
        on it, and whether that is a ``whole_night``; and its ``toilet_visits``, ``meals`` and ``away_hours``.
    activities : DataFrame
        A row for each ``day`` and ``activity``: its ``minutes``, the ``count`` of episodes that began on that day, and
        when the ``first`` and the ``last`` of those began.
    unusual : DataFrame
        A row for each mark: its ``day``, ``measure``, ``activity`` if any, ``value``, ``usual`` value and ``text``.
    notes : list of str
        What the summary cannot tell.
    """

    days: pd.DataFrame
    activities: pd.DataFrame
    unusual: pd.DataFrame
    notes: list[str]

    def table(self) -> pd.DataFrame:
        """Join the three frames.

        Returns
        -------
        DataFrame
            A row for each day, with what was unusual as text, and four columns for each activity.
        """
        table = self.days.set_index("day")
        columns = {"unusual": self.unusual.groupby("day")["text"].agg(" ".join).reindex(table.index, fill_value="")}
        for name, own in self.activities.set_index("day").groupby("activity"):
            columns |= {
                f"{name}: {each}": own[each].reindex(table.index, fill_value=0) for each in ("minutes", "count")
            }
            columns |= {f"{name}: {each}": own[each] for each in ("first", "last")}
        return pd.concat([table, pd.DataFrame(columns, table.index)], axis=1).reset_index()

    def to_dict(self) -> dict[str, Any]:
        """Give the summary as JSON holds it, with times in ISO 8601.

        Returns
        -------
        dict
            ``days``, each of which has its own ``activities`` and ``unusual``, and ``notes``.
        """
        days: dict[str, Any] = {each["day"]: each | {"activities": [], "unusual": []} for each in _records(self.days)}
        for key, frame in (("activities", self.activities), ("unusual", self.unusual)):
            for each in _records(frame):
                days[each.pop("day")][key].append(each)
        return {"days": list(days.values()), "notes": self.notes}


def _records(frame: pd.DataFrame) -> list[dict[str, Any]]:
    def plain(value: Any) -> Any:
        return None if pd.isna(value) else value.isoformat() if isinstance(value, pd.Timestamp) else value

    return [{key: plain(value) for key, value in row.items()} for row in frame.to_dict("records")]


def summarise_days(timeline: pd.DataFrame, topics: Mapping[str, str]) -> DailySummary:
    """``timeline`` has ``start``, ``end`` and ``activity``, in order. ``topics`` are those of `topics_of`."""
    spans = episodes(timeline)
    parts = by_day(spans)
    begun = parts.assign(began=parts["start"].where(parts["begins"])).groupby(["day", "activity"])
    activities = begun.agg(
        minutes=("minutes", "sum"), count=("begins", "sum"), first=("began", "min"), last=("began", "max")
    )
    activities = activities.round({"minutes": 0}).astype({"minutes": int}).reset_index()
    days = _days(spans, activities, topics)
    activities = activities[activities["activity"] != NO_EVIDENCE].reset_index(drop=True)
    marks = pd.DataFrame(
        _marks(days, activities, topics), columns=["day", "measure", "activity", "value", "usual", "text"]
    )
    notes = [
        f"No activity's name is known to mean {words}, so that is not summed up."
        for topic, words in ((SLEEP, "sleep"), (TOILET, "the toilet"))
        if topic not in topics.values()
    ]
    if (whole := days["whole"].sum()) <= FEWEST_DAYS:
        notes.append(f"It takes {FEWEST_DAYS + 1} whole days to tell an unusual one, and this has {whole or 'none'}.")
    marks = marks.sort_values("day", kind="stable", ignore_index=True)
    return DailySummary(days.reset_index(), activities, marks, [*notes, DISCLAIMER])


def _days(spans: pd.DataFrame, activities: pd.DataFrame, topics: Mapping[str, str]) -> pd.DataFrame:
    index = pd.Index(activities["day"].unique(), name="day")
    dates, is_silent = np.asarray(index, dtype="datetime64[D]"), activities["activity"] == NO_EVIDENCE
    opens, closes = (midnights(each, spans["start"]) for each in (dates, dates + 1))

    def about(topic: str) -> pd.DataFrame:
        return spans[spans["activity"].map(topics) == topic]

    def hours(chosen: pd.Series) -> pd.Series:
        return (activities[chosen].groupby("day")["minutes"].sum() / 60).reindex(index, fill_value=0).round(2)

    def count(found: pd.DataFrame) -> pd.Series:
        return pd.Series(local_days(found["start"]).astype(str)).value_counts().reindex(index, fill_value=0)

    days = pd.DataFrame({"known_hours": hours(~is_silent), "no_evidence_hours": hours(is_silent)})
    # A log begins and ends with an event, which is seldom at midnight.
    days["whole"] = days["known_hours"] >= (closes - opens) / HOUR - 1
    visits, meals = (joined(about(TOILET), pauses(about(TOILET)) < MINUTE)), about(MEAL)
    days = days.join(nights(about(SLEEP), visits))
    # A night is whole if the hour before it and the minute after it are known, or without sleep, its usual hours.
    begin = (days["bedtime"] - HOUR).fillna(pd.Series(opens - 3 * HOUR, index))
    end = (days["rising"] + MINUTE).fillna(pd.Series(opens + 12 * HOUR, index))
    known = spans[spans["activity"] != NO_EVIDENCE]
    stretches = joined(known, pauses(known) < MINUTE)
    days["whole_night"] = stretches["start"].searchsorted(begin, side="right") > stretches["end"].searchsorted(end)
    days.loc[days["whole_night"] & days["bedtime"].isna(), "sleep_hours"] = 0.0
    days["toilet_visits"], days["meals"] = count(visits), count(joined(meals, pauses(meals) < MEAL_PAUSE))
    days["away_hours"] = hours(activities["activity"].map(topics) == AWAY)
    needs = {"sleep_hours": SLEEP, "night_toilet_visits": TOILET, "toilet_visits": TOILET, "meals": MEAL}
    unknown = [column for column, topic in (needs | {"away_hours": AWAY}).items() if topic not in topics.values()]
    return days.assign(**dict.fromkeys(unknown, np.nan)).astype(dict.fromkeys(COUNTS, "Int64"))


def _marks(days: pd.DataFrame, activities: pd.DataFrame, topics: Mapping[str, str]) -> Iterator[tuple[Any, ...]]:
    for measure, (margin, words, shown) in MEASURES.items():
        values = days[measure]
        if measure in ("bedtime", "rising"):
            values = pd.Series(clock_minutes(values, days.index), days.index)
        is_daily = measure in ("toilet_visits", "meals")
        for day, value, usual in outliers(values[days["whole" if is_daily else "whole_night"]], margin, is_daily):
            yield day, measure, None, value, usual, f"{words}: {shown(value)}, where {shown(usual)} is usual."
    for name, own in activities.set_index("day").groupby("activity"):
        # The measures above speak for these.
        if name == OTHER_ACTIVITY or topics.get(name) == SLEEP:
            continue
        minutes = own["minutes"].reindex(days.index[days["whole"]], fill_value=0)
        for day, value, usual in outliers(minutes, ACTIVITY_MARGIN, topics.get(name) != TOILET):
            found = duration(value) if value else "none"
            text = f"{name}: {found}, where {duration(usual) if usual else 'none'} is usual."
            yield day, "minutes", name, value, usual, text
