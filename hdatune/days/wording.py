"""Times and days in plain words."""

from collections.abc import Mapping
from datetime import date
from typing import Any

DISCLAIMER = (
    "This is an estimate from sensors. It is no medical or emergency device: never rely on it for anyone's safety."
)


def duration(minutes: float) -> str:
    hours, rest = divmod(round(minutes), 60)
    return f"{hours} h {rest:02} min" if hours and rest else f"{hours} h" if hours else f"{rest} min"


def clock(minutes: float) -> str:
    return f"{round(minutes) // 60 % 24:02}:{round(minutes) % 60:02}"


def day_name(day: str, year: bool = True) -> str:
    known = date.fromisoformat(day)
    return f"{known:%a} {known.day} {known:%b}" + f" {known.year}" * year


def counted(count: float, noun: str) -> str:
    return f"{count:g} {noun}{'s' * (count != 1)}" if count else f"no {noun}"


def night_in_words(day: Mapping[str, Any]) -> str:
    """``day`` is one of those of `DailySummary.to_dict`."""
    if day["bedtime"] is None:
        return "No sleep was seen in the night." if day["sleep_hours"] == 0 else ""
    slept = f"Slept {duration(60 * day['sleep_hours'])}, from {day['bedtime'][11:16]} to {day['rising'][11:16]}"
    visits = day["night_toilet_visits"]
    breaks = counted(day["interruptions"], "interruption") + (
        f" and {counted(visits, 'toilet visit')}" if visits else ""
    )
    return f"{slept}, with {breaks}." + " Only part of that night is known." * (not day["whole_night"])


def cover_in_words(day: Mapping[str, Any]) -> str:
    if day["no_evidence_hours"]:
        return f"No evidence for {duration(60 * day['no_evidence_hours'])}."
    return "" if day["whole"] else f"The log has only {duration(60 * day['known_hours'])} of this day."


def activity_rows(day: Mapping[str, Any]) -> list[list[str]]:
    """Give each activity's name, time, count, and first and last start, in the order of the day."""
    return [
        [each["activity"], duration(each["minutes"]), str(each["count"])]
        + [(each[key] or "")[11:16] for key in ("first", "last")]
        for each in sorted(day["activities"], key=lambda each: each["first"] or "")
    ]
