"""Which sensors and activities of a source correspond to the target's. Either may stay unmatched."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from casas import OTHER_ACTIVITY
from casas.fileio import fold_name
from hdatune.models.home.profiles import Evidence, compare_use
from hdatune.models.home.sample import Sample
from hdatune.tasks.homes.logs import SourceHome

SENSOR_WEIGHTS = {"time of day": 1, "duration": 1, "rate": 1.5, "quiet around it": 1, "activities": 1.5, "coverage": 1}
# A name is a bonus on top of behaviour, so that sensors without one are not at a loss.
NAME_BONUS = 0.25
LEAST_SENSOR_STRENGTH = 0.45
LEAST_ACTIVITY_STRENGTH = 0.35
# Where most names are equal, one that differs is more likely another activity than another word for it.
LEAST_IN_SHARED_VOCABULARY = 0.6


@dataclass(frozen=True)
class Matches:
    """``strength`` has a row for each item of the source. ``fixed`` takes a row to a column, or to None."""

    strength: np.ndarray
    evidence: Evidence
    least: float
    fixed: dict[int, int | None]

    def pairs(self, noise: np.ndarray | float = 0) -> dict[int, int]:
        """Return the one-to-one assignment with the largest Σ (strength + noise − least), as row: column."""
        gain = (self.strength + noise - self.least).clip(0)
        pinned = {row: column for row, column in self.fixed.items() if column is not None}
        gain[list(self.fixed)] = 0
        gain[:, list(pinned.values())] = 0
        found = zip(*linear_sum_assignment(gain, maximize=True), strict=True)
        return pinned | {int(row): int(column) for row, column in found if gain[row, column] > 0}

    def describe(self, rows: list[str], columns: list[str]) -> list[dict[str, Any]]:
        pairs, described = self.pairs(), []
        for row, name in enumerate(rows):
            match: dict[str, Any] = {"source": name, "target": None, "strength": None, "evidence": {}}
            if (column := pairs.get(row)) is not None:
                match["target"] = columns[column]
                match["strength"] = round(min(float(self.strength[row, column]), 1), 2)
                match["evidence"] = {trait: round(float(each[row, column]), 2) for trait, each in self.evidence.items()}
            described.append(match)
        return described


def match_activities(
    home: SourceHome, source: Sample, target: Sample, names: np.ndarray | None
) -> tuple[Matches, dict[str, str]]:
    """Return the matches, and the name in the target for each activity of the source that is used.

    Equal names always match. Others have the strength ½ (similarity of ``names``) + ½ (mean similarity of behaviour),
    and match only if there are ``names``. If the homes share a vocabulary, which is when at least half of the target's
    names are the source's too, an unmatched activity is borrowed. Otherwise it may well be one that the target
    calls something else, and is left out.
    """
    ours, theirs = source.classes, target.classes
    spelt = {fold_name(name): column for column, name in enumerate(theirs)}
    exact = {name: column for column, name in enumerate(theirs)}
    fixed: dict[int, int | None] = {}
    for row, name in enumerate(ours):
        column = exact.get(name, spelt.get(fold_name(name)))
        if column is not None or name == OTHER_ACTIVITY or name in home.fixed_activities:
            fixed[row] = column
    equal = np.array([[fixed.get(row) == column for column in range(len(theirs))] for row in range(len(ours))])
    named = np.array([name != OTHER_ACTIVITY for name in theirs], dtype=bool)
    shared = 2 * equal[:, named].any(axis=0).sum() >= named.sum()

    evidence = source.activity_habits.compare(target.activity_habits)
    behaviour = np.mean(list(evidence.values()), axis=0)
    similarity = np.maximum(equal, 0.0 if names is None else names * named)
    strength = (similarity + behaviour * (named | equal.astype(bool))) / 2
    least = 1 if names is None else LEAST_IN_SHARED_VOCABULARY if shared else LEAST_ACTIVITY_STRENGTH
    matches = Matches(strength, {"name": similarity, **evidence}, least, fixed)
    borrowed = {name: name for name in ours if shared or name in home.fixed_activities}
    return matches, borrowed | {ours[row]: theirs[column] for row, column in matches.pairs().items()}


def match_sensors(
    home: SourceHome, source: Sample, target: Sample, translation: dict[str, str], guessed: np.ndarray
) -> Matches:
    """``guessed`` is (the target's profiled minutes, its classes): their labels, or else a forest's guess."""
    evidence = source.sensor_habits.compare(target.sensor_habits)
    shared = [name for name in target.classes if name in translation.values()]
    if len(shared) > 1:
        translated = source.labels.renamed([translation.get(name) for name in source.labels.classes])
        theirs = (translated.names(source.profiled)[:, None] == np.array(shared, dtype=object)).astype(np.float32)
        ours = guessed[:, [target.classes.index(name) for name in shared]]
        evidence |= compare_use((source.signals, target.signals), (theirs, ours))
    behaviour = np.average(list(evidence.values()), axis=0, weights=[SENSOR_WEIGHTS[trait] for trait in evidence])
    strength = behaviour + NAME_BONUS * home.sensor_names
    return Matches(strength, {"name": home.sensor_names, **evidence}, LEAST_SENSOR_STRENGTH, home.fixed_sensors)
