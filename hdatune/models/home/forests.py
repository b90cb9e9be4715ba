"""Forests on the minutes of one home, or of two over their matched sensors."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import sklearn
from sklearn.ensemble import ExtraTreesClassifier

from hdatune.models.heads.extraction import check_head, extract_head
from hdatune.models.home.sample import draw
from hdatune.tasks.homes.minutes import FeatureSet, Minutes

MOST_ROWS, LEAST_ROWS = 400, 30
# One day shows each activity at one time, which other days will not keep to.
JITTER_HOURS = 1.0


class TrainingSet(NamedTuple):
    """One home's rows by activity, the ``sensors`` to read (None for all), and its ``weight`` in a shared activity."""

    minutes: Minutes
    by_class: dict[str, np.ndarray]
    sensors: tuple[int, ...] | None = None
    weight: float = 1.0


@dataclass(frozen=True)
class ForestSettings:
    """A forest that may be saved ``is_checked`` against its saved form."""

    feature_set: FeatureSet
    trees: int
    min_samples_leaf: int
    is_checked: bool = False

    def grow(self, homes: list[TrainingSet], random: np.random.Generator) -> ExtraTreesClassifier:
        """Every activity weighs the same, as it does in macro-F1. The forest's classes are the sorted names."""
        totals: Counter[str] = Counter()
        for home in homes:
            totals.update(dict.fromkeys(home.by_class, home.weight))
        code_of = {name: code for code, name in enumerate(sorted(totals))}
        features, codes, weights = [], [], []
        for home in homes:
            drawn = {name: draw(rows, random, MOST_ROWS, LEAST_ROWS) for name, rows in home.by_class.items()}
            signals = home.minutes.slices.signals(np.concatenate(list(drawn.values())), not self.feature_set.look_ahead)
            signals = replace(signals, hour=signals.hour + random.normal(0, JITTER_HOURS, len(signals.hour)))
            features.append(replace(self.feature_set, sensors=home.sensors).matrix(signals))
            for name, rows in drawn.items():
                codes += [code_of[name]] * len(rows)
                weights += [home.weight / totals[name] / len(rows)] * len(rows)
        X, y, trees, leaf = np.vstack(features), np.array(codes), self.trees, self.min_samples_leaf
        return extra_trees(X, y, np.array(weights) * len(weights), trees, leaf, random, self.is_checked)


def extra_trees(
    X: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray | None,
    trees: int,
    leaf: int,
    random: np.random.Generator,
    is_checked: bool = False,
) -> ExtraTreesClassifier:
    forest = ExtraTreesClassifier(trees, min_samples_leaf=leaf, random_state=int(random.integers(2**31)))
    with sklearn.config_context(skip_parameter_validation=True, assume_finite=True):
        forest.fit(X, y, weights)
    if is_checked:
        check_head(extract_head(forest), forest, X)
    return forest
