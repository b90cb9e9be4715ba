"""The days of a run's home, from what its files hold."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from casas import OTHER_ACTIVITY
from hdatune.days.summary import DailySummary, summarise_days
from hdatune.days.topics import topics_of
from hdatune.tasks.homes.silences import NO_EVIDENCE


def topics_in(result: dict[str, Any], timeline: pd.DataFrame) -> dict[str, str]:
    """An activity that the model knows counts even if the timeline never shows it."""
    return topics_of(concepts_in(result, {*timeline["activity"], *(each["label"] for each in result["per_class"])}))


def concepts_in(result: dict[str, Any], names: Iterable[str]) -> dict[str, dict[str, float]]:
    """Return what the run's activities speak of, and those ``names`` too."""
    concepts = {each["activity"]: each["concepts"] for each in result.get("ties") or []}
    if untied := sorted({*names} - {*concepts, OTHER_ACTIVITY, NO_EVIDENCE}):
        from hdatune.config import SearchOptions
        from hdatune.tasks.homes.roles import activity_concepts  # late, as it reads the lists of words

        concepts |= activity_concepts(untied, SearchOptions(target=result["task"]))
    return concepts


def stored_timeline(days: list[dict[str, Any]]) -> pd.DataFrame:
    """Join the ``days`` of details.json. Those of the first release have only strips, on the local clock."""
    if "timeline" in days[0]:
        spans = pd.DataFrame([span for day in days for span in day["timeline"]], columns=["start", "end", "activity"])
        zone = days[0]["zone"]
        times = {
            end: pd.to_datetime(spans[end], format="ISO8601", utc=True).dt.tz_convert(zone) for end in ("start", "end")
        }
        return spans.assign(**times)
    rows = [
        (*(pd.Timestamp(day["day"]) + pd.to_timedelta([start, start + length], "min")), name)
        for day in days
        for name, own in (day["labelled"] or day["predicted"]).items()
        for start, length in own
    ]
    return pd.DataFrame(sorted(rows), columns=["start", "end", "activity"])


def summary_of(result: dict[str, Any], days: list[dict[str, Any]]) -> DailySummary:
    timeline = stored_timeline(days)
    return summarise_days(timeline, topics_in(result, timeline))
