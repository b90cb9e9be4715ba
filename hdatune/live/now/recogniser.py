"""The current activity for a Python program: its times, names and logs are checked here."""

import os
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from casas.cleaning import instants
from hdatune.errors import InputError, listing, unknown
from hdatune.live.messages import MINUTE, UNAVAILABLE
from hdatune.live.now.clock import Time
from hdatune.live.now.engine import LATEST, Engine
from hdatune.live.now.engine import looks_ahead as looks_ahead
from hdatune.live.now.state import Now, SensorChanges
from hdatune.runs.run import Run
from hdatune.tasks.homes.opening import as_log, open_home
from hdatune.tasks.reading import existing_file, reading_files

MOST_NEW_SENSORS = 1000


class Recogniser:
    """Takes a home's events as they happen, and tells the current activity from the past alone.

    Its memory and the time that a call takes do not grow with the events. Use it from one thread at a time.

    Parameters
    ----------
    run : str, path or Run
        A home's run from a search with ``causal=True``.
    timezone : str, optional
        The home's time zone, such as ``"Europe/Amsterdam"``, if the search was given none. By default it is that of
        the search's log. Without any, every time must be one on the home's clock, with no offset.

    Attributes
    ----------
    activities : list of str
        The activities that the model can tell.
    """

    def __init__(self, run: str | os.PathLike[str] | Run, timezone: str | None = None) -> None:
        self._engine = Engine(run if isinstance(run, Run) else Run(run), timezone)
        self._clock, self._new = self._engine.clock, dict[str, None]()
        self.activities: list[str] = [*self._engine.activities]

    def add(self, time: Time, sensor: str, value: Any, *, restated: bool = False) -> None:
        """Take one event. Events come in order of time, and one that is up to five minutes late counts from now.

        Parameters
        ----------
        time : datetime, str or float
            When it happened: a datetime, ISO 8601 text, or the seconds since 1970. One without an offset is on the
            home's clock.
        sensor : str
            The sensor's name, as in the search's log. The model ignores one that it does not know.
        value : str, number, bool or None
            Its new state or reading, such as ``"on"`` or ``21.5``. None means that it is unavailable.
        restated : bool, default False
            Whether this only tells the state that the sensor already had, as when a connection begins.
        """
        self._add(self._clock.read(time), sensor, UNAVAILABLE if pd.isna(value) else str(value), restated)

    def _add(self, moment: int, sensor: str, value: str, is_restated: bool) -> None:
        self._engine.add(self._in_order(moment), sensor, value, is_restated)
        if self._engine.is_new(sensor) and len(self._new) < MOST_NEW_SENSORS:
            self._new[sensor] = None

    def _in_order(self, moment: int) -> int:
        if self._engine.time is not None and moment < self._engine.time - LATEST:
            early, late = (self._clock.shown(each / MINUTE) for each in (moment, self._engine.time))
            raise InputError(
                f"The time {early} is before {late}, which was given already. Give the events in order of time, and "
                "when you play old ones, give `now` a time too."
            )
        return moment

    def play(self, log: Any) -> datetime:
        """Take all the events of a log, such as the history that leads up to the present.

        Parameters
        ----------
        log : path or data frame
            A log of the home, in any form that `Run.predict` reads. It begins no earlier than the events so far end.

        Returns
        -------
        datetime
            The time of its last event.
        """
        schema = self._engine.schema
        log = existing_file(Path(log), "log") if isinstance(log, str | os.PathLike) else as_log(log)
        with reading_files(schema.encoding):
            home = open_home(log, None, schema.timezone, schema)
        if not home.sensors.index.isin(self._engine.sensors.names).any():
            known = listing(self._engine.sensors.names)
            raise InputError(f"{log} has none of the model's sensors ({known}). Give it a log of the target home.")
        reports = home.reports()
        moments, last = instants(reports["timestamp"]).view(np.int64).tolist(), reports["timestamp"].iloc[-1]
        self._in_order(moments[0])
        self._engine.expect(self._clock.read(last))
        for report in zip(moments, reports["sensor"], reports["value"], ~reports["is_event"], strict=True):
            self._add(*report)
        return last.to_pydatetime()

    def now(self, time: Time | None = None) -> Now:
        """Tell what is going on. Ask after each event, and every few seconds in between, since time counts too.

        Parameters
        ----------
        time : datetime, str or float, optional
            The present, as in `add`. By default it is what the computer's clock says.

        Returns
        -------
        Now
            The activity and the states for automations. They are steadier than the minutes of `timeline`.
        """
        return self._engine.now(self._clock.present() if time is None else self._in_order(self._clock.read(time)))

    def timeline(self) -> pd.DataFrame:
        """Give the model's own activities of the last two days, up to the latest time that `add` or `now` was given.

        Returns
        -------
        DataFrame
            ``start``, ``end``, ``activity`` and ``confidence``: minute for minute what `Run.predict` gives.
        """
        return self._engine.timeline()

    def correct(self, answers: pd.DataFrame) -> None:
        """Say what really took place. An answer stands above the model in its own minutes, and teaches it nothing.

        Parameters
        ----------
        answers : DataFrame
            All the answers, with ``start``, ``end`` and ``activity``. They replace those so far, which at first are
            the run's. A later row overrides an earlier one, and an empty activity is left out.
        """
        if not isinstance(answers, pd.DataFrame) or not {"start", "end", "activity"} <= set(answers):
            raise InputError("The answers must be a data frame with the columns start, end and activity.")
        self._engine.correct(answers)

    def sensor_changes(self) -> SensorChanges:
        """Tell how the home's sensors differ from those that the model knows.

        Returns
        -------
        SensorChanges
            ``new`` lists the sensors that it has never seen. ``dead`` lists those of its own that have been unavailable
            for an hour, or silent for a day and twice as long as ever in the search's log, while the home was lived in.
        """
        return SensorChanges([*filter(self._engine.is_new, self._new)], self._engine.dead())

    def rename(self, old: str, new: str) -> None:
        """Let a sensor that was renamed or replaced count as the one that the model knows.

        Parameters
        ----------
        old, new : str
            The name so far, and the name from now on.
        """
        names = self._engine.sensors.names
        if old not in names:
            raise unknown("sensor", old, names)
        names[new] = names[old]
