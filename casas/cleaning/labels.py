"""Labels written on events, bare or with begin and end markers, as spans."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from casas.cleaning.spans import (
    Annotation,
    activity_names,
    days_touched,
    make_spans,
    on_labelled_days,
    shortest_span_codes,
)
from casas.cleaning.timezones import instants, local_days, wall_clock
from casas.errors import Faults
from casas.fileio.names import note_lookalikes

BARE, BEGIN, END = range(3)
WITH_EQUALS = re.compile(r'(?P<label>.+?)\s*=\s*(?P<marker>".*|begin|end|)', re.IGNORECASE)
WITH_SPACE = re.compile(r'(?P<label>.+?)(?P<marker>(?:\s+"*beg[a-z]{1,3}"*)+|(?:\s+"*end"*)+)', re.IGNORECASE)
SECOND = np.timedelta64(1, "s")
LONGEST_PAUSE = np.timedelta64(5, "m")
LONGEST_SILENCE = np.timedelta64(1, "D")


class Label(NamedTuple):
    name: str
    marker: int = BARE
    is_garbled: bool = False


def annotate_from_labels(events: pd.DataFrame, faults: Faults) -> Annotation:
    """An event takes its own label if it has one, and otherwise that of the shortest marked span round it."""
    which, lines = events["label"].cat.codes.to_numpy(), events["line"].to_numpy()
    labels = _parse_labels(events["label"].cat.categories.tolist())
    names = activity_names([label.name for label in labels])
    own = pd.Index(names).get_indexer([label.name for label in labels]).astype(np.int32)[which]
    markers = np.array([label.marker for label in labels], dtype=np.int8)[which]
    note_lookalikes(pd.Series(pd.Categorical.from_codes(own, names), events.index), events["line"], faults)
    garbled = np.array([label.is_garbled for label in labels])[which]
    faults.add("garbled markers, repaired", lines[garbled & (markers != BARE)])
    faults.add("garbled markers, read as bare labels", lines[garbled & (markers == BARE)])

    timestamps = events["timestamp"]
    times = instants(timestamps)
    begins, ends = _pair_markers(own, markers, lines, faults)
    long = times[ends] - times[begins] > LONGEST_SILENCE
    faults.add("spans of over a day, kept, though an end and a begin may be lost", lines[begins[long]])
    loose = own.copy()
    for begin, end in zip(begins, ends, strict=True):
        inside = loose[begin : end + 1]
        inside[inside == own[begin]] = -1
    run_firsts, run_lasts = _runs(loose, times)
    firsts, lasts = np.append(begins, run_firsts), np.append(ends, run_lasts)

    # A span of which every event is at the next one's time is empty, but its day is labelled all the same.
    spans = make_spans(timestamps.iloc[firsts], timestamps.iloc[lasts], np.array(names, dtype=object)[own[firsts]])
    closed = markers[lasts] == END
    clock = wall_clock(spans["end"])
    ends_at_midnight = closed & (clock == clock.astype("datetime64[D]"))
    days = days_touched(spans.assign(end=spans["end"] + np.where(ends_at_midnight, 0, 1).astype("timedelta64[us]")))
    spans["end"] += np.where(ends_at_midnight, 0 * SECOND, _holds(events, lasts, closed, days))

    codes = shortest_span_codes(spans.iloc[: len(begins)], begins, ends + 1, names, len(events))
    activity = on_labelled_days(np.where(own >= 0, own, codes), names, timestamps, days)
    return Annotation(spans[spans["start"] < spans["end"]], activity, days)


def _parse_labels(texts: list[str]) -> list[Label]:
    """In a log without a single begin, "Week end" is a name."""
    labels = [_parse_label(text) for text in texts]
    if any(label.marker == BEGIN and not label.is_garbled for label in labels):
        return labels
    is_marked = any(re.search(r"\sbegin\b", text) for text in texts)
    return [label if is_marked or "=" in text else Label(text) for text, label in zip(texts, labels, strict=True)]


def _parse_label(text: str) -> Label:
    if not (found := WITH_EQUALS.fullmatch(text) or WITH_SPACE.fullmatch(text)):
        return Label(text)
    word = found["marker"].replace('"', "").strip().lower()
    marker = BEGIN if word.startswith("be") else END if word.startswith("en") else BARE
    return Label(found["label"], marker, word not in ("begin", "end"))


def _pair_markers(own: np.ndarray, markers: np.ndarray, lines: np.ndarray, faults: Faults) -> tuple[np.ndarray, ...]:
    """Return the rows of each begin and of the next end of the same label."""
    pairs, lone_begins, lone_ends = [], [], []
    begun: dict[int, int] = {}
    for row in np.flatnonzero(markers).tolist():
        if markers[row] == BEGIN:
            if own[row] in begun:
                lone_begins.append(begun[own[row]])
            begun[own[row]] = row
        elif own[row] in begun:
            pairs.append((begun.pop(own[row]), row))
        else:
            lone_ends.append(row)
    faults.add("begins without an end, which label their own event alone", lines[[*lone_begins, *begun.values()]])
    faults.add("ends without a begin, which label their own event alone", lines[lone_ends])
    return tuple(np.array(pairs, dtype=np.int64).reshape(-1, 2).T)


def _runs(codes: np.ndarray, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the first and last row of each run of one label that no long silence breaks."""
    breaks = np.flatnonzero((np.diff(codes) != 0) | (np.diff(times) > LONGEST_SILENCE))
    firsts, lasts = np.append(0, breaks + 1), np.append(breaks, len(codes) - 1)
    return firsts[codes[firsts] >= 0], lasts[codes[firsts] >= 0]


def _holds(events: pd.DataFrame, lasts: np.ndarray, closed: np.ndarray, days: np.ndarray) -> np.ndarray:
    """How long each span outlasts its last event.

    It holds until the next event if that comes soon, or if its last event left a sensor active, as someone in bed
    does. After a door has closed, hours of silence belong to nobody.
    """
    last, following = (events["timestamp"].iloc[rows] for rows in (lasts, np.minimum(lasts + 1, len(events) - 1)))
    pause = instants(following) - instants(last)
    stays_active = (events["level"].to_numpy()[lasts] == 1) & ~closed
    reaches = (lasts + 1 < len(events)) & (pause <= np.where(stays_active, LONGEST_SILENCE, LONGEST_PAUSE))
    hold = np.where(reaches, pause, SECOND)
    tomorrow = local_days(last) + 1
    overrun = wall_clock(last + hold) - tomorrow
    return np.where(np.isin(tomorrow, days), hold, hold - np.maximum(overrun, 0 * SECOND))
