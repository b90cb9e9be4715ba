"""The part of a live home's past that a model learns from."""

import time
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp

import numpy as np
import pandas as pd

from casas import Home, read_home
from hdatune.errors import InputError
from hdatune.live.archive import Archive
from hdatune.live.household.clock import DAY, Clock
from hdatune.live.messages import SECOND
from hdatune.tasks.reading import input_errors

# The sensors in use are read so many days back, or to the first answer. The others need only show what they are.
USED_DAYS, OTHER_DAYS = 60, 14


def copy_of(
    archive: Archive, scratch: Path, since: float, used: Collection[str] = (), with_others: bool = True
) -> Path:
    """The archive grows while it is read, and may be far larger than what is needed."""
    folder, recently = Path(mkdtemp(dir=scratch), "home"), max(since, time.time() - OTHER_DAYS * DAY)
    archive.copy(folder, int(since * SECOND), used, int(recently * SECOND) if with_others else None)
    return folder


def has_changes(archive: Archive) -> bool:
    """Whether any sensor has gone from one state to another, without which there is nothing to read."""
    return any(archive.states_at(each.time, [each.sensor]) for each in archive.states_at())


@input_errors()
def read_copy(folder: Path, timezone: str | None, reading: int) -> Home | None:
    with Archive(folder) as copy:
        return read_home(copy.folder, timezone=timezone, reading=reading) if has_changes(copy) else None


@input_errors()
def learnt_home(
    archive: Archive, scratch: Path, kept: Path, used: Collection[str], answered: list[int], reading: int
) -> Home:
    """Return the archive with the labels of the home that the run has ``kept``, and with its events from before.

    ``answered`` has the times of the answers.
    """
    own = read_home(kept)
    # Labelled days are whole only on the clock on which they were labelled.
    if not (own.timezone and len(own.labelled_days)):
        own = read_home(kept, timezone=archive.timezone)
    clock, forgotten = Clock(own.timezone), forgotten_before(archive)
    first, last = (each / SECOND for each in archive.span() or (time.time() * SECOND,) * 2)
    labelled = clock.seconds(pd.DatetimeIndex(own.labelled_days[:1]))
    since = max(min([last - USED_DAYS * DAY, *(each - DAY for each in [*answered, *labelled])]), forgotten)
    home = read_copy(copy_of(archive, scratch, since, used), own.timezone, reading)
    # A log of the run's own fills up the days that the archive lacks, however old it is.
    earlier = _part(own, clock, forgotten, first if home else np.inf)
    if home is None:
        home = earlier
    elif since < first and len(earlier.events):
        home = home.joined(earlier)
    if home.events.empty:
        raise InputError("No sensor has changed within the days that are kept.")
    days = own.labelled_days[np.array(clock.seconds(pd.DatetimeIndex(own.labelled_days))) >= forgotten]
    return home.with_spans(own.spans[np.array(clock.seconds(own.spans["end"])) > forgotten], days)


def forgotten_before(archive: Archive) -> int:
    return (archive.setting("forgotten_before") or 0) // SECOND


def _part(home: Home, clock: Clock, start: float, end: float) -> Home:
    def within(rows: pd.DataFrame) -> pd.DataFrame:
        times = np.array(clock.seconds(rows["timestamp"]))
        return rows[(times >= start) & (times < np.floor(end))]

    part = replace(home, events=within(home.events), states=None if home.states is None else within(home.states))
    return part.of_sensors(part.reports()["sensor"].unique().tolist())
