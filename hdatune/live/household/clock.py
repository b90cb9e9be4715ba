"""The home's clock, and the seconds since 1970 in which times are stored."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, tzinfo
from typing import Any

import numpy as np
import pandas as pd

from casas.cleaning import find_zone, instants
from hdatune.errors import InputError, excerpt

MINUTE, HOUR, DAY = 60, 3600, 86_400
YEARS = range(1900, 2200)


@dataclass(frozen=True)
class Clock:
    """The times of a log without a ``timezone`` are stored as if they were in UTC."""

    timezone: str | None

    @property
    def zone(self) -> tzinfo:
        return find_zone(self.timezone) if self.timezone else UTC

    def time(self, seconds: float) -> datetime:
        return datetime.fromtimestamp(seconds, self.zone)

    def times(self, seconds: Sequence[int]) -> pd.DatetimeIndex:
        times = pd.DatetimeIndex(np.array(seconds, dtype="datetime64[s]").astype("datetime64[us]"))
        return times.tz_localize("UTC").tz_convert(self.zone) if self.timezone else times

    def seconds(self, times: pd.Series | pd.Index) -> list[int]:
        """The reverse of `times`. Those without a zone are on this clock."""
        index = pd.DatetimeIndex(times)
        if index.tz is None:
            index = index.tz_localize(self.zone, ambiguous=True, nonexistent="shift_forward")
        return instants(index).astype("datetime64[s]").astype(np.int64).tolist()

    def rows(self, spans: pd.DataFrame | None, *columns: str) -> list[Any]:
        """Return a tuple for each of the ``spans``: its start, its end, and its other ``columns``."""
        if spans is None:
            return []
        sides = (self.seconds(spans[side]) for side in ("start", "end"))
        return list(zip(*sides, *(spans[name].tolist() for name in columns), strict=True))

    def frame(self, rows: Sequence[Any]) -> pd.DataFrame:
        """The reverse of `rows`, for those that have a start, an end and an activity."""
        sides = {side: self.times([getattr(each, side) for each in rows]) for side in ("start", "end")}
        return pd.DataFrame(sides | {"activity": pd.array([each.activity for each in rows], dtype="str")})

    def iso(self, seconds: float) -> str:
        return self.time(seconds).replace(tzinfo=self.zone if self.timezone else None).isoformat()

    def midnight(self, day: date) -> int:
        return int(datetime.combine(day, time(), self.zone).timestamp())

    def read(self, text: str, near: int | None = None) -> int:
        """Read ISO 8601. Of an hour that the clock repeats, take the one that is ``near`` a time, or else the first."""
        try:
            written = datetime.fromisoformat(text.strip())
        except ValueError:
            written = datetime.min
        if written.year not in YEARS:
            raise InputError(f"'{excerpt(text)}' is no time. Write it as 2025-03-31T18:00.")
        if written.tzinfo:
            return int(written.timestamp())
        both = [int(written.replace(tzinfo=self.zone, fold=fold).timestamp()) for fold in (0, 1)]
        if both[0] > both[1]:
            raise InputError(f"The clocks went forward over {written:%H:%M} on that day. Choose another time.")
        return both[0] if near is None else min(both, key=lambda each: abs(each - near))
