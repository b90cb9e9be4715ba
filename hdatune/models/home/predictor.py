"""The fitted home model: minutes in, an activity and a confidence out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from hdatune.models.heads.forest import VOTE_FLOOR, Forest
from hdatune.models.home.episodes import EPISODE_FLOOR, with_neighbours
from hdatune.models.home.role_features import RoleFeatures
from hdatune.models.predictor import Model
from hdatune.tasks.homes.minutes import FeatureSet, Minutes
from hdatune.tasks.task import chunks


@dataclass(frozen=True)
class Member:
    """A forest that reads the target's ``sensors`` (None for all), and votes for the classes ``columns``.

    One that goes ``by_role`` reads the predictor's `RoleFeatures`.
    """

    forest: Forest
    sensors: tuple[int, ...] | None
    columns: list[int]
    weight: float
    by_role: bool = False


@dataclass(frozen=True)
class HomePredictor(Model):
    """``own`` knows the target alone and gives p; the ``joint`` members know a source too, and their mean is q.

    With s the ``source_share`` and Q the sum of q over the activities that the target has shown, one of those gets
    s q + (1 − s) Q p, and a borrowed one gets q. That is mixed with p as the members' weights fall short of 1.
    A minute's score is its logarithm plus ``bias[hour]``, and each change of activity costs ``switch_cost``.
    """

    feature_set: FeatureSet
    classes: np.ndarray
    own: Member | None
    joint: list[Member]
    source_share: float
    bias: np.ndarray
    smoothing: float
    temperature: float
    sources: Sequence[dict[str, Any]] = ()
    switch_cost: float = 0.0
    role_features: RoleFeatures | None = None
    # What the simulation showed of the activities and the sensors, for the result.
    findings: Mapping[str, Any] = field(default_factory=dict)

    # The temperature is fixed, as a day's folds are too few to fit one.
    is_calibrated, reads_neighbours = False, True

    def scores(self, minutes: Any, which: np.ndarray) -> np.ndarray:
        scores = self.own_scores(minutes, which)
        if not self.switch_cost:
            return scores
        runs = _unbroken(scores, minutes, which)
        return np.concatenate([with_neighbours(run, self.switch_cost, self.feature_set.look_ahead) for run in runs])

    def own_scores(self, minutes: Any, which: np.ndarray) -> np.ndarray:
        # After a search the same minutes are predicted for the days, the questions and the advice.
        if minutes not in self._remembered:
            self._remembered[minutes] = np.zeros(len(minutes), bool), np.zeros((len(minutes), len(self.classes)), "f4")
        is_known, known = self._remembered[minutes]
        for chunk in chunks(which[~is_known[which]]):
            known[chunk], is_known[chunk] = self.shares(minutes, chunk), True
        shares = known[which]
        if self.smoothing:
            shares = np.concatenate([self.smoothed(run) for run in _unbroken(shares, minutes, which)])
        return self.scored(shares, minutes.slices.hours[which])

    def scored(self, shares: np.ndarray, hours: np.ndarray) -> np.ndarray:
        floor = EPISODE_FLOOR if self.switch_cost else VOTE_FLOOR
        return np.log(shares + floor) + self.bias[hours.astype(int)]

    @cached_property
    def _remembered(self) -> WeakKeyDictionary[Minutes, tuple[np.ndarray, np.ndarray]]:
        return WeakKeyDictionary()

    def shares(self, minutes: Minutes, rows: np.ndarray) -> np.ndarray:
        signals = minutes.slices.signals(rows, not self.feature_set.look_ahead)
        by_role = self.role_features and self.role_features.matrix(minutes.slices, rows, signals=signals)

        def votes(member: Member) -> np.ndarray:
            X = by_role if member.by_role else replace(self.feature_set, sensors=member.sensors).matrix(signals)
            return member.weight * member.forest.shares(X)

        shares = np.zeros((len(rows), len(self.classes)), dtype=np.float32)
        for member in self.joint:
            shares[:, member.columns] += votes(member)
        if self.own is not None:
            shown, untrusted = shares[:, self.own.columns], 1 - sum(member.weight for member in self.joint)
            own_share = (1 - self.source_share) * shown.sum(axis=1, keepdims=True) + untrusted
            shares[:, self.own.columns] = self.source_share * shown + own_share * votes(self.own)
        return shares

    def smoothed(self, shares: np.ndarray) -> np.ndarray:
        """Average with weights exp(−minutes away / smoothing), over the past, and the future if it may look ahead."""
        steps = (1, -1) if self.feature_set.look_ahead else (1,)
        alpha = 1 - np.exp(-1 / self.smoothing)
        return np.mean([pd.DataFrame(shares[::step]).ewm(alpha=alpha).mean()[::step] for step in steps], axis=0)


def _unbroken(values: np.ndarray, minutes: Minutes, which: np.ndarray) -> list[np.ndarray]:
    return np.split(values, np.flatnonzero(np.diff(minutes.slices.numbers[which]) != 1) + 1)
