"""What a model tells of a home: its predictions where the sensors give evidence, and the user's answers above them."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

from hdatune.errors import InputError, excerpt
from hdatune.models.predictor import Model
from hdatune.tasks.homes.minutes import DAY_MINUTES, MINUTE, Minutes
from hdatune.tasks.homes.schema import HomeSchema
from hdatune.tasks.homes.silences import NO_EVIDENCE, Silences

# A slip in the year would otherwise give a timeline of centuries.
MOST_YEARS = 50


@dataclass(frozen=True)
class Told:
    """An activity for each of some ``rows`` of a home. ``silences`` and ``limit`` are those of `Silences`.

    ``probabilities``, if they were asked for, have a column for each activity. They are NaN where there is no evidence.
    """

    minutes: Minutes
    rows: np.ndarray
    names: np.ndarray
    confidence: np.ndarray
    is_given: np.ndarray
    silences: np.ndarray
    limit: float
    probabilities: pd.DataFrame | None = None

    @classmethod
    def by(
        cls,
        model: Model,
        schema: HomeSchema,
        minutes: Minutes,
        rows: np.ndarray | None = None,
        probabilities: bool = False,
    ) -> "Told":
        rows = np.arange(len(minutes)) if rows is None else rows
        members: Any = getattr(model, "members", [model])
        found = Silences(minutes, schema.sensors, causal=not any(each.feature_set.look_ahead for each in members))
        # A model of the first release has no limit of its own.
        limit = schema.silence_limit or found.usual_limit()
        silences, chances = found.without_evidence(limit), None
        is_silent = _within(silences, minutes.slices.numbers[rows])
        if probabilities:
            names, confidence, values = model.predict_with_probabilities(minutes, rows)
            values[is_silent] = np.nan
            chances = pd.DataFrame(values, columns=model.classes, copy=False)
        else:
            names, confidence = model.predict(minutes, rows)
        names, confidence = np.where(is_silent, NO_EVIDENCE, names), np.where(is_silent, 0, confidence)
        return cls(minutes, rows, names, confidence, np.zeros(len(rows), dtype=bool), silences, limit, chances)

    def corrected(self, given: np.ndarray) -> "Told":
        """``given`` has the user's activity for each row, or None."""
        is_given = pd.notna(given)
        names, confidence = np.where(is_given, given, self.names), np.where(is_given, 1, self.confidence)
        chances = self.probabilities
        if chances is not None:
            # An answer may name an activity that the model has yet to learn.
            chances = chances.reindex(columns=sorted({*chances.columns, *given[is_given]}), fill_value=0.0)
            chances.loc[self.names == NO_EVIDENCE] = np.nan
            chances.loc[is_given] = (given[is_given, None] == chances.columns.to_numpy()).astype(float)
        return replace(self, names=names, confidence=confidence, is_given=is_given, probabilities=chances)

    def before(self, end: pd.Timestamp) -> "Told":
        """The first row after a pause of the slices stays, since the timeline goes on through that pause."""
        starts = self.minutes.slices.starts[self.rows]
        count = starts.searchsorted(end)
        kept = slice(count + (0 < count < len(starts) and starts[count - 1] + MINUTE < end))
        parts = {name: getattr(self, name)[kept] for name in ("rows", "names", "confidence", "is_given")}
        return replace(self, **parts, probabilities=None if self.probabilities is None else self.probabilities[kept])

    def timeline(self) -> pd.DataFrame:
        """The slices stop after three days without an event, but the timeline goes on.

        The rest of an absence gets the activity that the model told for most of the day before.
        """
        spans = self.minutes.spans(self.rows, self.names, self.confidence, self.is_given)
        slices, fillers = self.minutes.slices, []
        for last in np.flatnonzero((np.diff(self.rows) == 1) & (np.diff(slices.numbers[self.rows]) > 1)):
            row, day = self.rows[last], _day_until(int(last))
            name, confidence = NO_EVIDENCE, 0.0
            if not _within(self.silences, slices.numbers[row + 1] - 1):
                name = pd.Series(self.names[day]).mode()[0]
                confidence = round(float(np.mean(self.confidence[day] * (self.names[day] == name))), 4)
            fillers.append((slices.starts[row] + MINUTE, slices.starts[row + 1], name, confidence))
        if not fillers:
            return spans
        spans = pd.concat([spans, pd.DataFrame(fillers, columns=spans.columns).astype(spans.dtypes)])
        spans = spans.sort_values("start", ignore_index=True)
        is_silent = spans["activity"] == NO_EVIDENCE
        goes_on = is_silent & is_silent.shift(fill_value=False) & (spans["start"] == spans["end"].shift())
        joined = spans.groupby((~goes_on).cumsum()).agg(dict.fromkeys(spans, "first") | {"end": "last"})
        return joined.reset_index(drop=True)

    def span_probabilities(self, timeline: pd.DataFrame) -> pd.DataFrame:
        """Return each span's mean probabilities over its minutes, so that its activity's is its confidence.

        The rest of an absence has no minutes. What its confidence leaves over is shared as in the day before.
        """
        assert self.probabilities is not None
        starts, values = self.minutes.slices.starts[self.rows], self.probabilities.to_numpy()
        firsts, stops = (starts.searchsorted(timeline[name]) for name in ("start", "end"))
        means = np.full((len(timeline), values.shape[1]), np.nan)
        spans = zip(firsts, stops, timeline["activity"], timeline["confidence"], strict=True)
        for mean, (first, stop, name, confidence) in zip(means, spans, strict=True):
            if first < stop:
                mean[:] = values[first:stop].mean(axis=0)
            elif name != NO_EVIDENCE:
                is_told = self.probabilities.columns == name
                others = (np.nanmean(values[_day_until(first - 1)], axis=0) + np.finfo(float).eps) * ~is_told
                mean[:] = confidence * is_told + (1 - confidence) * others / (others.sum() or 1)
        return pd.DataFrame(means, timeline.index, self.probabilities.columns)


