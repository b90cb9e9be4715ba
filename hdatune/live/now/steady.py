"""From each moment's probabilities to an activity that an automation can rest on. Times are in minutes since 1970."""

import math
from collections.abc import Mapping

import numpy as np

from casas.simulation import Role
from hdatune.days.topics import AWAY, SLEEP
from hdatune.live.now.signs import Evidence

# What someone who uses an object is doing: the first of these groups of concepts for which the model has an activity.
TELLS: dict[str, list[tuple[str, ...]]] = {
    "bed": [("sleep", "nap")],
    "shower": [("shower",), ("wash",)],
    "seat": [("rest", "tv", "read")],
    "tv": [("tv",), ("rest",)],
    "desk": [("work",)],
    "table": [("eat", "meal", "breakfast", "lunch", "dinner")],
    "stove": [("cook",), ("meal", "breakfast", "lunch", "dinner")],
    "toothbrush": [("teeth",), ("wash",)],
}
# A contact or a button does not stay on while its object is in use, and motion may be of someone who passes by.
UNTELLING = ("contact", "button", "level", "motion")
# The likeliest of a telling sensor's activities gets this share of the belief. The current one counts so many times.
TOLD_SHARE, LOYALTY = 0.6, 2
# An appliance may be left on, so it tells only for so long. These ways are on only while someone is there.
TOLD_MINUTES, OCCUPYING = 20, ("pressure", "presence")
# So much less likely are an absence without a way out, and falling asleep while someone is up.
UNLIKELY = 0.02
# An activity is taken up at the first belief, and kept down to the second unless another leads by the third.
SURE, DOUBTFUL, LEAD = 0.45, 0.3, 0.15
# How long a change must stand: if it is told or the belief is strong, if it is neither, and if it is to unknown.
SHORT_WAIT, WAIT, UNSURE_WAIT, STRONG = 0.25, 1.0, 2.0, 0.6
SHORTEST, STILL = 1.5, 2.0
# While all is still, these hold once they have lasted so long. Some mean by "leaving" the moment, not the absence.
HELD_AFTER = {SLEEP: 0, AWAY: 15}


def told_activities(
    roles: Mapping[str, Role],
    classes: list[str],
    concepts: Mapping[str, Mapping[str, float]],
    topics: Mapping[str, str],
) -> dict[str, np.ndarray]:
    """Mark, for each telling sensor, the classes of which it tells."""
    found = {}
    for sensor, role in roles.items():
        if role.way in UNTELLING and (role.object, role.way) != ("shower", "motion"):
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
    """``activity`` is the number of a class, or None. ``doubted`` are the topics that an unsure model has weighed."""

    def __init__(self, topics: list[str], told: Mapping[str, np.ndarray], roles: Mapping[str, Role]) -> None:
        self._topics, self._told, self._roles = topics, told, roles
        self._is_away, self._is_sleep = (np.array(topics) == topic for topic in (AWAY, SLEEP))
        self.activity: int | None = None
        self.confidence, self.since, self.doubted = 0.0, -math.inf, {SLEEP, AWAY}
        self.teller: str | None = None
        # When the activity was taken up, when the last update was, and when it was challenged.
        self._shown, self._updated, self._challenged = -math.inf, -math.inf, math.inf

    @property
    def _is_asleep(self) -> bool:
        return self.activity is not None and self._topics[self.activity] == SLEEP

    def update(self, probabilities: np.ndarray, evidence: Evidence) -> None:
        time, telling = evidence.time, evidence.telling
        if telling and self._roles[telling].way not in OCCUPYING and time - evidence.onset > TOLD_MINUTES:
            telling = None
        belief = self._belief(probabilities, evidence, telling)
        if evidence.is_silent or (evidence.last_sign == -math.inf and not telling):
            self._take(None, time, time)
            self.doubted = {SLEEP, AWAY}
        elif not self._holds(evidence):
            self._weigh(belief, evidence, telling)
        self._updated, self.teller = time, None
        if self.activity is None:
            self.doubted |= {topic for topic, share in zip(self._topics, belief, strict=True) if share >= DOUBTFUL}
            return
        # A model that drifts while the activity holds has learnt nothing new.
        if belief.argmax() == self.activity or not self._holds(evidence):
            self.confidence = float(belief[self.activity])
        self.teller = telling if telling and self._told[telling][self.activity] else None

    def _belief(self, probabilities: np.ndarray, evidence: Evidence, telling: str | None) -> np.ndarray:
        has_stayed = evidence.has_left is False or bool(telling)
        is_up = evidence.is_up and not self._is_asleep
        is_unlikely = (self._is_away & has_stayed) | (self._is_sleep & is_up)
        belief = probabilities * np.where(is_unlikely, UNLIKELY, 1) + 1e-9
        belief /= belief.sum()
        if telling:
            told = belief * self._told[telling] * np.where(np.arange(len(belief)) == self.activity, LOYALTY, 1)
            belief *= 1 - TOLD_SHARE
            belief[told.argmax()] += TOLD_SHARE
        return belief

    def _holds(self, evidence: Evidence) -> bool:
        """Nobody wakes up, or comes home, without a sensor noticing."""
        if self.activity is None or self._challenged < math.inf:
            return False
        is_still = evidence.time - max(evidence.last_sign, evidence.onset) > STILL
        return is_still and evidence.time - self.since >= HELD_AFTER.get(self._topics[self.activity], math.inf)

    def _weigh(self, belief: np.ndarray, evidence: Evidence, telling: str | None) -> None:
        time, best, own = evidence.time, int(belief.argmax()), 0 if self.activity is None else belief[self.activity]
        rival = best if belief[best] >= max(SURE, own + LEAD) else self.activity if own >= DOUBTFUL else None
        if rival == self.activity:
            self._challenged = math.inf
            return
        if self._challenged == math.inf:
            cause = max(evidence.last_sign, evidence.onset)
            self._challenged = cause if cause >= self._updated else time
        is_clear = telling is not None or (belief[best] >= STRONG and not self._is_asleep)
        wait = UNSURE_WAIT if rival is None else SHORT_WAIT if is_clear else WAIT
        # While the bed is taken, it takes signs that go on to end the sleep.
        is_in_bed = self._is_asleep and not telling and any(self._told[name][self.activity] for name in evidence.on)
        if is_in_bed and evidence.last_sign - self._challenged < WAIT:
            self._challenged = math.inf if time - evidence.last_sign > STILL else self._challenged
            return
        if self.since == -math.inf or (time - self._challenged >= wait and time - self._shown >= SHORTEST):
            self._take(rival, time, self._challenged)

    def _take(self, activity: int | None, time: float, since: float) -> None:
        if activity != self.activity:
            # A first guess, made on no past, need not last.
            self._shown = time if self.since > -math.inf else -math.inf
            self.activity, self.since, self.doubted = activity, since, set()
        self._challenged = math.inf
