"""Events in, the current activity out."""

import math
import os
from dataclasses import replace
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

from casas.cleaning import find_zone, instants
from hdatune.days.topics import AWAY, SLEEP, topics_of
from hdatune.errors import InputError, unknown
from hdatune.live.messages import MINUTE
from hdatune.live.now.clock import Clock, Time
from hdatune.live.now.recent import KEPT_MINUTES, Answered, Minute, Recent
from hdatune.live.now.scores import RunningScores, members_of
from hdatune.live.now.sensors import SensorChanges, Sensors
from hdatune.live.now.signs import Evidence, Signs
from hdatune.live.now.state import Night, Now
from hdatune.live.now.steady import Steady, told_activities
from hdatune.methods.matrices import softmax
from hdatune.runs.days import concepts_in
from hdatune.runs.layout import DETAILS, outputs_folder, read_output
from hdatune.runs.run import Run, _found
from hdatune.tasks.homes.opening import as_log, open_home
from hdatune.tasks.homes.schema import HomeSchema
from hdatune.tasks.homes.silences import NO_EVIDENCE
from hdatune.tasks.reading import input_errors, reading_files

# Finished minutes wait to be predicted together, until there are so many or someone asks.
BATCH = 120
# Far more minutes than a model's smoothing and its cost of a change reach.
WARMING = 6 * 60
LATEST_MINUTES = 5
# Less than a microsecond, in minutes.
INSTANT = 1e-8
MOST_REASONS, REASON_MINUTES, CONFIDENCE_STEPS = 3, 5, 20


