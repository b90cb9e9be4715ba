"""The fitted home model: minutes in, an activity and a confidence out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from hdatune.models.heads.forest import VOTE_FLOOR, Forest
from hdatune.models.predictor import Model
from hdatune.tasks.homes.minutes import FeatureSet, Minutes
from hdatune.tasks.task import chunks


@dataclass(frozen=True)
class Member:
    """A forest that reads the target's ``sensors`` (None for all), and votes for the classes ``columns``."""

    forest: Forest
    sensors: tuple[int, ...] | None
    columns: list[int]
    weight: float


@dataclass(frozen=True)
class HomePredictor(Model):
    """``own`` knows the target alone and gives p; the ``joint`` members know a source too, and their mean is q.

    With s the ``source_share`` and Q the sum of q over the activities that the target has shown, one of those gets
    s q + (1 − s) Q p, and a borrowed one gets q. That is mixed with p as the members' weights fall short of 1.
    The score is its logarithm plus ``bias[hour]``.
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

    # The temperature is fixed, as a day's folds are too few to fit one.
    is_calibrated, reads_neighbours = False, True

    def scores(self, minutes: Any, which: np.ndarray) -> np.ndarray:
        shares = np.concatenate([self._shares(minutes, chunk) for chunk in chunks(which)])
        if self.smoothing:
            runs = np.split(shares, np.flatnonzero(np.diff(minutes.slices.numbers[which]) != 1) + 1)
            shares = np.concatenate([self._smooth(run) for run in runs])
        return np.log(shares + VOTE_FLOOR) + self.bias[minutes.slices.hours[which].astype(int)]

    def _shares(self, minutes: Minutes, rows: np.ndarray) -> np.ndarray:
        signals = minutes.slices.signals(rows, not self.feature_set.look_ahead)

        def votes(member: Member) -> np.ndarray:
            return member.weight * member.forest.shares(
                replace(self.feature_set, sensors=member.sensors).matrix(signals)
            )

        shares = np.zeros((len(rows), len(self.classes)), dtype=np.float32)
        for member in self.joint:
            shares[:, member.columns] += votes(member)
        if self.own is not None:
            shown, untrusted = shares[:, self.own.columns], 1 - sum(member.weight for member in self.joint)
            own_share = (1 - self.source_share) * shown.sum(axis=1, keepdims=True) + untrusted
            shares[:, self.own.columns] = self.source_share * shown + own_share * votes(self.own)
        return shares

    def _smooth(self, shares: np.ndarray) -> np.ndarray:
        """Average with weights exp(−minutes away / smoothing), over the past, and the future if it may look ahead."""
        steps = (1, -1) if self.feature_set.look_ahead else (1,)
        alpha = 1 - np.exp(-1 / self.smoothing)
        return np.mean([pd.DataFrame(shares[::step]).ewm(alpha=alpha).mean()[::step] for step in steps], axis=0)
