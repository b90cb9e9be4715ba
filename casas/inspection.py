"""A home at a glance, and what looks wrong in it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from casas.cleaning.meanings import Meaning
from casas.cleaning.timezones import DAY_SECONDS, instants, local_days
from casas.home import Home

GAP_SECONDS = DAY_SECONDS
STUCK_SECONDS = DAY_SECONDS
SILENT_DAYS = 3
UNAVAILABLE_SHARE = 0.1
CHATTER_EVENTS, CHATTER_SECONDS = 600, 600
# A silence or a long activation is odd only beside the sensor's own habit.
TIMES_THE_USUAL = 3
LONG_SPAN_SECONDS = 7 * DAY_SECONDS


@dataclass(frozen=True)
class Gap:
    """A day or more without any event."""

    start: pd.Timestamp
    end: pd.Timestamp


@dataclass(frozen=True)
class SensorSummary:
    """``events_per_day`` leaves out the gaps. ``active_share`` is of the same time, and None for a numeric sensor."""

    sensor: str
    kind: str
    room: str
    numeric: bool
    events: int
    events_per_day: float
    active_share: float | None
    last_event: pd.Timestamp
    meaning: Meaning | None = None


@dataclass(frozen=True)
class ActivitySummary:
    """``hours`` counts a moment once, however many spans of the activity cover it."""

    activity: str
    spans: int
    hours: float
    median_minutes: float


@dataclass(frozen=True)
class Finding:
    """``problem`` is stuck, silent, chattering, unavailable, constant, overlap, long_span or no_events."""

    problem: str
    subject: str
    message: str


@dataclass(frozen=True)
class Inspection:
    """What `inspect_home` returns.

    Attributes
    ----------
    start, end : pandas.Timestamp
        The times at which the log opens, and of its last event.
    timezone : str or None
        The home's time zone.
    events : int
        The number of events.
    gaps : list of Gap
        The stretches of a day or more without any event.
    sensors : list of SensorSummary
        How much each sensor reported.
    activities : list of ActivitySummary
        How often and how long each activity took place, the one with most hours first.
    labelled_days : list of str
        The days that have labels, written as 2011-06-15.
    findings : list of Finding
        What looks wrong, each with the kind of ``problem``, its ``subject`` and a ``message``.
    faults : list of str
        What was repaired or skipped while reading.
    """

    start: pd.Timestamp
    end: pd.Timestamp
    timezone: str | None
    events: int
    gaps: list[Gap]
    sensors: list[SensorSummary]
    activities: list[ActivitySummary]
    labelled_days: list[str]
    findings: list[Finding]
    faults: list[str]


def inspect_home(home: Home) -> Inspection:
    """Summarise a home, and find what looks wrong in it, such as a sensor that is stuck or has fallen silent.

    Parameters
    ----------
    home : Home
        The home, from `read_home`.

    Returns
    -------
    Inspection
        The period and its gaps, a summary of each sensor and each activity, and the findings. It is a dataclass, so
        `dataclasses.asdict` turns it into a dictionary.
    """
    events = home.reports()
    times = events["timestamp"]
    pauses = np.diff(_seconds(times))
    is_gap = pauses >= GAP_SECONDS
    # This clock stands still in a gap: when nothing is recorded, no one sensor is to blame.
    events = events.assign(recorded=np.append(0, np.cumsum(np.where(is_gap, 0, pauses))))
    total = float(events["recorded"].iloc[-1])
    events["day"] = local_days(times).view(np.int64)
    ordinary_days = _ordinary_days(events, home.sensors)
    sensors, findings = [], []
    for name, own in events.groupby("sensor", observed=True):
        room, kind, numeric = home.sensors.loc[name, ["room", "kind", "numeric"]]
        lasting = np.diff(own["recorded"], append=total)
        meaning, count = (home.meanings or {}).get(name), int(own["is_event"].sum())
        lasts = not meaning or meaning.rule != "press"
        active = None if numeric else float(lasting[own["level"] == 1].sum() * lasts / (total or 1))
        rate, last = count / max(total / DAY_SECONDS, 1), own["timestamp"].iloc[-1]
        sensors.append(SensorSummary(name, kind, room, bool(numeric), count, rate, active, last, meaning))
        problems = dict(_odd_behaviour(own, lasting, numeric, total))
        if not problems.keys() & {"stuck", "unavailable"} and (silence := _silence(own, ordinary_days)):
            problems["silent"] = silence
        findings += [Finding(problem, name, message) for problem, message in problems.items()]
    return Inspection(
        start=times.iloc[0],
        end=home.events["timestamp"].iloc[-1],
        timezone=home.timezone,
        events=len(home.events),
        gaps=[Gap(times.iloc[row], times.iloc[row + 1]) for row in np.flatnonzero(is_gap)],
        sensors=sensors,
        activities=sorted(_activities(home.spans), key=lambda summary: -summary.hours),
        labelled_days=[str(day) for day in home.labelled_days],
        findings=[*findings, *_span_findings(home.spans, times)],
        faults=home.faults,
    )


def _seconds(times: pd.Series) -> np.ndarray:
    return instants(times).astype(np.int64) / 1e6


def _odd_behaviour(own: pd.DataFrame, lasting: np.ndarray, numeric: bool, total: float) -> Iterator[tuple[str, str]]:
    recorded, level, times = own["recorded"].to_numpy(), own["level"].to_numpy(), own["timestamp"]
    if total and (share := lasting[np.isnan(level)].sum() / total) >= UNAVAILABLE_SHARE:
        yield "unavailable", f"was unavailable for {share:.0%} of the time"
    known = level[~np.isnan(level)]
    if numeric and len(known) > 10 and known.min() == known.max():
        yield "constant", f"always reads {known[0]:g}"
    if not numeric:
        changes = np.flatnonzero(np.diff(level, prepend=np.nan) != 0)
        active = np.where(level[changes] == 1, np.diff(recorded[changes], append=total), 0)
        # Some sensors, such as buttons, never report that they are at rest.
        if (level == 0).any() and (odd := _odd_one(active, STUCK_SECONDS)) is not None:
            yield "stuck", f"stayed active for {_days(active[odd])} from {_minute(times.iloc[changes[odd]])}"
        burst = recorded.searchsorted(recorded + CHATTER_SECONDS) - np.arange(len(own))
        if burst.max() >= CHATTER_EVENTS:
            start = _minute(times.iloc[burst.argmax()])
            yield "chattering", f"sent {burst.max():,} events in the {CHATTER_SECONDS // 60} minutes from {start}"


def _ordinary_days(events: pd.DataFrame, sensors: pd.DataFrame) -> np.ndarray:
    """The days on which at least half as many switches fire as on a median day. On others nobody may be at home."""
    switches = events[events["sensor"].isin(sensors.index[~sensors["numeric"]])]
    firing = (events if switches.empty else switches).groupby("day")["sensor"].nunique()
    return firing.index[firing >= firing.median() / 2].to_numpy()


def _silence(own: pd.DataFrame, ordinary_days: np.ndarray) -> str | None:
    """Describe a run of ordinary days that a sensor missed, if it has a habit and this breaks it."""
    days = own["day"].to_numpy()
    heard = np.flatnonzero(np.isin(ordinary_days, days))
    missed = np.diff(heard, prepend=-1, append=len(ordinary_days)) - 1
    if len(heard) < SILENT_DAYS or (odd := _odd_one(missed, SILENT_DAYS)) is None:
        return None
    row, times = days.searchsorted(ordinary_days[heard[odd - 1] + 1 if odd else 0]), own["timestamp"]
    if row == 0:
        return f"was silent until {_minute(times.iloc[0])}"
    if row == len(own):
        return f"has been silent since {_minute(times.iloc[-1])}"
    return f"was silent from {_minute(times.iloc[row - 1])} to {_minute(times.iloc[row])}"


def _odd_one(durations: np.ndarray, least: float) -> int | None:
    """Find the longest duration, if it is long both in itself and beside the next longest."""
    second, longest = np.sort(np.append(0, durations))[-2:]
    return int(durations.argmax()) if longest >= max(least, TIMES_THE_USUAL * second) else None


def _activities(spans: pd.DataFrame) -> Iterator[ActivitySummary]:
    for name, own in spans.groupby("activity"):
        starts, ends = _seconds(own["start"]), _seconds(own["end"])
        covered = (ends - np.maximum(starts, _latest_end_before(ends))).clip(min=0).sum()
        yield ActivitySummary(name, len(own), float(covered / 3600), float(np.median(ends - starts) / 60))


def _latest_end_before(ends: np.ndarray) -> np.ndarray:
    return np.maximum.accumulate(np.append(-np.inf, ends))[:-1]


def _span_findings(spans: pd.DataFrame, times: pd.Series) -> Iterator[Finding]:
    starts, ends = _seconds(spans["start"]), _seconds(spans["end"])
    if len(inside := np.flatnonzero(starts < _latest_end_before(ends))):
        row = inside[0]
        inner, outer = spans["activity"].iloc[row], spans["activity"].iloc[ends[:row].argmax()]
        example = f"first {inner} during {outer} at {_minute(spans['start'].iloc[row])}"
        yield Finding("overlap", "", f"spans that start before another has ended: {len(inside):,}, {example}")
    for row in np.flatnonzero(ends - starts >= LONG_SPAN_SECONDS):
        message = f"lasts {_days(ends[row] - starts[row])} from {_minute(spans['start'].iloc[row])}"
        yield Finding("long_span", spans["activity"].iloc[row], message)
    first, last = _seconds(times.iloc[[0, -1]])
    if len(outside := np.flatnonzero((ends < first - 3600) | (starts > last + 3600))):
        example = f"first at {_minute(spans['start'].iloc[outside[0]])}"
        yield Finding("no_events", "", f"spans outside the period of the events: {len(outside):,}, {example}")


def _days(seconds: float) -> str:
    return f"{seconds / DAY_SECONDS:.1f} days"


def _minute(time: pd.Timestamp) -> str:
    return f"{time:%Y-%m-%d %H:%M}"
