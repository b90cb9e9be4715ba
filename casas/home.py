"""A home: its events in time order, its activities and its sensors."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from casas.arrays import without_unused
from casas.cleaning.label_rows import bounds_from_markers, bounds_from_tasks, task_names
from casas.cleaning.labels import annotate_from_labels
from casas.cleaning.meanings import Meaning, find_meanings, with_levels
from casas.cleaning.order import in_time_order
from casas.cleaning.restated import find_statistics, split_states
from casas.cleaning.sensors import describe_sensors
from casas.cleaning.spans import OTHER_ACTIVITY, Annotation, annotate_from_bounds, drop_backward_intervals
from casas.cleaning.timezones import find_zone, in_zone, zone_from_offsets
from casas.cleaning.values import without_stray_words
from casas.errors import Faults, LogError
from casas.fileio import limits
from casas.fileio.files import FIRST_READING, LATEST_READING, File, Notation, PathLike
from casas.fileio.names import note_lookalikes
from casas.fileio.streams import user_input
from casas.readers.activities import read_activities
from casas.readers.folders import HomeFiles, find_files, read_sensor_list
from casas.readers.registry import is_event, read_events

COLUMNS = ["line", "timestamp", "sensor", "value", "level", "activity"]


@dataclass(frozen=True, eq=False)
class Home:
    """The events, the activities and the sensors of one home, as `read_home` returns them.

    Times are precise to a microsecond. They are in the home's time zone, and have none only if ``timezone`` is None.

    Parameters
    ----------
    events : pandas.DataFrame
        A row for each event, in order of time. The columns are ``line`` (its line in the file), ``timestamp``,
        ``sensor``, ``value`` (the repaired text), ``level`` and ``activity``. A switch's level is 1 if it is active
        and 0 if it is at rest, and that of a numeric sensor is its reading. It is NaN if the sensor was unavailable.
        The activity is missing on a day without labels, and is `OTHER_ACTIVITY` in the gaps of any other day.
    spans : pandas.DataFrame
        A row for each time that an activity took place, in order of start. The columns are ``start``, ``end`` and
        ``activity``. The end is not part of the span, and spans may overlap.
    sensors : pandas.DataFrame
        A row for each sensor, indexed by its name, in the order of the categories of ``events["sensor"]``. The columns
        are ``room`` and ``kind``, which are empty if unknown, and ``numeric``, which is true if the sensor measures
        something and false if it is a switch.
    labelled_days : numpy.ndarray of datetime64[D]
        The local days that some label touches, in order.
    faults : list of str
        A sentence for each kind of thing that was repaired or skipped while reading.
    timezone : str or None
        The name of the time zone, such as ``"Europe/Amsterdam"``, or a fixed offset, such as ``"UTC+01:00"``.
    states : pandas.DataFrame, optional
        The rows that tell a sensor's state and are no events, such as those that open the period of a download. The
        columns are those of ``events``.
    meanings : dict of str to Meaning, optional
        When each sensor is on. A `Meaning` has a ``rule`` and its ``threshold``, ``seconds`` and states of ``rest``.
        A sensor without one is on while its level is above 0, or if it measures, above the middle of its recent range.

    Attributes
    ----------
    events, spans, sensors, labelled_days, faults, timezone, states, meanings
        Each parameter is kept under its own name, and cannot be assigned to.
    """

    events: pd.DataFrame
    spans: pd.DataFrame
    sensors: pd.DataFrame
    labelled_days: np.ndarray
    faults: list[str]
    timezone: str | None
    states: pd.DataFrame | None = None
    meanings: Mapping[str, Meaning] | None = None

    def reports(self) -> pd.DataFrame:
        """Join the events and the states.

        Returns
        -------
        pandas.DataFrame
            All that the sensors reported, in order of time, with the further column ``is_event``.
        """
        if self.states is None or self.states.empty:
            return self.events.assign(is_event=True)
        parts = [self.states.assign(is_event=False), self.events.assign(is_event=True)]
        return pd.concat(parts).sort_values("timestamp", kind="stable", ignore_index=True)

    def of_sensors(self, names: Collection[str]) -> "Home":
        """Leave out all other sensors.

        Parameters
        ----------
        names : collection of str
            The sensors to keep.

        Returns
        -------
        Home
            The same home with only their events, states and rows of ``sensors``.
        """
        events, states = (
            rows if rows is None else rows[rows["sensor"].isin(names)] for rows in (self.events, self.states)
        )
        meanings = self.meanings and {name: self.meanings[name] for name in names if name in self.meanings}
        sensors = self.sensors[self.sensors.index.isin(names)]
        return replace(self, events=events, states=states, sensors=sensors, meanings=meanings)

    def with_meanings(self, meanings: Mapping[str, Meaning]) -> "Home":
        """Understand the sensors as those of another log of this home were understood.

        Parameters
        ----------
        meanings : dict of str to Meaning
            The ``meanings`` of that log.

        Returns
        -------
        Home
            The same home with those meanings, and with the levels that they give.
        """
        states = None if self.states is None else with_levels(self.states, meanings)
        return replace(self, events=with_levels(self.events, meanings), states=states, meanings=meanings)


def read_home(
    path: PathLike,
    activities: PathLike | None = None,
    timezone: str | None = None,
    dates: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    reading: int = LATEST_READING,
) -> Home:
    """Read a home from its log or its folder.

    The form of the log is told from its content. Small faults are repaired or skipped, and listed in the result.

    Parameters
    ----------
    path : str, path-like or zipfile.Path
        A log, which may be compressed or a workbook, or a folder. A folder has the log as ``events.csv``, and may have
        ``activities.csv`` and ``sensors.csv`` beside it. One sheet of a workbook is named as in ``"book.xlsx/Sheet1"``.
    activities : str, path-like or zipfile.Path, optional
        A list of activities: a table with the header ``start,end,activity``, or a diary that has a date and then lines
        such as ``7:00-7:30 Breakfast``. It replaces any labels that the home has of its own.
    timezone : str, optional
        The home's time zone, such as ``"Europe/Amsterdam"`` or ``"UTC+01:00"``. Times with an offset are converted to
        it, and the others are taken to be in it. By default the offsets in the files decide, and if there are none, the
        times have no zone.
    dates : {"day-first", "month-first", "year-first"}, optional
        How to read a date such as 01/02/03. It counts only where the file does not show the order.
    decimal : {"point", "comma"}, optional
        The mark before the decimals of a number such as 1,234. It counts only where the file does not show the mark.
    encoding : str, optional
        The encoding of its text files, such as ``"cp1252"`` or ``"utf-16"``. The default is UTF-8.
    reading : int, default 2
        The version of the rules. With 1, the files are read as version 0.1.0 read them: it knew fewer forms, took
        every row for an event, and gave the sensors no ``meanings``.

    Returns
    -------
    Home
        The events in order of time, with the activities and the sensors.

    Raises
    ------
    LogError
        If a file is missing, too large or of no known form, if most of its lines cannot be read, or if it is ambiguous
        and no option settles it.
    """
    with user_input(encoding):
        return _read_home(find_files(path, activities), timezone, Notation(dates, decimal, reading))


def _read_home(files: HomeFiles, timezone: str | None, notation: Notation) -> Home:
    zone = None if timezone is None else find_zone(timezone)
    sentences: list[str] = []

    def faults_of(file: File | None) -> Faults:
        return Faults(file.name if file and (files.activities or files.sensors) else "", sentences)

    faults, label_faults = faults_of(files.events), faults_of(files.activities)
    rows, reader = read_events(files.events, notation, faults)
    _check_size(rows, files.events)
    offsets, bounds = {files.events: rows["offset"].to_numpy()}, None
    if files.activities:
        bounds = read_activities(files.activities, rows, notation, label_faults)
        offsets[files.activities] = bounds["offset"].to_numpy()
    if zone is None and (timezone := zone_from_offsets(offsets, faults)):
        zone = find_zone(timezone)

    rows = in_zone(rows, zone, faults)
    if reader.gives_intervals:
        rows = drop_backward_intervals(rows, faults).sort_values("timestamp", kind="stable")
        if rows.empty:
            raise LogError(f"Every interval in {files.events} ends before it starts. Check the order of its columns.")
    else:
        rows = in_time_order(rows, faults)
    if bounds is None:
        annotation = _annotate_from_log(rows, faults)
    else:
        annotation = annotate_from_bounds(rows, in_zone(bounds, zone, label_faults), label_faults)

    is_kept = is_event(rows).to_numpy()
    has_statistics = reader.has_statistics and (is_statistic := find_statistics(rows, faults)).any()
    is_kept = is_kept & ~is_statistic if has_statistics else is_kept
    if not is_kept.any():
        raise LogError(f"{files.events} has no events, only labels or hourly statistics. Export a later period.")
    rows = rows.assign(activity=annotation.activity)
    rows = (rows if is_kept.all() else rows[is_kept]).reset_index(drop=True)
    for column in ("sensor", "value", "activity"):
        rows[column] = without_unused(rows[column])
    note_lookalikes(rows["sensor"], rows["line"], faults)
    listed = files.sensors and read_sensor_list(files.sensors, rows["sensor"].cat.categories, faults_of(files.sensors))
    spans = annotation.spans[annotation.spans["activity"] != OTHER_ACTIVITY]
    spans = spans.sort_values(["start", "end", "activity"], ignore_index=True)
    sensors = describe_sensors(rows, listed, notation.reading)
    if notation.reading == FIRST_READING:
        return Home(rows[COLUMNS], spans, sensors, annotation.days, sentences, timezone)
    rows = without_stray_words(rows, numeric := sensors["numeric"].to_numpy())
    rows, states = split_states(rows, numeric, reader.keeps_states, bool(has_statistics), faults)
    home = Home(rows[COLUMNS], spans, sensors, annotation.days, sentences, timezone, states[COLUMNS])
    return home.with_meanings(find_meanings(home.reports(), sensors))


def _annotate_from_log(rows: pd.DataFrame, faults: Faults) -> Annotation:
    if "marker" in rows:
        return annotate_from_bounds(rows, bounds_from_markers(rows, faults), faults)
    if "tasks" not in rows:
        return annotate_from_labels(rows, faults) if "label" in rows else annotate_from_bounds(rows, None, faults)
    annotation = annotate_from_bounds(rows, bounds_from_tasks(rows), faults)
    # The residents' spans overlap, so an event takes the task of the first who caused it.
    own = pd.Series([next(iter(task_names(tasks)), None) for tasks in rows["tasks"]])
    codes = annotation.activity.categories.get_indexer(own)
    codes = np.where(codes >= 0, codes, annotation.activity.codes)
    return annotation._replace(activity=pd.Categorical.from_codes(codes, dtype=annotation.activity.dtype))


def _check_size(rows: pd.DataFrame, file: File) -> None:
    remedy = "Check that the column of sensors is the right one."
    limits.check_limit(file, rows["sensor"].nunique(), limits.SENSORS, "sensors", remedy)
    days = np.sort(pd.unique(rows["timestamp"].to_numpy().astype("datetime64[D]").view(np.int64)))
    recorded = np.diff(days).clip(max=limits.SILENT_DAYS).sum()
    limits.check_limit(file, recorded, limits.RECORDED_DAYS, "days", "Check its dates, or use a part of it.")
