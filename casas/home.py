"""A home: its events in time order, its activities and its sensors."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from casas.arrays import without_unused
from casas.cleaning.labels import annotate_from_labels
from casas.cleaning.order import in_time_order
from casas.cleaning.sensors import describe_sensors
from casas.cleaning.spans import OTHER_ACTIVITY, annotate_from_bounds, drop_backward_intervals
from casas.cleaning.timezones import find_zone, in_zone, zone_from_offsets
from casas.errors import Faults, LogError
from casas.fileio import limits
from casas.fileio.files import File, Notation, PathLike
from casas.fileio.names import note_lookalikes
from casas.readers.activities import read_activities
from casas.readers.folders import find_files, read_sensor_list
from casas.readers.registry import is_event, read_events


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

    Attributes
    ----------
    events, spans, sensors, labelled_days, faults, timezone
        Each parameter is kept under its own name, and cannot be assigned to.
    """

    events: pd.DataFrame
    spans: pd.DataFrame
    sensors: pd.DataFrame
    labelled_days: np.ndarray
    faults: list[str]
    timezone: str | None


def read_home(
    path: PathLike,
    activities: PathLike | None = None,
    timezone: str | None = None,
    dates: str | None = None,
    decimal: str | None = None,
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
    zone, notation = None if timezone is None else find_zone(timezone), Notation(dates, decimal)
    files = find_files(path, activities)
    sentences: list[str] = []

    def faults_of(file: File | None) -> Faults:
        return Faults(file.name if file and (files.activities or files.sensors) else "", sentences)

    faults, label_faults = faults_of(files.events), faults_of(files.activities)
    rows, from_intervals = read_events(files.events, notation, faults)
    _check_size(rows, files.events)
    offsets, bounds = {files.events: rows["offset"].to_numpy()}, None
    if files.activities:
        bounds = read_activities(files.activities, rows, notation, label_faults)
        offsets[files.activities] = bounds["offset"].to_numpy()
    if zone is None and (timezone := zone_from_offsets(offsets, faults)):
        zone = find_zone(timezone)

    rows = in_zone(rows, zone, faults)
    if from_intervals:
        rows = drop_backward_intervals(rows, faults).sort_values("timestamp", kind="stable")
        if rows.empty:
            raise LogError(f"Every interval in {files.events} ends before it starts. Check the order of its columns.")
    else:
        rows = in_time_order(rows, faults)
    if bounds is None and "label" in rows:
        annotation = annotate_from_labels(rows, faults)
    else:
        bounds = None if bounds is None else in_zone(bounds, zone, label_faults)
        annotation = annotate_from_bounds(rows, bounds, label_faults)

    rows = rows.assign(activity=annotation.activity)[is_event(rows).to_numpy()].reset_index(drop=True)
    for column in ("sensor", "value", "activity"):
        rows[column] = without_unused(rows[column])
    note_lookalikes(rows["sensor"], rows["line"], faults)
    listed = files.sensors and read_sensor_list(files.sensors, rows["sensor"].cat.categories, faults_of(files.sensors))
    spans = annotation.spans[annotation.spans["activity"] != OTHER_ACTIVITY]
    return Home(
        events=rows[["line", "timestamp", "sensor", "value", "level", "activity"]],
        spans=spans.sort_values(["start", "end", "activity"], ignore_index=True),
        sensors=describe_sensors(rows, listed),
        labelled_days=annotation.days,
        faults=sentences,
        timezone=timezone,
    )


def _check_size(rows: pd.DataFrame, file: File) -> None:
    remedy = "Export only those that tell what people do, and check that the column of sensors is the right one."
    limits.check_limit(file, rows["sensor"].nunique(), limits.SENSORS, "sensors", remedy)
    days = np.sort(pd.unique(rows["timestamp"].to_numpy().astype("datetime64[D]").view(np.int64)))
    recorded = np.diff(days).clip(max=limits.SILENT_DAYS).sum()
    limits.check_limit(file, recorded, limits.RECORDED_DAYS, "days", "Check its dates, or use a part of it.")
