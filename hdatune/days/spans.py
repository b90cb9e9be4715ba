"""Joining a timeline's spans, and cutting them at midnight."""

import numpy as np
import pandas as pd

from casas.cleaning import local_days

MINUTE, HOUR, DAY = (pd.Timedelta(1, unit) for unit in ("min", "h", "D"))


def joined(spans: pd.DataFrame, goes_on: pd.Series) -> pd.DataFrame:
    """Join each span that ``goes_on`` to the one before. ``minutes`` leaves out the pauses between the ``pieces``."""
    groups = spans.assign(minutes=(spans["end"] - spans["start"]) / MINUTE).groupby((~goes_on).cumsum())
    columns = {"start": "first", "end": "last", "activity": "first", "minutes": "sum"}
    return groups.agg(columns).assign(pieces=groups.size()).reset_index(drop=True)


def pauses(spans: pd.DataFrame) -> pd.Series:
    """Return the time from the end of the span before to the start of each."""
    return spans["start"] - spans["end"].shift()


def episodes(timeline: pd.DataFrame) -> pd.DataFrame:
    """An answer in the middle of an activity makes three spans of one episode."""
    return joined(timeline, (pauses(timeline) < MINUTE) & (timeline["activity"] == timeline["activity"].shift()))


def midnights(days: np.ndarray, like: pd.Series) -> pd.DatetimeIndex:
    """Return the moment at which each day begins, in the zone of the times ``like``."""
    starts = pd.DatetimeIndex(days.astype("datetime64[us]"))
    return starts.tz_localize(like.dt.tz, ambiguous=np.ones(len(days), dtype=bool), nonexistent="shift_forward")


def by_day(spans: pd.DataFrame) -> pd.DataFrame:
    """Cut spans at midnight. Each part has its ``day``, its ``minutes``, and whether it ``begins`` its span."""
    first, last = local_days(spans["start"]), local_days(spans["end"] - pd.Timedelta(1, "us"))
    parts = spans.reset_index(drop=True).loc[np.repeat(np.arange(len(spans)), (last - first).astype(int) + 1)]
    later = parts.groupby(level=0).cumcount().to_numpy()
    days, parts = first[parts.index] + later, parts.reset_index(drop=True)
    opens, closes = (pd.Series(midnights(each, spans["start"])) for each in (days, days + 1))
    start, end = parts["start"].clip(lower=opens), parts["end"].clip(upper=closes)
    return parts.assign(start=start, end=end, day=days.astype(str), minutes=(end - start) / MINUTE, begins=later == 0)


def clock_minutes(times: pd.Series, days: pd.Series | pd.Index) -> np.ndarray:
    """Return what the clock showed, in minutes from the midnight that begins each of the ``days``."""
    return (times.dt.tz_localize(None).to_numpy() - np.asarray(days, dtype="datetime64[D]")) / np.timedelta64(1, "m")
