"""How one source lines up with the target: its matched sensors and activities, and how well it fits."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from hdatune.metrics import score
from hdatune.models.home.forests import ForestSettings, TrainingSet
from hdatune.models.home.matching import Matches, match_activities, match_sensors
from hdatune.models.home.sample import Sample, draw
from hdatune.tasks.homes.logs import SourceHome
from hdatune.tasks.homes.minutes import FeatureSet

QUICK_FOREST = ForestSettings(FeatureSet(), trees=30, min_samples_leaf=2)
JUDGED_ROWS = 60
FIT_SCALE = 0.04


def guess_labels(target: Sample, seed: int) -> np.ndarray:
    """Return, one-hot, the label of each profiled minute, or the guess of a forest on the target alone."""
    if not target.classes:
        return np.empty((len(target.profiled), 0), dtype=np.float32)
    forest = QUICK_FOREST.grow([TrainingSet(target.minutes, target.by_class)], np.random.default_rng(seed))
    codes = forest.predict(QUICK_FOREST.feature_set.matrix(target.signals))
    for code, rows in enumerate(target.by_class.values()):
        codes[np.isin(target.profiled, rows)] = code
    return np.eye(len(target.classes), dtype=np.float32)[codes]


def fit_of(target: Sample, guess: Callable[[np.ndarray], np.ndarray], random: np.random.Generator) -> float:
    """Return the macro-F1 on equally many minutes of each of the target's L activities, rescaled so that 1 / L is 0."""
    rows = np.concatenate([draw(own, random, JUDGED_ROWS, JUDGED_ROWS) for own in target.by_class.values()])
    chance = 1 / len(target.classes)
    return max(0.0, (score("macro_f1", target.labels.names(rows), guess(rows)) - chance) / (1 - chance))


@dataclass(frozen=True)
class Alignment:
    """``translation`` gives the name in the target for each activity of the source that is used."""

    name: str
    source: Sample
    target: Sample
    sensors: Matches
    activities: Matches
    translation: dict[str, str]
    seed: int

    @classmethod
    def between(
        cls, home: SourceHome, source: Sample, target: Sample, names: np.ndarray | None, guessed: np.ndarray, seed: int
    ) -> "Alignment":
        activities, translation = match_activities(home, source, target, names)
        sensors = match_sensors(home, source, target, translation, guessed)
        return cls(home.name, source, target, sensors, activities, translation, seed)

    @cached_property
    def by_class(self) -> dict[str, np.ndarray]:
        """The source's minutes under the target's names."""
        joined: dict[str, list[np.ndarray]] = {}
        for name, new_name in self.translation.items():
            joined.setdefault(new_name, []).append(self.source.by_class[name])
        return {name: np.sort(np.concatenate(joined[name])) for name in sorted(joined)}

    @cached_property
    def translated(self) -> Sample:
        """The source with its matched activities renamed, and the others as they are."""
        labels = self.source.labels
        return replace(
            self.source, labels=labels.renamed([self.translation.get(name, name) for name in labels.classes])
        )

    def columns(self, noise: np.ndarray | float = 0) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """Return the matched sensors of the source and of the target, pair by pair."""
        pairs = self.sensors.pairs(noise)
        return tuple(pairs), tuple(pairs.values())

    @cached_property
    def fit(self) -> float:
        """How well the source alone explains the target, from 0 to 1.

        It is `fit_of` a forest that knows only the source. Without labelled days it is the matched sensors' total
        strength over the larger home's number of sensors, so that a home gains nothing by having many.
        """
        theirs, ours = self.columns()
        if not ours or len(self.by_class) < 2:
            return 0.0
        if not self.target.has_whole_days:
            return float(self.sensors.strength[theirs, ours].clip(max=1).sum() / max(self.sensors.strength.shape))
        known = {name: rows for name, rows in self.by_class.items() if name in self.target.by_class}
        if len(known) < 2:
            return 0.0
        random = np.random.default_rng(self.seed)
        forest = QUICK_FOREST.grow([TrainingSet(self.source.minutes, known, theirs)], random)
        names, feature_set = np.array(list(known), dtype=object), replace(QUICK_FOREST.feature_set, sensors=ours)
        return fit_of(
            self.target, lambda rows: names[forest.predict(self.target.minutes.features(rows, feature_set))], random
        )

    def describe(self) -> dict[str, Any]:
        activities = self.activities.describe(self.source.classes, self.target.classes)
        for match in activities:
            match["borrowed"] = match["target"] is None and match["source"] in self.translation
            match["target"] = self.translation.get(match["source"])
        sensors = self.sensors.describe(self.source.minutes.sensors, self.target.minutes.sensors)
        return {"source": self.name, "fit": round(self.fit, 3), "sensors": sensors, "activities": activities}


def weigh(alignments: list[Alignment]) -> np.ndarray:
    """Return weights in proportion to exp(fit / 0.04). A source that does not fit at all gets none."""
    fits = np.array([alignment.fit for alignment in alignments])
    weights = np.exp(fits / FIT_SCALE) * (fits > 0)
    return weights / weights.sum() if weights.any() else weights
