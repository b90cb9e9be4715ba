"""A home: its events in time order, each with its activity."""

import os
import zipfile
from dataclasses import dataclass

import numpy as np
import pandas as pd

from casas.errors import fault
from casas.lines import GARBLED, NUMBER, as_file, read_lines

OTHER_ACTIVITY = "Other_Activity"


@dataclass(frozen=True)
class Home:
    """``events`` has the columns line, timestamp, sensor, room, value and activity.

    The activity is missing on a day that no annotation touches, and ``Other_Activity`` in the gaps of any
    other day. Where the log gives no room, it is the sensor's name. ``faults`` lists what was repaired or skipped.
    """

    events: pd.DataFrame
    faults: list[str]

    def switches(self) -> dict[str, str]:
        """Return the room of each sensor that reports states, not measurements such as light or battery levels."""
        rooms = {}
        counts = self.events.groupby(["sensor", "value"], observed=True).size()
        first_rooms = self.events.drop_duplicates("sensor").set_index("sensor")["room"]
        for sensor, by_value in counts.groupby(level="sensor", observed=True):
            values = by_value.index.get_level_values("value")
            measured = by_value[[bool(NUMBER.fullmatch(value)) for value in values]].sum()
            levels = {value.removesuffix(".0") for value in values}
            if levels in ({"1"}, {"0", "1"}) or measured < by_value.sum() / 2:
                rooms[sensor] = first_rooms[sensor]
        return dict(sorted(rooms.items()))


def read_home(log: str | os.PathLike[str] | zipfile.Path) -> Home:
    """Read a CASAS log: the CSV of 2025, a log with a label on every event, or a file of UCI data set 506."""
    table, faults = read_lines(as_file(log))
    stepped_back = table.index[table["timestamp"].diff() < pd.Timedelta(0)]
    faults += fault("steps back in time, put in order", stepped_back.tolist())
    table = table.sort_values("timestamp", kind="stable").rename_axis("line").reset_index()
    spans, marker_faults = _pair_markers(table)
    events = table.drop(columns=["label", "marker"]).assign(activity=_activities(table, spans))
    return Home(events, faults + marker_faults)


def _pair_markers(table: pd.DataFrame) -> tuple[list[tuple[int, int, str]], list[str]]:
    """Return the first row, last row and label of each span from a begin to the next end of the same label."""
    spans, lone_begins, lone_ends = [], [], []
    begun: dict[str, int] = {}
    for row, label, marker in table.loc[table["marker"].isin(["begin", "end"]), ["label", "marker"]].itertuples():
        if marker == "begin":
            if label in begun:
                lone_begins.append(begun[label])
            begun[label] = row
        elif label in begun:
            spans.append((begun.pop(label), row, label))
        else:
            lone_ends.append(row)
    lines, times = table["line"].to_numpy(), table["timestamp"].to_numpy()
    long = [first for first, last, _ in spans if times[last] - times[first] > np.timedelta64(1, "D")]
    return spans, [
        *fault("begins without an end, which label their own event alone", lines[[*lone_begins, *begun.values()]]),
        *fault("ends without a begin, which label their own event alone", lines[lone_ends]),
        *fault("garbled markers, read as bare labels", lines[table["marker"] == GARBLED]),
        *fault("spans of over a day, kept, though an end and a begin may be lost", lines[long]),
    ]


def _activities(table: pd.DataFrame, spans: list[tuple[int, int, str]]) -> pd.Categorical:
    """An event takes its own label if it has one, and otherwise that of the shortest span round it."""
    names = [OTHER_ACTIVITY, *sorted(set(table["label"].unique()) - {"", OTHER_ACTIVITY})]
    own = table["label"].cat.set_categories(names).cat.codes.to_numpy()
    times = table["timestamp"].to_numpy()
    codes = np.zeros(len(table), dtype=np.int32)
    for first, last, label in sorted(spans, key=lambda span: times[span[0]] - times[span[1]]):
        codes[first : last + 1] = names.index(label)
    codes = np.where(own >= 0, own, codes)
    days = times.astype("datetime64[D]")
    ends_at_midnight = (table["marker"] == "end").to_numpy() & (times == days)
    codes[~np.isin(days, np.unique(days[((codes > 0) | (own >= 0)) & ~ends_at_midnight]))] = -1
    return pd.Categorical.from_codes(codes, names).remove_unused_categories()