def _day_until(last: int) -> slice:
    return slice(max(last - DAY_MINUTES, 0), last + 1)


def _within(periods: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    return periods.ravel().searchsorted(numbers, side="right") % 2 == 1


def silence_warning(timeline: pd.DataFrame, limit: float, most: int = 5) -> str | None:
    silent = timeline.loc[timeline["activity"] == NO_EVIDENCE, ["start", "end"]].to_numpy(dtype=object)
    if not len(silent):
        return None
    periods = ", ".join(f"from {start:%Y-%m-%d %H:%M} to {end:%Y-%m-%d %H:%M}" for start, end in silent[-most:])
    earlier = f", and {len(silent) - most} times before" * (len(silent) > most)
    return (
        f"No sensor gave a sign of anyone {periods}{earlier}. A silence of over {limit:.0f} hours is far longer than "
        f"is usual in this home, so the timeline says {NO_EVIDENCE} there. Check on the resident and on the sensors."
    )


def end_of(minutes: Minutes, until: str | datetime | None) -> pd.Timestamp:
    """Return the whole minute at which a timeline ends. ``until`` is on the home's clock unless it has an offset."""
    first, last = minutes.slices.starts[[0, -1]]
    if until is None:
        return last + MINUTE
    end = _read_time(until, first.tz)
    end -= pd.Timedelta(seconds=end.second, microseconds=end.microsecond).as_unit("us")
    if end <= first:
        raise InputError(f"--until {until} is not after the log's start, {first:%Y-%m-%d %H:%M}. Give a later time.")
    if end.year > last.year + MOST_YEARS:
        raise InputError(f"--until {until} is over {MOST_YEARS} years after the log's end. Check its year.")
    return end


def cut_off(timeline: pd.DataFrame, end: pd.Timestamp) -> pd.DataFrame:
    kept = timeline[timeline["start"] < end]
    return kept.assign(end=kept["end"].clip(upper=end))


def _read_time(written: str | datetime, zone: Any) -> pd.Timestamp:
    if isinstance(written, str) and written.strip().lower() == "now":
        return pd.Timestamp.now(zone)
    try:
        time = pd.Timestamp(datetime.fromisoformat(str(written).strip()))
    except ValueError:
        raise InputError(f"--until {excerpt(written)} is no time. Write it as 2025-03-31T18:00, or give now.") from None
    if time.tz is None:
        return time.tz_localize(zone, ambiguous=False, nonexistent="shift_forward")
    if zone is None:
        raise InputError(f"--until {written} has an offset, but the log's times have none. Leave the offset out.")
    return time.tz_convert(zone)
