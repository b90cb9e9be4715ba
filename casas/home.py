"""A home: its events in time order, its activities and its sensors."""

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from casas.cleaning.meanings import Meaning, find_meanings, with_levels
from casas.cleaning.overlap import joined_reports
from casas.cleaning.sensors import describe_sensors
from casas.cleaning.spans import OTHER_ACTIVITY, annotate_from_spans
from casas.cleaning.values import level_by_value, with_words_in_context
from casas.errors import LogError
from casas.fileio.files import FIRST_READING
from casas.readers.stored import with_common_categories, write_stored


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
        something and false if it is a switch. A fetched home also has ``title``, the friendly name.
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
        When each sensor is on. A `Meaning` has a ``rule``, and such parameters as its ``threshold``.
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

    def with_spans(self, spans: pd.DataFrame, labelled_days: np.ndarray) -> "Home":
        """Replace the activities.

        Parameters
        ----------
        spans : pandas.DataFrame
            The new ``spans``, in the home's time zone.
        labelled_days : numpy.ndarray of datetime64[D]
            The days whose gaps are `OTHER_ACTIVITY`.

        Returns
        -------
        Home
            The same home, with each event labelled anew.
        """
        spans = spans[spans["activity"] != OTHER_ACTIVITY].sort_values(["start", "end", "activity"], ignore_index=True)
        events, states = (
            rows if rows is None else rows.assign(activity=annotate_from_spans(rows, spans, labelled_days).activity)
            for rows in (self.events, self.states)
        )
        return replace(self, events=events, states=states, spans=spans, labelled_days=labelled_days)

    def joined(self, later: "Home") -> "Home":
        """Add another log of this home, such as a later download. What both have is there once.

        Parameters
        ----------
        later : Home
            The other log, read with this home's ``timezone``.

        Returns
        -------
        Home
            The events, activities and sensors of both. What "on" means is found again from the whole.

        Raises
        ------
        LogError
            If the two are in different time zones, or share no sensor.
        """
        if later.timezone != self.timezone:
            ours, theirs = (home.timezone or "no time zone" for home in (self, later))
            raise LogError(
                f"The home's times have {ours}, and those of the new events {theirs}. Write them as the earlier ones "
                "were written, or start again from all the events, with --timezone."
            )
        if self.sensors.index.intersection(later.sensors.index).empty:
            raise LogError("The new events have none of the home's sensors. Give a log of the same home.")
        said = self.sensors.replace("", None).combine_first(later.sensors).fillna("").sort_index()
        parts = with_common_categories([self.reports(), later.reports()], said.index)
        rows = joined_reports(parts[0], parts[1], said["numeric"].to_numpy(dtype=bool))
        # The levels that the old meanings gave no longer hold.
        levels = np.array([level_by_value(value) for value in rows["value"].cat.categories.tolist()])
        rows["level"] = levels[rows["value"].cat.codes]
        numeric = describe_sensors(rows, said.reset_index(), FIRST_READING)["numeric"].to_numpy()
        sensors = said.astype({"room": "str", "kind": "str"}).assign(numeric=numeric)
        rows = rows if self.meanings is None else with_words_in_context(rows, numeric)
        is_event = rows.pop("is_event")
        events, states = (rows[which].reset_index(drop=True) for which in (is_event, ~is_event))
        home = replace(self, events=events, states=states, sensors=sensors)
        spans = pd.concat([self.spans, later.spans]).drop_duplicates()
        home = home.with_spans(spans, np.union1d(self.labelled_days, later.labelled_days))
        return home if self.meanings is None else home.with_meanings(find_meanings(rows, sensors))

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Store the home as Parquet and JSON, which `read_home` reads back quickly, with nothing left to repair.

        Parameters
        ----------
        folder : str or path-like
            The folder, which is made if need be.
        """
        write_stored(Path(folder), vars(self))
