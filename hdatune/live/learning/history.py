"""The part of a live home's past that a model learns from."""

import time
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp

import numpy as np
import pandas as pd

from casas import Home, read_home
from hdatune.live.archive import Archive
from hdatune.live.household.clock import DAY, Clock
from hdatune.live.messages import SECOND
from hdatune.tasks.reading import input_errors

# The sensors in use are read so many days back, or to the first answer. The others need only show what they are.
USED_DAYS, OTHER_DAYS = 60, 14


def copy_of(archive: Archive, scratch: Path, since: float, used: Collection[str] = ()) -> Path:
    """The archive grows while it is read, and may be far larger than what is needed."""
    folder, recently = Path(mkdtemp(dir=scratch), "home"), max(since, time.time() - OTHER_DAYS * DAY)
    archive.copy(folder, int(since * SECOND), used, others_since=int(recently * SECOND))
    return folder


@input_errors()
def read_archive(
    archive: Archive, scratch: Path, since: float, used: Collection[str], timezone: str | None, reading: int
) -> Home:
    return read_home(copy_of(archive, scratch, since, used), timezone=timezone, reading=reading)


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
    home = read_archive(archive, scratch, since, used, own.timezone, reading)
    # A log of the run's own fills up the days that the archive lacks, however old it is.
    if since < first and len((earlier := _part(own, clock, forgotten, first)).events):
        home = home.joined(earlier)
    days = own.labelled_days[np.array(clock.seconds(pd.DatetimeIndex(own.labelled_days))) >= forgotten]
    return home.with_spans(own.spans[np.array(clock.seconds(own.spans["end"])) > forgotten], days)


def forgotten_before(archive: Archive) -> int:
    return (archive.setting("forgotten_before") or 0) // SECOND


def _part(home: Home, clock: Clock, start: float, end: float) -> Home:
    def within(rows: pd.DataFrame) -> pd.DataFrame:
        times = np.array(clock.seconds(rows["timestamp"]))
        return rows[(times >= start) & (times < int(end))]

    part = replace(home, events=within(home.events), states=None if home.states is None else within(home.states))
    return part.of_sensors(part.reports()["sensor"].unique().tolist())
