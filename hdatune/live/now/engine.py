"""Events in, the current activity out. A moment is in microseconds since 1970.

A finished minute is predicted once, as `predict` would. The open one is predicted again whenever a sensor changes it.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from casas.cleaning import find_zone
from hdatune.days.topics import AWAY, SLEEP, topics_of
from hdatune.errors import InputError
from hdatune.live.messages import MINUTE
from hdatune.live.now.clock import Clock, Time
from hdatune.live.now.recent import KEPT_MINUTES, Answered, Minute, Recent
from hdatune.live.now.scores import RunningScores
from hdatune.live.now.sensors import Sensors
from hdatune.live.now.signs import Evidence, Signs
from hdatune.live.now.state import Night, Now
from hdatune.live.now.steady import Steady, told_activities
from hdatune.methods.matrices import softmax
from hdatune.models.average import members_of
from hdatune.runs.days import concepts_in
from hdatune.runs.layout import DETAILS, outputs_folder, read_output
from hdatune.runs.run import Run
from hdatune.tasks.homes.schema import HomeSchema
from hdatune.tasks.homes.silences import NO_EVIDENCE
from hdatune.tasks.reading import input_errors

# Finished minutes wait to be predicted together, until there are so many or someone asks.
BATCH = 60
# Far more minutes than a model's smoothing and its cost of a change reach.
WARMING = 6 * 60
# An event that is no later than this may count from the present.
LATEST = 5 * MINUTE
# Less than a microsecond, in minutes.
INSTANT = 1e-8
MOST_REASONS, REASON_MINUTES, CONFIDENCE_STEPS = 3, 5, 20


def looks_ahead(run: Run) -> bool:
    """Whether the run's model reads what happens after a minute, and so cannot tell the present."""
    run._require_home("The current activity")
    return any(each.feature_set.look_ahead for each in members_of(run._model[0]))


