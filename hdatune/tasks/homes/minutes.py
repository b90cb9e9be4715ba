"""A home's minutes as a model's input, and its predictions as a timeline."""

from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from casas import EventWindows, Home, TimeSlices
from casas.cleaning import instants
from casas.features import DAY_SECONDS, Signals

DAY_MINUTES = 1440
MINUTE = np.timedelta64(1, "m")
COLUMNS = ["timestamp", "sensor", "value", "level"]


@dataclass(frozen=True)
class FeatureSet:
    """Which features a model reads. ``sensors`` lists columns of the home's sensors, and is None for all."""

    features: str = "slices"
    short_window: float = 3
    long_window: float = 20
    event_window: int = 30
    look_ahead: bool = True
    sensors: tuple[int, ...] | None = None

    def matrix(self, signals: Signals) -> np.ndarray:
        signals = signals if self.sensors is None else signals.of_sensors(list(self.sensors))
        general = list(signals.general(causal=not self.look_ahead).values())
        blocks = signals.by_sensor((self.short_window, self.long_window), causal=not self.look_ahead).values()
        # The time of day stands twice, or among hundreds of columns a forest would seldom try it.
        return np.vstack([*general, *general[:4], *(block.T for block in blocks)], dtype=np.float32).T


class Minutes:
    """A home without its labels. Every candidate is scored on these rows, whatever its features."""

    def __init__(self, home: Home) -> None:
        self.slices = TimeSlices(home, sensors=home.sensors.index)
        # Under the first reading, which gives no meanings, a run's checksum covers the other sensors' events too.
        home = home.of_sensors(self.sensors) if home.meanings else home
        events, states = (rows if rows is None else rows[COLUMNS] for rows in (home.events, home.states))
        self.home = replace(
            home, events=events, states=states, spans=home.spans[:0].copy(), labelled_days=home.labelled_days[:0]
        )

    def __len__(self) -> int:
        return len(self.slices)

    @property
    def sensors(self) -> list[str]:
        return self.slices.sensors

    def until(self, end: pd.Timestamp) -> "Minutes":
        changed = copy(self)
        changed.slices = self.slices.until(end)
        return changed

    @cached_property
    def _windows(self) -> dict[int, EventWindows]:
        return {}

    def features(self, rows: np.ndarray, feature_set: FeatureSet = FeatureSet()) -> np.ndarray:
        if feature_set.features == "slices":
            return feature_set.matrix(self.slices.signals(rows, not feature_set.look_ahead)).astype(float, order="C")
        return self._event_features(rows, feature_set.event_window)

    def _event_features(self, rows: np.ndarray, size: int) -> np.ndarray:
        """Take the standard features of the last window by each minute's end, and make them fit for linear models."""
        if size not in self._windows:
            self._windows[size] = EventWindows(self.home, size)
        windows = self._windows[size]
        times, ends = instants(windows.events["timestamp"]), instants(self.slices.starts[rows]) + MINUTE
        last = times.searchsorted(ends) - 1
        table = windows.features(last.clip(0))
        durations = [name for name in table if name == "window_seconds" or name.startswith("seconds_since")]
        categories = table.select_dtypes("category")
        waited = ((ends - times[last]) / np.timedelta64(1, "s")).clip(0, DAY_SECONDS)
        angle = self.slices.hours[rows] * np.pi / 12
        columns = [
            table.drop(columns=[*durations, *categories]).to_numpy(dtype=float),
            np.log1p(np.column_stack([table[durations].to_numpy(), waited])),
            np.sin(angle),
            np.cos(angle),
            pd.get_dummies(categories).to_numpy(dtype=float),
        ]
        return np.column_stack(columns) * (last >= 0)[:, None]

    def identify(self, rows: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame({"minute": self.slices.starts[rows]})

    def present(self, predictions: np.ndarray, confidence: np.ndarray) -> pd.DataFrame:
        return self.spans(np.arange(len(self)), predictions, confidence)

    def spans(
        self, rows: np.ndarray, names: np.ndarray, confidence: np.ndarray, is_given: np.ndarray | None = None
    ) -> pd.DataFrame:
        """Join neighbouring minutes of one activity into a span, with their mean confidence.

        Minutes whose activity ``is_given`` by the user are not joined to predicted ones.
        """
        begins = (names[1:] != names[:-1]) | (np.diff(self.slices.numbers[rows]) > 1)
        firsts = np.flatnonzero(np.append(True, begins if is_given is None else begins | np.diff(is_given)))
        stops = np.append(firsts[1:], len(rows))
        return pd.DataFrame(
            {
                "start": self.slices.starts[rows[firsts]],
                "end": self.slices.starts[rows[stops - 1]] + MINUTE,
                "activity": names[firsts],
                "confidence": (np.add.reduceat(confidence.astype(float), firsts) / (stops - firsts)).round(4),
            }
        )
