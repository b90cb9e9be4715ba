"""A home's days, each as a strip of labelled activities above a strip of predicted ones."""

from collections import Counter
from typing import Any, NamedTuple

from casas import OTHER_ACTIVITY

# Tableau's 20 colours, the strong ones first, without its greys.
COLOURS = [
    *("#1f77b4", "#ff7f0e", "#2ca02c", "#d62728", "#9467bd", "#8c564b", "#e377c2", "#bcbd22", "#17becf"),
    *("#aec7e8", "#ffbb78", "#98df8a", "#ff9896", "#c5b0d5", "#c49c94", "#f7b6d2", "#dbdb8d", "#9edae5"),
]
OTHER_COLOUR, RARER_COLOUR, RARER = "#dde1e6", "#30343a", "any rarer activity"
STRIPS = ("labelled", "predicted")


class Band(NamedTuple):
    """``path`` runs along the minutes of one colour's activities."""

    name: str
    colour: str
    path: str


class Day(NamedTuple):
    date: str
    strips: dict[str, list[Band]]
    is_next: bool


class Calendar(NamedTuple):
    legend: list[tuple[str, str]]
    labelled: list[Day]
    unlabelled: list[Day]


def calendar(days: list[dict[str, Any]], label_next: list[dict[str, Any]]) -> Calendar | None:
    if not days:
        return None
    minutes: Counter[str] = Counter()
    for spans in (day[strip] for day in days for strip in STRIPS):
        minutes.update({name: sum(length for _, length in own) for name, own in spans.items()})
    commonest = [name for name, _ in minutes.most_common() if name != OTHER_ACTIVITY]
    colours = dict(sorted(zip(commonest, COLOURS, strict=False))) | {OTHER_ACTIVITY: OTHER_COLOUR}

    def bands(spans: dict[str, list[list[int]]]) -> list[Band]:
        paths: dict[tuple[str, str], str] = {}
        for name, own in spans.items():
            key = (name, colours[name]) if name in colours else (RARER, RARER_COLOUR)
            paths[key] = paths.get(key, "") + "".join(f"M{start:d} 0h{length:d}" for start, length in own)
        return [Band(*key, path) for key, path in paths.items()]

    wanted = [each["day"] for each in label_next]
    drawn = [
        Day(day["day"], {strip: bands(day[strip]) for strip in STRIPS if day[strip]}, day["day"] in wanted)
        for day in days
    ]
    legend = [*colours.items(), *[(RARER, RARER_COLOUR)] * (len(commonest) > len(COLOURS))]
    labelled = sorted((day for day in drawn if "labelled" in day.strips), key=lambda day: -len(day.strips))
    unlabelled = sorted((day for day in drawn[::-1] if "labelled" not in day.strips), key=lambda day: not day.is_next)
    return Calendar(legend, labelled, unlabelled)
