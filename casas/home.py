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
    """What ``read_home`` returns. Times are in microseconds, and naive only if ``timezone`` is None.

    Attributes:
        events: line, timestamp, sensor, value, level and activity, in time order. A switch's level is 1 if it is
            active and 0 at rest; a numeric sensor's is its reading; it is NaN if the sensor was unavailable. The
            activity is missing on an unlabelled day, and ``Other_Activity`` in the gaps of any other day.
        spans: start, end (excluded) and activity, in order of start. They may overlap.
        sensors: room, kind and numeric, indexed by name in the order of the categories of ``events["sensor"]``.
        labelled_days: the local days that an annotation touches, in order.
        faults: what was repaired or skipped.
        timezone: an IANA name, or a fixed offset such as ``UTC+01:00``.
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
    """Read a log in any form, or a home folder. A file of ``activities`` replaces the home's own labels.

    ``dates`` (day-first, month-first or year-first) and ``decimal`` (point or comma) settle what a file does not show.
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
