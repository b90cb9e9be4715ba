"""Whether the source helped, judged on rows that chose nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from hdatune.metrics import Guess, from_tally, tally
from hdatune.tasks.task import HeldOut

SWAPS = 2000
MOST_UNITS = 1000
NORMAL_QUANTILE = 1.96


@dataclass(frozen=True)
class Gain:
    """A difference in score, with its 95% interval."""

    difference: float
    low: float
    high: float


class Interval(NamedTuple):
    low: float
    high: float


def interval(metric: str, parts: Sequence[HeldOut], guesses: Sequence[Guess], seed: int) -> Interval:
    """Return a 95% interval for one model's mean score over the ``parts``, by the Bayesian bootstrap of their units.

    That is too narrow at a score of 1, and where a class lies in few units, as in a day of a home. So it is widened
    to Wilson's interval for as many `_trials` as the units are worth.
    """
    random, scores = np.random.default_rng(seed), np.zeros(SWAPS + 1)
    for part, guess in zip(parts, guesses, strict=True):
        counts = tally(part.labels, guess, _units(part))
        weights = random.exponential(size=(SWAPS + 1, len(counts)))
        weights[0] = 1  # what was observed
        scores += from_tally(metric, np.tensordot(weights, counts, axes=1)) / len(parts)
    observed, slack = scores[0].clip(0, 1), NORMAL_QUANTILE**2 / sum(_trials(metric, part) for part in parts)
    reach = np.sqrt(slack * observed * (1 - observed) + slack**2 / 4)
    ends = [*np.quantile(scores, [0.025, 0.975]), *(observed + slack / 2 + np.array([-reach, reach])) / (1 + slack)]
    return Interval(*np.round([min(ends), max(ends)], 12).clip(0, 1).tolist())


def _trials(metric: str, part: HeldOut) -> float:
    """A mean of the rates of K classes, which lie in n_c units each, is as uncertain as a rate of K² / Σ (1 / n_c)."""
    n_units = len(set(part.units))
    if metric not in ("balanced_accuracy", "roc_auc"):
        return n_units
    by_class = pd.Series(part.units).groupby(part.labels).nunique()
    return min(n_units, len(by_class) ** 2 / (1 / by_class).sum())


def _units(part: HeldOut) -> np.ndarray:
    return pd.factorize(part.units)[0] % MOST_UNITS


def compare(metric: str, parts: Sequence[HeldOut], ours: Sequence[Guess], theirs: Sequence[Guess], seed: int) -> Gain:
    """Compare two models' predictions by the mean over ``parts`` of their difference in score.

    If the models are equally good, swapping their predictions on a unit is as likely as not. The margin is
    the 95th percentile of the absolute difference under random swaps, plus one row's worth as a correction for
    continuity. So the interval excludes 0 only if this paired randomisation test rejects at 5%; for accuracy on
    independent rows, that is McNemar's exact test. For ROC AUC a unit's placements are swapped and not its
    probabilities, so the two models need not share a scale.
    """
    random = np.random.default_rng(seed)
    differences = np.zeros(SWAPS + 1)
    for part, our_guess, their_guess in zip(parts, ours, theirs, strict=True):
        units = _units(part)
        first, second = tally(part.labels, our_guess, units), tally(part.labels, their_guess, units)
        swapped = random.integers(0, 2, (SWAPS + 1, len(first))).astype(float)
        swapped[0] = 0  # what was observed
        moved = np.tensordot(swapped, second - first, axes=1)
        differences += from_tally(metric, first.sum(axis=0) + moved) - from_tally(metric, second.sum(axis=0) - moved)
    differences = (differences / len(parts)).round(12)
    observed, margin = float(differences[0]), float(np.quantile(np.abs(differences), 0.95, method="higher"))
    margin += 1 / sum(len(part.rows) for part in parts)
    return Gain(observed, round(observed - margin, 12), round(observed + margin, 12))


def verdict(over_target_only: Gain, over_shuffled: Gain) -> str:
    """A source helped only if the gain also vanishes when its labels are shuffled."""
    if over_target_only.high < 0:
        return "hurt"
    return "helped" if over_target_only.low > 0 and over_shuffled.low > 0 else "no_difference"
