"""From a home's files to a `Home`: each step of reading and cleaning, in its order."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from casas.arrays import without_unused
from casas.cleaning.label_rows import annotate_from_markers, annotate_from_tasks
from casas.cleaning.labels import annotate_from_labels
from casas.cleaning.meanings import find_meanings
from casas.cleaning.order import in_time_order
from casas.cleaning.restated import find_statistics, split_states
from casas.cleaning.sensors import describe_sensors
from casas.cleaning.spans import (
    OTHER_ACTIVITY,
    Annotation,
    annotate_from_bounds,
    days_touched,
    drop_backward_intervals,
    note_partly_labelled,
)
from casas.cleaning.timezones import find_zone, in_zone, instants, wall_clock, zone_from_offsets
from casas.cleaning.values import with_words_in_context
from casas.errors import Faults, LogError
from casas.fileio import limits
from casas.fileio.files import FIRST_READING, LATEST_READING, File, Notation
from casas.fileio.names import note_lookalikes
from casas.fileio.streams import user_input
from casas.home import Home
from casas.readers.activities import read_activities
from casas.readers.folders import HomeFiles, find_files, read_sensor_list
from casas.readers.frames import FrameFile, Readable, file_of
from casas.readers.registry import is_event, read_events
from casas.readers.stored import is_stored_home, read_stored

COLUMNS = ["line", "timestamp", "sensor", "value", "level", "activity"]


def read_home(
    path: Readable,
    activities: Readable | Sequence[Readable] | None = None,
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
    path : str, path-like, zipfile.Path or pandas.DataFrame
        A log, which may be compressed or a workbook, or a folder. A folder has the log as ``events.csv``, and may have
        ``activities.csv`` and ``sensors.csv`` beside it. One sheet of a workbook is named as in ``"book.xlsx/Sheet1"``.
        A data frame has the columns of a log, and the zone of its times is the default ``timezone``. A folder that
        `Home.save` or ``hdatune homes fetch`` wrote is read too.
    activities : str, path-like, zipfile.Path, pandas.DataFrame or a list of them, optional
        A list of activities: a table with the header ``start,end,activity``, or a diary that has a date and then lines
        such as ``7:00-7:30 Breakfast``. It replaces any labels that the home has of its own. Several are joined.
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
    lists = [] if activities is None else activities if isinstance(activities, list | tuple) else [activities]
    log, labels = file_of(path, "events"), [file_of(each, "activities") for each in lists]
    notation = Notation(dates, decimal, reading)
    if isinstance(log, FrameFile):
        timezone, notation = timezone or log.timezone, replace(notation, decimal="point")
    with user_input(encoding):
        if isinstance(log, Path) and is_stored_home(log):
            return _read_stored(log, labels, timezone, notation)
        return _read_home(find_files(log, labels), timezone, notation)


def _read_stored(folder: Path, labels: list[File], timezone: str | None, notation: Notation) -> Home:
    home = Home(**read_stored(folder))
    if timezone not in (None, home.timezone):
        home = _in_other_zone(home, str(timezone))
    if not labels:
        return home
    clock, faults = pd.DataFrame({"timestamp": wall_clock(home.events["timestamp"])}), [*home.faults]
    lists = {file: read_activities(file, clock, notation, Faults(file.name, faults)) for file in labels}
    annotation = _annotate_from_lists(home.events, lists, notation, faults)
    return replace(home, faults=faults).with_spans(annotation.spans, annotation.days)


def _in_other_zone(home: Home, timezone: str) -> Home:
    zone, faults = find_zone(timezone), Faults("", [*home.faults])

    def moved(times: pd.Series) -> pd.Series:
        rows = pd.DataFrame(
            {"timestamp": instants(times), "offset": 0 if home.timezone else np.nan, "line": times.index}
        )
        return in_zone(rows, zone, faults)["timestamp"].set_axis(times.index)

    events, states = (
        rows if rows is None else rows.assign(timestamp=moved(rows["timestamp"])) for rows in (home.events, home.states)
    )
    spans = home.spans.assign(start=moved(home.spans["start"]), end=moved(home.spans["end"]))
    days = days_touched(spans) if home.timezone else home.labelled_days
    return replace(home, events=events, states=states, timezone=timezone, faults=faults.sentences).with_spans(
        spans, days
    )


def _annotate_from_lists(
    rows: pd.DataFrame, lists: dict[File, pd.DataFrame], notation: Notation, sentences: list[str]
) -> Annotation:
    parts = []
    for file, bounds in lists.items():
        faults = Faults(file.name, sentences)
        parts.append(drop_backward_intervals(in_zone(bounds, rows["timestamp"].dt.tz, faults), faults))
    faults = Faults(" or ".join(file.name for file in lists), sentences)
    annotation = annotate_from_bounds(rows, pd.concat(parts, ignore_index=True), faults)
    if notation.reading > FIRST_READING:
        note_partly_labelled(rows, annotation, faults)
    return annotation


def _read_home(files: HomeFiles, timezone: str | None, notation: Notation) -> Home:
    zone = None if timezone is None else find_zone(timezone)
    sentences: list[str] = []

    def faults_of(file: File | None) -> Faults:
        return Faults(file.name if file and (files.activities or files.sensors) else "", sentences)

    faults = faults_of(files.events)
    rows, reader = read_events(files.events, notation, faults)
    _check_size(rows, files.events)
    lists = {file: read_activities(file, rows, notation, faults_of(file)) for file in files.activities}
    offsets = {file: each["offset"].to_numpy() for file, each in ({files.events: rows} | lists).items()}
    if zone is None and (timezone := reader.timezone or zone_from_offsets(offsets, faults)):
        zone = find_zone(timezone)

    rows = in_zone(rows, zone, faults)
    if reader.gives_intervals:
        rows = drop_backward_intervals(rows, faults).sort_values("timestamp", kind="stable")
        if rows.empty:
            raise LogError(f"Every interval in {files.events} ends before it starts. Check the order of its columns.")
    else:
        rows = in_time_order(rows, faults)
    annotation = _annotate_from_lists(rows, lists, notation, sentences) if lists else _annotate_from_log(rows, faults)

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
    rows = with_words_in_context(rows, numeric := sensors["numeric"].to_numpy())
    rows, states = split_states(rows, numeric, reader.keeps_states, bool(has_statistics), faults)
    home = Home(rows[COLUMNS], spans, sensors, annotation.days, sentences, timezone, states[COLUMNS])
    return home.with_meanings(find_meanings(home.reports(), sensors))


def _annotate_from_log(rows: pd.DataFrame, faults: Faults) -> Annotation:
    for column, annotate in (
        ("marker", annotate_from_markers),
        ("tasks", annotate_from_tasks),
        ("label", annotate_from_labels),
    ):
        if column in rows:
            return annotate(rows, faults)
    return annotate_from_bounds(rows, None, faults)


def _check_size(rows: pd.DataFrame, file: File) -> None:
    remedy = "Check that the column of sensors is the right one."
    limits.check_limit(file, rows["sensor"].nunique(), limits.SENSORS, "sensors", remedy)
    days = np.sort(pd.unique(rows["timestamp"].to_numpy().astype("datetime64[D]").view(np.int64)))
    recorded = np.diff(days).clip(max=limits.SILENT_DAYS).sum()
    limits.check_limit(file, recorded, limits.RECORDED_DAYS, "days", "Check its dates, or use a part of it.")
