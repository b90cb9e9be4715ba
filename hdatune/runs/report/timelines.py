"""A home's days in order, each as strips of activities with its summary."""

from collections import Counter
from datetime import date, timedelta
from typing import Any, NamedTuple

from casas import OTHER_ACTIVITY
from hdatune.days.summary import summarise_days
from hdatune.days.topics import AWAY, SLEEP
from hdatune.days.wording import activity_rows, cover_in_words, night_in_words
from hdatune.runs.days import stored_timeline, topics_in
from hdatune.tasks.homes.silences import NO_EVIDENCE

# looks.css has so many of each. The numbers share no factor, so 72 activities differ in at least one of them.
COLOURS, PATTERNS = 9, 8
LOOKS = {OTHER_ACTIVITY: "other", NO_EVIDENCE: "silent"}
HEADINGS = {"sleep_hours": "Sleep", "bedtime": "To bed", "rising": "Up", "interruptions": "Breaks in sleep"}
HEADINGS |= {"night_toilet_visits": "Toilet at night", "toilet_visits": "Toilet in all"}
HEADINGS |= {"meals": "Meals", "away_hours": "Away"}


class Span(NamedTuple):
    """``start`` is a minute of the clock, and ``look`` has the classes of looks.css."""

    start: int
    length: int
    name: str
    look: str


class Day(NamedTuple):
    """``numbers`` is its part of `DailySummary.to_dict`, and ``sentences`` put some of that in words."""

    date: str
    follows_gap: bool
    is_next: bool
    strips: dict[str, list[Span]]
    numbers: dict[str, Any]
    sentences: list[str]
    activities: list[list[str]]


class Question(NamedTuple):
    day: str
    times: str
    guess: str


class Calendar(NamedTuple):
    looks: dict[str, str]
    days: list[Day]
    headings: dict[str, str]
    notes: list[str]
    questions: list[Question]


def calendar(result: dict[str, Any], days: list[dict[str, Any]], questions: list[dict[str, str]]) -> Calendar | None:
    if not days:
        return None
    timeline = stored_timeline(days)
    topics = topics_in(result, timeline)
    summary, looks = summarise_days(timeline, topics).to_dict(), _looks(days, topics)
    numbers, wanted = {each["day"]: each for each in summary["days"]}, [each["day"] for each in result["label_next"]]

    def draw(day: dict[str, Any]) -> Day:
        own, before = numbers[day["day"]], str(date.fromisoformat(day["day"]) - timedelta(days=1))
        is_whole = _minutes(day["labelled"]).total() >= _minutes(day["predicted"]).total()
        kinds = {"labelled" if is_whole else "answered": day["labelled"], "predicted": day["predicted"]}
        strips = {kind: _spans(strip, looks) for kind, strip in kinds.items() if strip}
        sentences = [*filter(None, [cover_in_words(own), night_in_words(own)])]
        follows_gap = before not in numbers and day is not days[0]
        return Day(day["day"], follows_gap, day["day"] in wanted, strips, own, sentences, activity_rows(own))

    asked = [
        Question(each["start"][:10], f"{each['start'][11:16]}–{each['end'][11:16]}", each["guess"])
        for each in questions
    ]
    headings = {key: text for key, text in HEADINGS.items() if any(day[key] is not None for day in summary["days"])}
    return Calendar(looks, [*map(draw, days)], headings, summary["notes"], sorted(asked))


def _spans(strip: dict[str, list[list[int]]], looks: dict[str, str]) -> list[Span]:
    return sorted(Span(start, length, name, looks[name]) for name, own in strip.items() for start, length in own)


def _minutes(strip: dict[str, list[list[int]]]) -> Counter[str]:
    return Counter({name: sum(length for _, length in spans) for name, spans in strip.items()})


def _looks(days: list[dict[str, Any]], topics: dict[str, str]) -> dict[str, str]:
    """Sleep and absence fill most of a day, so they get the calmest looks."""
    minutes = sum((_minutes(day[strip]) for day in days for strip in ("labelled", "predicted")), Counter[str]())
    names = [name for name, _ in minutes.most_common()]
    looks = {name: look for name, look in LOOKS.items() if name in minutes}
    looks |= {name: topic for topic in (SLEEP, AWAY) for name in [n for n in names if topics.get(n) == topic][:1]}
    rest = [name for name in names if name not in looks]
    looks |= {name: f"c{number % COLOURS} p{number % PATTERNS}" for number, name in enumerate(rest)}
    return dict(sorted(looks.items(), key=lambda each: (each[0] in LOOKS, each[0])))
