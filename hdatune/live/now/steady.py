"""From each moment's probabilities to an activity that an automation can rest on. Times are in minutes since 1970."""

import math
from collections.abc import Mapping

import numpy as np

from casas.simulation import Role
from hdatune.days.topics import AWAY, SLEEP
from hdatune.live.now.signs import OCCUPYING, Evidence

# What someone who uses an object is doing: the first of these groups of concepts for which the model has an activity.
TELLS = {
    "bed": [("sleep", "nap")],
    "shower": [("shower",), ("wash",)],
    "seat": [("rest", "tv", "read")],
    "tv": [("tv",), ("rest",)],
    "desk": [("work",)],
    "computer": [("work",)],
    "table": [("eat", "meal", "breakfast", "lunch", "dinner")],
    "stove": [("cook",), ("meal", "breakfast", "lunch", "dinner")],
    "toothbrush": [("teeth",), ("wash",)],
}
# A contact or a button does not stay on while its object is in use.
MOMENTARY = ("contact", "button", "level")
# A telling sensor's activities get this share of the belief, and the model's own probabilities the rest.
TOLD_SHARE = 0.65
# An appliance may be left on, so it tells only for so long.
TOLD_MINUTES = 20
# Being away is so much less likely if a bed or a seat is taken, or nobody has used a way out.
STAYED = 0.02
# An activity is taken up at the first belief, and kept down to the second unless another leads by the third.
SURE, DOUBTFUL, LEAD = 0.4, 0.2, 0.15
# How long a change must stand: if a telling sensor speaks for it, if only the model does, and if it is to unknown.
TOLD_WAIT, WAIT, UNSURE_WAIT = 0.25, 1.0, 3.0
SHORTEST, STIRRING = 1.5, 2.0


def told_activities(
    roles: Mapping[str, Role],
    classes: list[str],
    concepts: Mapping[str, Mapping[str, float]],
    topics: Mapping[str, str],
) -> dict[str, np.ndarray]:
    """Mark, for each telling sensor, the classes of which it tells."""
    found = {}
    for sensor, role in roles.items():
        if role.way in MOMENTARY or (role.way == "motion" and role.object != "shower"):
            continue
        for group in TELLS.get(role.object, []):
            marks = [any(concepts.get(name, {}).get(each, 0) >= 0.5 for each in group) for name in classes]
            # A walk from the bed to the toilet speaks of sleep too.
            marks = [
                mark and topics.get(name) not in ("toilet", AWAY) for mark, name in zip(marks, classes, strict=True)
            ]
            if any(marks):
                found[sensor] = np.array(marks)
                break
    return found


class Steady:
    """``activity`` is the number of a class, or None. ``doubted`` are the topics that an unsure model has considered."""

    def __init__(self, topics: list[str | None], told: Mapping[str, np.ndarray], roles: Mapping[str, Role]) -> None:
        self._topics, self._told, self._roles = topics, told, roles
        self._is_away = np.array([topic == AWAY for topic in topics])
        self.activity: int | None = None
        self.confidence, self.since, self.doubted = 0.0, -math.inf, {SLEEP, AWAY}
        self.teller: str | None = None
        self._shown, self._challenged = -math.inf, math.inf
        self._rival: int | None = None

    def update(self, probabilities: np.ndarray, evidence: Evidence) -> None:
        time, now = evidence.time, self.activity
        telling = evidence.telling
        if telling and self._roles[telling].way not in OCCUPYING and time - evidence.onset > TOLD_MINUTES:
            telling = None
        belief = self._belief(probabilities, evidence, telling)
        best = int(belief.argmax())
        if evidence.is_silent:
            self._take(None, time, time)
            self.doubted = {SLEEP, AWAY}
        elif now is not None and self._holds(now, evidence):
            self._challenged = math.inf
            self.confidence = max(self.confidence, belief[now]) if best != now else belief[now]
        else:
            own = 0 if now is None else belief[now]
            rival = best if belief[best] >= max(SURE, own + LEAD) else now if own >= DOUBTFUL else None
            is_told = rival is not None and telling is not None and bool(self._told[telling][rival])
            self._challenge(rival, time, evidence.onset if is_told else None)
            self.confidence = 0 if self.activity is None else belief[self.activity]
            if self.activity is None:
                doubts = {topic for topic, share in zip(self._topics, belief, strict=True) if share >= DOUBTFUL}
                self.doubted |= {topic for topic in doubts if topic}
        self.teller = telling if telling and self.activity is not None and self._told[telling][self.activity] else None

    def _belief(self, probabilities: np.ndarray, evidence: Evidence, telling: str | None) -> np.ndarray:
        has_stayed = evidence.has_left is False or (evidence.is_occupied and not evidence.has_left) or bool(telling)
        belief = probabilities * np.where(self._is_away & has_stayed, STAYED, 1) + 1e-9
        belief /= belief.sum()
        if telling:
            told = belief * self._told[telling]
            belief = (1 - TOLD_SHARE) * belief + TOLD_SHARE * told / told.sum()
        return belief

    def _holds(self, activity: int, evidence: Evidence) -> bool:
        """Nobody wakes up, or comes home, without a sensor noticing."""
        is_still = evidence.time - max(evidence.last_sign, evidence.onset) > STIRRING
        return is_still and self._topics[activity] in (SLEEP, AWAY) and self._challenged == math.inf

    def _challenge(self, rival: int | None, time: float, onset: float | None) -> None:
        if rival == self.activity:
            self._challenged = math.inf
            return
        if self._challenged == math.inf or (rival != self._rival and self.activity is None):
            self._challenged = time
        self._rival = rival
        if onset is not None and onset > self._shown - SHORTEST:
            is_due, began = time - onset >= TOLD_WAIT, onset
        else:
            is_due, began = time - self._challenged >= (UNSURE_WAIT if rival is None else WAIT), self._challenged
        is_first = self.since == -math.inf
        if is_first or (is_due and (self.activity is None or time - self._shown >= SHORTEST)):
            self._take(rival, time, max(began, self.since))

    def _take(self, activity: int | None, time: float, since: float) -> None:
        if activity != self.activity:
            self.activity, self._shown, self.since, self.confidence, self.doubted = activity, time, since, 0, set()
        self._challenged = math.inf
