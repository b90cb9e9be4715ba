"""The minutes of one home that a fit may read."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from casas.features import Signals
from hdatune.models.home.profiles import Habits, activity_habits, sensor_habits
from hdatune.tasks.homes.minutes import Minutes
from hdatune.tasks.homes.splits import some_days
from hdatune.tasks.task import Labels

PROFILED_DAYS = 28
# Of each activity, for the methods that take a table.
TABLE_ROWS = 150
# Of each home, for those methods.
UNLABELLED_ROWS = 1000


@dataclass(frozen=True, eq=False)
class Sample:
    """Labels outside ``rows`` are never read. Those of the ``answered`` minutes are not of whole labelled days."""

    minutes: Minutes
    labels: Labels
    rows: np.ndarray
    answered: np.ndarray = field(default_factory=lambda: np.empty(0, dtype=int))

    @cached_property
    def has_whole_days(self) -> bool:
        codes = self.labels.codes[np.setdiff1d(self.rows, self.answered, assume_unique=True)]
        return len(np.unique(codes[codes >= 0])) > 1

    @cached_property
    def by_class(self) -> dict[str, np.ndarray]:
        codes = self.labels.codes[self.rows]
        return {self.labels.classes[code]: self.rows[codes == code] for code in np.unique(codes[codes >= 0])}

    @property
    def classes(self) -> list[str]:
        return list(self.by_class)

    @cached_property
    def profiled(self) -> np.ndarray:
        return some_days(self.rows, self.minutes.slices.days, PROFILED_DAYS)

    @cached_property
    def signals(self) -> Signals:
        """Those of the ``profiled`` minutes."""
        return self.minutes.slices.signals(self.profiled)

    @cached_property
    def sensor_habits(self) -> Habits:
        return sensor_habits(self.signals, self.minutes.slices.seconds_on(self.profiled))

    @cached_property
    def activity_habits(self) -> Habits:
        return activity_habits(list(self.by_class.values()), self.minutes.slices.hours)

    def shuffled(self, seed: int) -> "Sample":
        codes = self.labels.codes.copy()
        codes[self.rows] = np.random.default_rng(seed).permutation(codes[self.rows])
        return replace(self, labels=Labels(self.labels.classes, codes))


def draw(rows: np.ndarray, random: np.random.Generator, most: int, least: int = 1) -> np.ndarray:
    """Take at most ``most`` of the rows at random, and repeat them until there are ``least``."""
    return np.resize(random.permutation(rows)[:most], min(max(len(rows), least), most))
