"""How sensors and activities behave, in terms that mean the same in any home."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from scipy.ndimage import gaussian_filter1d

from casas.features import Signals

HOUR_SPREAD = 1.5
LOG_BINS, LOG_SPREAD = 12, 0.7
RATE_SCALE = 1.5
# An activity of a few minutes is no firm evidence of which sensors it uses.
DOUBT_MINUTES = 5

# For each trait, a similarity in [0, 1] with the source's items down and the target's across.
Evidence: TypeAlias = dict[str, np.ndarray]


@dataclass(frozen=True)
class Habits:
    """Each item (a sensor or an activity) has a row in each of the ``histograms``, and a ``share`` of all minutes."""

    histograms: dict[str, np.ndarray]
    share: np.ndarray

    def compare(self, target: "Habits") -> Evidence:
        """Shares a and b have the similarity exp(−|log a − log b| / 1.5)."""
        evidence = {trait: likeness(own, target.histograms[trait]) for trait, own in self.histograms.items()}
        return evidence | {"rate": np.exp(-np.abs(np.log(self.share[:, None] / target.share)) / RATE_SCALE)}


def likeness(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """Return 1 − Hellinger distance, 1 − √(1 − Σ √(p q)), between the normalised rows."""
    first, second = (np.sqrt(each / each.sum(axis=1, keepdims=True)) for each in (ours, theirs))
    return 1 - np.sqrt((1 - first @ second.T).clip(0))


def by_hour(hours: list[np.ndarray]) -> np.ndarray:
    counts = np.array([np.bincount(own.astype(int), minlength=24) for own in hours], dtype=float).reshape(-1, 24)
    return gaussian_filter1d(counts, HOUR_SPREAD, mode="wrap") + 1e-3


def _by_logarithm(values: list[np.ndarray]) -> np.ndarray:
    bins = (np.log1p(own).astype(int).clip(0, LOG_BINS - 1) for own in values)
    counts = np.array([np.bincount(own, minlength=LOG_BINS) for own in bins], dtype=float).reshape(-1, LOG_BINS)
    return gaussian_filter1d(counts, LOG_SPREAD) + 1e-3


def sensor_habits(signals: Signals, seconds_on: list[np.ndarray]) -> Habits:
    firings = [np.flatnonzero(column) for column in signals.fired.T]
    quiet_before, quiet_after = np.roll(signals.since.min(axis=1), 1), np.roll(signals.until.min(axis=1), -1)
    histograms = {
        "time of day": by_hour([signals.hour[rows] for rows in firings]),
        "duration": _by_logarithm(seconds_on),
        "quiet around it": np.hstack(
            [_by_logarithm([quiet[rows] for rows in firings]) for quiet in (quiet_before, quiet_after)]
        ),
    }
    return Habits(histograms, (signals.fired.sum(axis=0) + 0.5) / len(signals.hour))


def activity_habits(rows_by_class: list[np.ndarray], hours: np.ndarray) -> Habits:
    lengths = [np.diff(np.flatnonzero(np.diff(rows, prepend=-2) > 1), append=len(rows)) for rows in rows_by_class]
    counts = np.array([len(rows) for rows in rows_by_class], dtype=float)
    histograms = {"time of day": by_hour([hours[rows] for rows in rows_by_class]), "duration": _by_logarithm(lengths)}
    return Habits(histograms, counts / max(counts.sum(), 1))


def compare_use(signals: tuple[Signals, Signals], membership: tuple[np.ndarray, np.ndarray]) -> Evidence:
    """Compare sensors by the activities in which they are active; ``membership`` is (minutes, shared activities).

    With a_sc the minutes of activity c in which sensor s is active, and n_c all its minutes, "activities" compares
    the distributions a_sc / √n_c over c. "coverage" is Σ min / Σ max of the shares a_sc / n_c, which tells a sensor
    that every shower sets off from one that only some do.
    """
    affinity, coverage = [], []
    for own, member in zip(signals, membership, strict=True):
        active, sizes = own.active.T.astype(np.float32) @ member, member.sum(axis=0) + DOUBT_MINUTES
        affinity.append((active + sizes / sizes.sum()) / np.sqrt(sizes))
        coverage.append(active / sizes + 1e-3)
    ours, theirs = coverage[0][:, None], coverage[1][None]
    overlap = np.minimum(ours, theirs).sum(axis=2) / np.maximum(ours, theirs).sum(axis=2)
    return {"activities": likeness(*affinity), "coverage": overlap}
