"""Spans of activity: the days that they touch, and the events that they label."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from casas.cleaning.timezones import from_instants, instants, local_days
from casas.errors import Faults
from casas.fileio.names import note_lookalikes

OTHER_ACTIVITY = "Other_Activity"
"""The activity of every moment of a labelled day that no named activity covers.

On a day with no labels at all, the activity is missing instead, because nothing is known of it.
"""

# A night's sleep alone covers more of a day than this.
LEAST_COVERED, FEW_SPANS = 0.25, 4
# With less, the log says too little of a day to judge it.
FEWEST_MINUTES, FEWEST_BUSY = 720, 10
# Among many labelled days, so small a share of thin ones does little harm.
RARE_DAYS = 0.1


class Annotation(NamedTuple):
    """``spans`` still has those of ``Other_Activity``. ``activity`` has a label for each event, missing or not."""

    spans: pd.DataFrame
    activity: pd.Categorical
    days: np.ndarray


def annotate_from_bounds(events: pd.DataFrame, bounds: pd.DataFrame | None, faults: Faults) -> Annotation:
    """Label events from a list of activities, given as a row for each start and one for its end."""
    if bounds is None:
        bounds = events[["line", "timestamp"]].iloc[:0].assign(label="")
    bounds = drop_backward_intervals(bounds, faults)
    starts, ends = bounds.iloc[::2], bounds.iloc[1::2]
    note_lookalikes(starts["label"], starts["line"], faults)
    spans = make_spans(starts["timestamp"], ends["timestamp"], starts["label"].to_numpy())
    is_empty, is_copy = (spans["start"] == spans["end"]).to_numpy(), spans.duplicated().to_numpy()
    faults.add("spans that end as they start, skipped", starts["line"][is_empty])
    faults.add("spans listed again, skipped", starts["line"][is_copy & ~is_empty])
    spans = spans[~is_empty & ~is_copy]
    return annotate_from_spans(events, spans, days_touched(spans))


def annotate_from_spans(events: pd.DataFrame, spans: pd.DataFrame, days: np.ndarray) -> Annotation:
    times, named = instants(events["timestamp"]), spans[spans["activity"] != OTHER_ACTIVITY]
    names = activity_names(named["activity"].unique().tolist())
    firsts, stops = (times.searchsorted(instants(named[bound])) for bound in ("start", "end"))
    codes = shortest_span_codes(named, firsts, stops, names, len(times))
    return Annotation(spans, on_labelled_days(codes, names, events["timestamp"], days), days)


def note_partly_labelled(events: pd.DataFrame, annotation: Annotation, faults: Faults) -> None:
    """Tell of days whose gaps are too wide to be meant as Other_Activity: a few remembered episodes, or a night alone.

    A day counts from the log's first event and up to its last, and a minute is busy if it has an event.
    """
    spans, times = annotation.spans, instants(events["timestamp"]).astype("M8[m]")
    starts, ends = (np.sort(instants(spans[bound])) for bound in ("start", "end"))
    zone, begun, partial = events["timestamp"].dt.tz, local_days(spans["start"]), []
    # A day on which no span starts has only the end of a night.
    for day, count in zip(*np.unique(begun, return_counts=True), strict=True):
        minutes = np.arange(day - 1, day + 2, dtype="M8[m]")
        minutes = minutes[local_days(from_instants(minutes.astype("M8[us]"), zone)) == day]
        minutes = minutes[(times[0] <= minutes) & (minutes <= times[-1])]
        is_covered = starts.searchsorted(minutes + 1) > ends.searchsorted(minutes, side="right")
        busy = is_covered[times[times.searchsorted(minutes)] == minutes]
        if len(minutes) < FEWEST_MINUTES or len(busy) < FEWEST_BUSY:
            continue
        if is_covered.mean() < LEAST_COVERED or (count <= FEW_SPANS and busy.sum() < LEAST_COVERED * len(busy)):
            partial.append(str(day))
    if len(partial) > RARE_DAYS * len(annotation.days):
        faults.sentences.append(
            f"days that look only partly labelled, whose gaps all count as {OTHER_ACTIVITY}: {len(partial):,} "
            f"({', '.join(partial[:3])}{', ...' * (len(partial) > 3)}). Give single episodes as --answers"
        )


def drop_backward_intervals(bounds: pd.DataFrame, faults: Faults) -> pd.DataFrame:
    """Leave out the intervals that end before they start: which of the two times is wrong cannot be known."""
    times = instants(bounds["timestamp"])
    backwards = (times[1::2] < times[::2]).repeat(2)
    faults.add("intervals that end before they start, skipped", bounds["line"][backwards])
    return bounds[~backwards]


def make_spans(starts: pd.Series | pd.Index, ends: pd.Series | pd.Index, labels: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame({"start": starts.array, "end": ends.array, "activity": pd.array(labels, dtype="str")})


def activity_names(labels: list[str]) -> list[str]:
    """Code 0 is always ``Other_Activity``."""
    return [OTHER_ACTIVITY, *sorted(set(labels) - {"", OTHER_ACTIVITY})]


def days_touched(spans: pd.DataFrame) -> np.ndarray:
    firsts = local_days(spans["start"])
    lasts = local_days(spans["end"] - np.timedelta64(1, "us"))
    if not len(spans):
        return firsts
    days = np.arange(firsts.min(), lasts.max() + 1)
    return days[np.sort(firsts).searchsorted(days, side="right") > np.sort(lasts).searchsorted(days)]


def shortest_span_codes(
    spans: pd.DataFrame, firsts: np.ndarray, stops: np.ndarray, names: list[str], size: int
) -> np.ndarray:
    """Give each event the code of the shortest span whose rows include it, or 0."""
    codes, own = np.zeros(size, dtype=np.int32), pd.Index(names).get_indexer(spans["activity"])
    for span in np.argsort(instants(spans["start"]) - instants(spans["end"]), kind="stable"):
        codes[firsts[span] : stops[span]] = own[span]
    return codes


def on_labelled_days(
    codes: np.ndarray, names: list[str], times: pd.Series | pd.Index, days: np.ndarray
) -> pd.Categorical:
    """Name the activity at each of the ``times``. It is missing unless that time is on one of the labelled ``days``."""
    is_labelled = np.isin(local_days(times).view(np.int64), days.view(np.int64))
    return pd.Categorical.from_codes(np.where(is_labelled, codes, -1), names)