def looks_ahead(run: Run) -> bool:
    """Whether the run's model reads what happens after a minute, and so cannot tell the present."""
    run._require_home("The current activity")
    return any(each.feature_set.look_ahead for each in members_of(run._model[0]))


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
    sensors : list of str
        The names of the sensors that it reads.
    """

    def __init__(self, run: str | os.PathLike[str] | Run, timezone: str | None = None) -> None:
        run = run if isinstance(run, Run) else Run(run)
        if looks_ahead(run):
            raise InputError(
                f"The model in {run.path} looks ahead, so it cannot tell the present. Search again with --causal."
            )
        self._model, schema = run._model
        assert isinstance(schema, HomeSchema)
        self._schema = schema = replace(schema, timezone=schema.timezone or timezone or _zone_of_log(run))
        with input_errors():
            self._clock = Clock(find_zone(schema.timezone) if schema.timezone else None)
        views = [each.feature_set for each in members_of(self._model)]
        self._sensors = Sensors(schema, max(view.event_window * (view.features == "events") for view in views))
        self._scores, self._recent = RunningScores(self._model), Recent(self._clock)
        self.activities: list[str] = self._model.classes.tolist()
        self.sensors: list[str] = list(self._sensors.names)
        self._result, self._topics, self._states = run.result, dict[str, str](), dict[str, str]()
        concepts, roles = self._learn(self.activities), dict(zip(self._sensors.followers, schema.roles, strict=True))
        told = told_activities(roles, self.activities, concepts, self._topics)
        self._steady = Steady([self._states.get(name) for name in self.activities], told, roles)
        self._signs = Signs(schema, self._sensors.followers, list(told), self._sensors.dead)
        # The latest time in microseconds, the first minute that is not finished, and the first that is worth predicting.
        self._time: int | None = None
        self._open = self._wanted = 0
        self._probabilities: np.ndarray | None = None
        self._night: tuple[int, Night | None] = (0, None)
        if run._answers is not None:
            self.correct(run._answers)

    def _learn(self, names: list[str]) -> dict[str, dict[str, float]]:
        """A nap is no part of the night's sleep, but whoever takes one is asleep."""
        concepts = concepts_in(self._result, names)
        self._topics |= topics_of(concepts)
        self._states |= {name: SLEEP for name in concepts if concepts[name].get("nap") == 1} | self._topics
        return concepts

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
        self._add(self._clock.read(time), sensor, "unavailable" if value is None else str(value), not restated)

    def _add(self, moment: int, sensor: str, value: str, is_event: bool) -> None:
        moment = self._advance(moment)
        if moment // MINUTE - self._open >= BATCH:
            self._finish(moment // MINUTE)
        if name := self._sensors.add(moment, sensor, value, is_event):
            self._signs.notice(name, moment / MINUTE)
            self._probabilities = None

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
        with reading_files(self._schema.encoding):
            reports = open_home(as_log(_found(log)), None, self._schema.timezone, self._schema).reports()
        last = reports["timestamp"].iloc[-1].to_pydatetime()
        self._expect(self._clock.read(last))
        moments = instants(reports["timestamp"]).view(np.int64).tolist()
        for report in zip(moments, reports["sensor"], reports["value"], reports["is_event"], strict=True):
            self._add(*report)
        return last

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
        moment = max(self._clock.present(), self._time or 0) if time is None else self._clock.read(time)
        if self._time is None:
            return Now()
        steady, evidence = self._steady, self._present(self._advance(moment))
        steady.update(self._current(), evidence)
        if self._night[0] != self._open:
            self._night = self._open, self._recent.last_night(self._topics)
        now = Now(last_night=self._night[1], unusually_quiet=evidence.is_unusually_quiet)
        if answer := self._recent.answer_at(self._open):
            now = replace(now, activity=answer.activity, confidence=1.0, since=self._clock.shown(answer.first))
        elif steady.activity is not None:
            now = replace(
                now,
                activity=self.activities[steady.activity],
                confidence=round(float(steady.confidence) * CONFIDENCE_STEPS) / CONFIDENCE_STEPS,
                since=self._clock.shown(steady.since),
                because=self._reasons(evidence),
            )
        doubted = set() if now.activity else steady.doubted
        asleep, away = (
            None
            if state in doubted or state not in self._states.values()
            else self._states.get(now.activity or "") == state
            for state in (SLEEP, AWAY)
        )
        return replace(now, asleep=asleep, away=away)

    def timeline(self) -> pd.DataFrame:
        """Give the model's own activities of the last two days, up to the latest time that `add` or `now` was given.

        Returns
        -------
        DataFrame
            ``start``, ``end``, ``activity`` and ``confidence``: minute for minute what `Run.predict` gives.
        """
        if self._time is None:
            return pd.DataFrame(columns=["start", "end", "activity", "confidence"])
        evidence = self._present(self._time)
        numbers, *told = self._recent.told(self._minute(self._open, self._current(), evidence))
        return self._sensors.minutes(numbers, self._clock.zone).spans(np.arange(len(numbers)), *told)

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
        rows = answers.loc[answers["activity"].fillna("") != "", ["start", "end", "activity"]].to_numpy(dtype=object)
        found = [Answered(*(-(-self._clock.read(each) // MINUTE) for each in row[:2]), str(row[2])) for row in rows]
        self._learn([each.activity for each in found])
        self._recent.answers, self._night = found, (0, None)

    def sensor_changes(self) -> SensorChanges:
        """Tell how the home's sensors differ from those that the model knows.

        Returns
        -------
        SensorChanges
            ``new`` lists the sensors that it has never seen. ``dead`` lists those of its own that have been unavailable
            for an hour, or silent for a day and twice as long as ever in the search's log, while the home was lived in.
        """
        if self._time is not None:
            self._present(self._time)
        return SensorChanges(list(self._sensors.new), sorted(self._sensors.dead))

    def rename(self, old: str, new: str) -> None:
        """Let a sensor that was renamed or replaced count as the one that the model knows.

        Parameters
        ----------
        old, new : str
            The name so far, and the name from now on.
        """
        if old not in self._sensors.names:
            raise unknown("sensor", old, self.sensors)
        self._sensors.names[new] = self._sensors.names[old]
        self._sensors.new.pop(new, None)
        self.sensors = list(self._sensors.names)

    def _advance(self, moment: int) -> int:
        if self._time is None:
            self._time, self._open = moment, moment // MINUTE
            self._signs.begin(self._open)
        if moment < self._time - LATEST_MINUTES * MINUTE:
            early, late = (self._clock.shown(each / MINUTE) for each in (moment, self._time))
            raise InputError(
                f"The time {early} is before {late}, which was given already. Give the events in order of time, and "
                "when you play old ones, give `now` a time too."
            )
        self._time = max(moment, self._time)
        return self._time

    def _expect(self, moment: int) -> None:
        """Nobody will ask before that moment, so the minutes long before it need no prediction."""
        self._wanted = max(self._wanted, moment // MINUTE - KEPT_MINUTES - WARMING)

    def _present(self, moment: int) -> Evidence:
        self._finish(moment // MINUTE)
        self._sensors.find_dead(moment / MINUTE, self._signs.lived_in)
        return self._signs.at([moment / MINUTE])[0]

    def _current(self) -> np.ndarray:
        if self._probabilities is None:
            self._probabilities = self._predict(self._open, self._open + 1, keep=False)[0]
        return self._probabilities

    def _predict(self, first: int, stop: int, keep: bool) -> np.ndarray:
        minutes = self._sensors.minutes(np.arange(first, stop), self._clock.zone)
        return softmax(self._scores.of(minutes, keep) / self._model.temperature)

    def _finish(self, stop: int) -> None:
        """Predict the minutes before ``stop``, but for those that lie too far back to matter."""
        self._expect(stop * MINUTE)
        while (first := self._open) < stop:
            self._open = min(stop, self._wanted if first < self._wanted else first + BATCH)
            if first < self._wanted:
                self._signs.at([self._open - INSTANT])
                self._scores.forget()
                self._recent.minutes.clear()
            else:
                numbers, predicted = range(first, self._open), self._predict(first, self._open, keep=True)
                evidences = self._signs.at([number + 1 - INSTANT for number in numbers])
                for number, probabilities, evidence in zip(numbers, predicted, evidences, strict=True):
                    self._steady.update(probabilities, evidence)
                    self._recent.minutes.append(self._minute(number, probabilities, evidence))
            self._sensors.find_dead(self._open, self._signs.lived_in)
            self._sensors.forget(self._open)
            self._probabilities = None

    def _minute(self, number: int, probabilities: np.ndarray, evidence: Evidence) -> Minute:
        steady, best = self._steady.activity, probabilities.argmax()
        told = (
            (NO_EVIDENCE, 0.0) if evidence.is_silent else (self.activities[best], round(float(probabilities[best]), 4))
        )
        return Minute(number, *told, None if steady is None else self.activities[steady])

    def _reasons(self, evidence: Evidence) -> tuple[str, ...]:
        """The sensor that tells of the activity, and then those that noticed someone last."""
        followers, least = self._sensors.followers, evidence.last_sign - REASON_MINUTES
        noticed = {name: signs[-1] for name in self._signs.witnesses if (signs := followers[name].signs)}
        latest = sorted((name for name in noticed if noticed[name] >= least), key=noticed.__getitem__, reverse=True)
        return tuple(dict.fromkeys(filter(None, [self._steady.teller, *latest])))[:MOST_REASONS]


def _zone_of_log(run: Run) -> str | None:
    """Only the run's description of its days has it. A run of the first release has none."""
    file = outputs_folder(run.path) / DETAILS
    days = read_output(file).get("days") if file.is_file() else None
    return days[0].get("zone") if days else None
