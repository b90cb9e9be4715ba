"""A log's events as a model's input, and its predictions as a timeline."""

import os
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from casas import EventWindows, Home, LogError, read_home
from casas.windows import DAY_SECONDS, RESTART_SECONDS
from hdatune.errors import InputError, listing


def open_home(log: Any) -> Home:
    try:
        return read_home(log)
    except LogError as error:
        raise InputError(str(error)) from None


@dataclass(frozen=True)
class EventRows:
    windows: EventWindows

    def __len__(self) -> int:
        return len(self.windows.events)

    def features(self, rows: np.ndarray) -> np.ndarray:
        """Make the standard features fit for linear models: categories one-hot, durations as logs, the day a circle."""
        table = self.windows.features(rows)
        durations = [name for name in table if name == "window_seconds" or name.startswith("seconds_since")]
        categories = table.select_dtypes("category")
        angle = table["seconds_past_midnight"].to_numpy() * 2 * np.pi / DAY_SECONDS
        return np.column_stack(
            [
                table.drop(columns=[*durations, *categories]).to_numpy(dtype=float),
                np.log1p(table[durations].to_numpy()),
                np.sin(angle),
                np.cos(angle),
                pd.get_dummies(categories).to_numpy(dtype=float),
            ]
        )

    def identify(self, rows: np.ndarray) -> pd.DataFrame:
        return self.windows.events.loc[rows, ["line", "timestamp", "sensor"]].reset_index(drop=True)

    def present(self, predictions: np.ndarray, confidence: np.ndarray) -> pd.DataFrame:
        """Let each prediction hold until the next event, and join equal neighbours.

        The last event, and one before a gap of two days, holds for a second. Confidence is averaged over time.
        """
        starts = self.windows.events["timestamp"].to_numpy()
        seconds = np.append(np.diff(starts) / np.timedelta64(1, "s"), np.inf)
        ends = np.where(seconds < RESTART_SECONDS, np.roll(starts, -1), starts + np.timedelta64(1, "s"))
        lasting = ends > starts
        starts, ends, predictions, confidence = (each[lasting] for each in (starts, ends, predictions, confidence))
        seconds = (ends - starts) / np.timedelta64(1, "s")
        firsts = np.flatnonzero(np.append(True, (predictions[1:] != predictions[:-1]) | (starts[1:] != ends[:-1])))
        mean_confidence = np.add.reduceat(confidence * seconds, firsts) / np.add.reduceat(seconds, firsts)
        return pd.DataFrame(
            {
                "start": starts[firsts],
                "end": ends[np.append(firsts[1:], len(ends)) - 1],
                "activity": predictions[firsts],
                "confidence": mean_confidence.round(4),
            }
        )


@dataclass(frozen=True)
class HomeSchema:
    """The sensors that the model knows, in order, each with its room."""

    rooms: dict[str, str]
    window: int

    def rows(self, home: Home) -> EventRows:
        return EventRows(EventWindows(home.events, self.rooms, self.window))

    def read(self, data: Any) -> EventRows:
        if not isinstance(data, str | os.PathLike):
            raise InputError(f"This model is for a home. Give it the path of a log, not a {type(data).__name__}.")
        home = open_home(data)
        rows = self.rows(home)
        if not len(rows):
            raise InputError(
                f"{data} has none of the model's sensors ({listing(self.rooms)}). "
                f"It has: {listing(home.events['sensor'].unique())}. Give it a log of the target home."
            )
        remarks = list(home.faults)
        if new := [sensor for sensor in home.switches() if sensor not in self.rooms]:
            remarks.append(f"sensors that the model does not know are ignored: {listing(new)}")
        if silent := sorted(set(self.rooms) - set(rows.windows.events["sensor"].unique())):
            remarks.append(f"sensors of the model that never fire: {listing(silent)}")
        for remark in remarks:
            warnings.warn(f"{data}: {remark}.", stacklevel=2)
        return rows