class Engine:
    """``time`` is the latest moment that it has been given. An earlier one counts as that."""

    def __init__(self, run: Run, timezone: str | None) -> None:
        if looks_ahead(run):
            raise InputError(
                f"The model in {run.path} looks ahead, so it cannot tell the present. Search again with --causal."
            )
        self._model, schema = run._model
        assert isinstance(schema, HomeSchema)
        self.schema = replace(schema, timezone=schema.timezone or timezone or _zone_of_log(run))
        with input_errors():
            self.clock = Clock(find_zone(self.schema.timezone) if self.schema.timezone else None)
        views = [each.feature_set for each in members_of(self._model)]
        self.sensors = Sensors(schema, max(view.event_window * (view.features == "events") for view in views))
        self.activities: list[str] = self._model.classes.tolist()
        self._scores, self._recent, self._result = RunningScores(self._model), Recent(self.clock), run.result
        self._concepts, self._topics, self._states = dict[str, dict[str, float]](), dict[str, str](), dict[str, str]()
        self._learn(self.activities)
        roles = dict(zip(self.sensors.followers, schema.roles, strict=True))
        told = told_activities(roles, self.activities, self._concepts, self._topics)
        self._steady = Steady([self._states.get(name, "") for name in self.activities], told, roles)
        self._signs = Signs(schema, self.sensors.followers, list(told), self.sensors.dead)
        self.time: int | None = None
        # The first minute that is not finished, and the first that is worth predicting.
        self._open = self._wanted = 0
        self._probabilities: np.ndarray | None = None
        self._night: tuple[int | None, Night | None] = (None, None)
        if run._answers is not None:
            self.correct(run._answers)

    def _learn(self, names: list[str]) -> None:
        """A nap is no part of the night's sleep, but whoever takes one is asleep."""
        self._concepts |= concepts_in(self._result, {*names} - {*self._concepts})
        self._topics = topics_of(self._concepts)
        self._states = {name: SLEEP for name, own in self._concepts.items() if own.get("nap") == 1} | self._topics

    def is_new(self, sensor: str) -> bool:
        return sensor not in self.sensors.names and sensor not in self.schema.left_out

    def expect(self, moment: int) -> None:
        """Nobody will ask before that moment, so the minutes long before it need no prediction."""
        self._wanted = max(self._wanted, moment // MINUTE - KEPT_MINUTES - WARMING)

    def add(self, moment: int, sensor: str, value: str, is_restated: bool) -> None:
        if self.time is None:
            self.time, self._open = moment, moment // MINUTE
            self._signs.begin(self._open)
        self.time = max(moment, self.time)
        if self.time // MINUTE - self._open >= BATCH:
            self._finish(self.time // MINUTE)
        if name := self.sensors.add(self.time, sensor, value, not is_restated):
            self._signs.notice(name, self.time / MINUTE)
            self._probabilities = None

    def correct(self, answers: pd.DataFrame) -> None:
        rows = answers.loc[answers["activity"].fillna("") != "", ["start", "end", "activity"]].to_numpy(dtype=object)
        found = [Answered(self._minute_from(start), self._minute_from(end), str(name)) for start, end, name in rows]
        self._learn([each.activity for each in found])
        self._recent.answers, self._night = found, (None, None)

    def _minute_from(self, time: Time) -> int:
        return -(-self.clock.read(time) // MINUTE)

    def now(self, moment: int) -> Now:
        if self.time is None:
            return Now()
        self.time = max(moment, self.time)
        steady, evidence = self._steady, self._present(self.time)
        steady.update(self._current(), evidence)
        if self._night[0] != self._open:
            self._night = self._open, self._recent.last_night(self._topics)
        now = Now(last_night=self._night[1], unusually_quiet=evidence.is_unusually_quiet)
        if answer := self._recent.answer_at(self._open):
            now = replace(now, activity=answer.activity, confidence=1.0, since=self.clock.shown(answer.first))
        elif steady.activity is not None:
            now = replace(
                now,
                activity=self.activities[steady.activity],
                confidence=round(steady.confidence * CONFIDENCE_STEPS) / CONFIDENCE_STEPS,
                since=self.clock.shown(steady.since),
                because=self._reasons(evidence),
            )
        known = {*self._states.values()} - (set() if now.activity else steady.doubted)
        state = self._states.get(now.activity or "")
        asleep, away = (each == state if each in known else None for each in (SLEEP, AWAY))
        return replace(now, asleep=asleep, away=away)

    def timeline(self, is_plain: bool = False) -> pd.DataFrame:
        """One that ``is_plain`` has neither the answers nor the open minute."""
        present = None
        if self.time is not None:
            evidence = self._present(self.time)
            present = None if is_plain else self._minute(self._open, self._current(), evidence)
        if not (present or self._recent.minutes):
            return pd.DataFrame(columns=["start", "end", "activity", "confidence"])
        numbers, *told = self._recent.told(present, with_answers=not is_plain)
        return self.sensors.minutes(numbers, self.clock.zone).spans(np.arange(len(numbers)), *told)

    def dead(self) -> list[str]:
        if self.time is not None:
            self._present(self.time)
        return sorted(self.sensors.dead)

    def _present(self, moment: int) -> Evidence:
        self._finish(moment // MINUTE)
        self.sensors.find_dead(moment / MINUTE, self._signs.lived_in)
        return self._signs.at([moment / MINUTE])[0]

    def _current(self) -> np.ndarray:
        if self._probabilities is None:
            self._probabilities = self._predict(self._open, self._open + 1, keep=False)[0]
        return self._probabilities

    def _predict(self, first: int, stop: int, keep: bool) -> np.ndarray:
        minutes = self.sensors.minutes(np.arange(first, stop), self.clock.zone)
        return softmax(self._scores.of(minutes, keep) / self._model.temperature)

    def _finish(self, stop: int) -> None:
        """Predict the minutes before ``stop``, but for those that lie too far back to matter."""
        self.expect(stop * MINUTE)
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
            self.sensors.find_dead(self._open, self._signs.lived_in)
            self.sensors.forget(self._open)
            self._probabilities = None

    def _minute(self, number: int, probabilities: np.ndarray, evidence: Evidence) -> Minute:
        steady, best = self._steady.activity, probabilities.argmax()
        told = (
            (NO_EVIDENCE, 0.0) if evidence.is_silent else (self.activities[best], round(float(probabilities[best]), 4))
        )
        return Minute(number, *told, None if steady is None else self.activities[steady])

    def _reasons(self, evidence: Evidence) -> tuple[str, ...]:
        """The sensor that tells of the activity, and then those that noticed someone last."""
        followers, least = self.sensors.followers, evidence.last_sign - REASON_MINUTES
        noticed = {name: signs[-1] for name in self._signs.witnesses if (signs := followers[name].signs)}
        latest = sorted((name for name in noticed if noticed[name] >= least), key=noticed.__getitem__, reverse=True)
        return tuple(dict.fromkeys(filter(None, [self._steady.teller, *latest])))[:MOST_REASONS]


def _zone_of_log(run: Run) -> str | None:
    """Only the run's description of its days has it. A run of the first release has none."""
    file = outputs_folder(run.path) / DETAILS
    days = read_output(file).get("days") if file.is_file() else None
    return days[0].get("zone") if days else None
