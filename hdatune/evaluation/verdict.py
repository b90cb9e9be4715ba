"""Whether the source helped, judged on rows that chose nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from hdatune.metrics import Guess, from_tally, tally
from hdatune.tasks.task import HeldOut

SWAPS = 2000
MOST_UNITS = 1000
NORMAL_QUANTILE = 1.96
# An interval that reaches no further than this from its middle settles whether a source matters.
SETTLING_MARGIN = 0.05


@dataclass(frozen=True)
class Gain:
    """A difference in score, with its 95% interval."""

    difference: float
    low: float
    high: float

    @classmethod
    def between(cls, difference: float, low: float, high: float) -> "Gain":
        """Scores lie from 0 to 1, so no gain lies further out."""
        return cls(difference, max(round(low, 12), -1.0), min(round(high, 12), 1.0))

    @property
    def margin(self) -> float:
        return (self.high - self.low) / 2

    @property
    def is_unsettled(self) -> bool:
        """Whether it may be none at all, and may as well be one that matters."""
        return self.low <= 0 <= self.high and self.margin > SETTLING_MARGIN


class Interval(NamedTuple):
    low: float
    high: float


def wilson(rate: float, trials: float) -> Interval:
    slack = NORMAL_QUANTILE**2 / trials
    reach = (slack * rate * (1 - rate) + slack**2 / 4) ** 0.5
    return Interval(*(round(float((rate + slack / 2 + side * reach) / (1 + slack)), 12) for side in (-1, 1)))


def interval(metric: str, parts: Sequence[HeldOut], guesses: Sequence[Guess], seed: int) -> Interval:
    """Return a 95% interval for one model's mean score over the ``parts``, by the Bayesian bootstrap of their units.

    That is too narrow at a score of 1, and where a class lies in few units, as in a day of a home. So it is widened
    to Wilson's interval for as many `trials` as the units are worth.
    """
    random, scores = np.random.default_rng(seed), np.zeros(SWAPS + 1)
    for part, guess in zip(parts, guesses, strict=True):
        counts = tally(part.labels, guess, _units(part))
        weights = random.exponential(size=(SWAPS + 1, len(counts)))
        weights[0] = 1  # what was observed
        scores += from_tally(metric, np.tensordot(weights, counts, axes=1)) / len(parts)
    by_class = metric in ("balanced_accuracy", "roc_auc")
    worth = sum(trials(part.labels, part.units, by_class) for part in parts)
    ends = [*np.quantile(scores, [0.025, 0.975]), *wilson(scores[0].clip(0, 1), worth)]
    return Interval(*np.round([min(ends), max(ends)], 12).clip(0, 1).tolist())


def trials(labels: np.ndarray, units: np.ndarray, by_class: bool) -> float:
    """A mean of the rates of K classes, which lie in n_c units each, is as uncertain as a rate of K² / Σ (1 / n_c)."""
    n_units = len(set(units))
    if not by_class:
        return n_units
    counts = pd.Series(units).groupby(labels).nunique()
    return min(n_units, len(counts) ** 2 / (1 / counts).sum())


def _units(part: HeldOut) -> np.ndarray:
    return pd.factorize(part.units)[0] % MOST_UNITS


def compare(
    metric: str,
    parts: Sequence[HeldOut],
    ours: Sequence[Guess],
    theirs: Sequence[Guess],
    seed: int,
    inflation: float = 1.0,
) -> Gain:
    """Compare two models' predictions by the mean over ``parts`` of their difference in score.

    The margin is the greatest of three, each of which holds where another fails.

    1. If the models are equally good, swapping their predictions on a unit is as likely as not. Take the 95th
       percentile of the absolute difference under random swaps, plus one row's worth as a correction for continuity.
       So the interval excludes 0 only if this paired randomisation test rejects at 5%; for accuracy on independent
       rows, that is McNemar's exact test. For ROC AUC a unit's placements are swapped and not its probabilities, so
       the two models need not share a scale.
    2. Swaps never reach beyond the units that were seen, which is too little if those are a few groups. Take
       Student's interval, with the variance of a Bayesian bootstrap of the units times (n + 1) / (n − 1).
    3. Models that agree on n rows may yet differ on a share z² / (n + z²) of all rows (Tango 1998).

    The variance behind the first two is multiplied by the ``inflation``.
    """
    random = np.random.default_rng(seed)
    swaps, draws, n_units = np.zeros(SWAPS + 1), np.zeros(SWAPS), 0
    for part, our_guess, their_guess in zip(parts, ours, theirs, strict=True):
        first, second = (tally(part.labels, guess, _units(part)) for guess in (our_guess, their_guess))
        swapped = random.integers(0, 2, (SWAPS + 1, len(first))).astype(float)
        swapped[0] = 0  # what was observed
        moved = np.tensordot(swapped, second - first, axes=1)
        swaps += from_tally(metric, first.sum(axis=0) + moved) - from_tally(metric, second.sum(axis=0) - moved)
        weights = random.exponential(size=(SWAPS, len(first)))
        draws += np.subtract(*(from_tally(metric, np.tensordot(weights, each, axes=1)) for each in (first, second)))
        n_units += len(first)
    swaps, draws, freedom = (swaps / len(parts)).round(12), draws / len(parts), n_units - 1
    by_swaps = np.quantile(np.abs(swaps), 0.95, method="higher") + 1 / sum(len(part.rows) for part in parts)
    by_student = stdtrit(freedom, 0.975) * draws.std() * (1 + 2 / freedom) ** 0.5 if freedom else np.inf
    unseen = wilson(0, sum(trials(part.labels, part.rows, by_class=metric != "accuracy") for part in parts)).high
    observed, margin = float(swaps[0]), float(max(inflation**0.5 * max(by_swaps, by_student), unseen))
    return Gain.between(observed, observed - margin, observed + margin)


def verdict(over_target_only: Gain, over_shuffled: Gain) -> str:
    """A source helped only if the gain also vanishes when its labels are shuffled."""
    if over_target_only.high < 0:
        return "hurt"
    return "helped" if over_target_only.low > 0 and over_shuffled.low > 0 else "no_difference"
