"""Telling firings that people cause from those of a timer or of chance. Times are in minutes."""

import math
from collections.abc import Collection, Mapping

import numpy as np

from casas import TimeSlices

DAY = 1440
LONGEST_PERIOD, PERIOD_TOLERANCE = 180, 0.2
# Sunset moves by up to about this much in a day.
CLOCK_TOLERANCE = 2.5
FEWEST_TIMED = 8
PARTS_OF_DAY, CONCENTRATION = 8, 4
NEAR, QUIET = 3, 10
# The shares of its firings at which a sensor of people has company beyond chance, and how likely each is.
COMPANY_SHARES, COMPANY_PRIOR = np.array([0, 0.2, 0.45, 0.7, 0.9]), np.array([0.1, 0.15, 0.2, 0.25, 0.3])
# Logarithms of Bayes factors: of a sensor that others are judged by, of all those together, and of a telling kind.
WITNESS, SIGN_OF_PEOPLE, KIND = 3, 10, 4
FEWEST_WITNESSES, QUIETEST = 3, 0.25
# To lose a sensor of people costs more than to keep one of chance, whose harm grows with its firings in a day.
LEAST_PROBABILITY, PROBABILITY_PER_FIRING = (0.04, 0.25), 0.03

_log_gamma = np.vectorize(math.lgamma, otypes=[float])


def follows_timer(firings: np.ndarray, may_keep_hours: bool) -> bool:
    """Whether it cycles evenly for half of its time, or if it ``may_keep_hours``, fires at the same times each day."""
    if len(firings) < FEWEST_TIMED:
        return False
    periods = np.diff(firings[::2])
    is_even = (np.abs(np.diff(periods)) <= PERIOD_TOLERANCE * periods[1:]) & (periods[1:] <= LONGEST_PERIOD)
    if is_even.sum() >= FEWEST_TIMED and periods[1:][is_even].sum() >= max(periods.sum(), DAY / 2) / 2:
        return True

    def share_recurring(interval: float) -> float:
        shifted = firings + np.array([[-interval], [interval]])
        found = firings.searchsorted(shifted + CLOCK_TOLERANCE) > firings.searchsorted(shifted - CLOCK_TOLERANCE)
        return float(found.any(axis=0).mean())

    # A sensor that is busy each evening also fires a day later, but just as well a little before or after that.
    is_daily = (
        np.ptp(firings) > 2 * DAY and share_recurring(DAY) >= 0.9 and share_recurring(DAY + 3 * CLOCK_TOLERANCE) < 0.5
    )
    return may_keep_hours and bool(is_daily)


def by_chance(firings: Mapping[str, np.ndarray], slices: TimeSlices, sensing: Collection[str]) -> list[str] | None:
    """Return the sensors that fire by chance, or None if no sensor shows people to judge the others by.

    Chance fires evenly round the clock, and takes no notice of other sensors. People sleep, and set off one sensor
    after another. So each sensor gets a Bayes factor B = R · C against chance, from its daily rhythm and from its
    company with the *witnesses*, which are the sensors whose own factor is large. A log of a few days shows
    too little rhythm. Its witnesses are the ``sensing`` ones and those with a partner, if they also have quiet hours.

    If a share π of this home's sensors tell of people, one does so with the probability πB / (πB + 1 − π). π is
    fitted by expectation maximisation, so a doubtful sensor is kept in a tidy home and left out of a cluttered one.
    """
    part = (slices.hours * PARTS_OF_DAY / 24).astype(int)
    rows = [slices.numbers.searchsorted(np.unique(own // 1)).clip(max=len(slices) - 1) for own in firings.values()]
    exposure = np.bincount(part, minlength=PARTS_OF_DAY)
    evidence = rhythm = np.array([_rhythm(own, part, exposure) for own in rows])
    is_sensing, is_known = np.array([name in sensing for name in firings], dtype=bool), np.zeros(len(rows), dtype=bool)
    if (rhythm - WITNESS).clip(min=0).sum() < SIGN_OF_PEOPLE:
        is_known = is_sensing | _have_partners(rows, len(slices))
        if is_known.sum() < FEWEST_WITNESSES:
            return None
        busy = np.unique(np.concatenate([own for own, known in zip(rows, is_known, strict=True) if known]))
        shares = (np.bincount(part[busy], minlength=PARTS_OF_DAY) / exposure.clip(1))[exposure > 0]
        if len(slices) < DAY / 2 or shares.min() > QUIETEST * shares.max():
            return None
    for _ in range(2):
        is_witness, witnesses = is_known | (evidence > WITNESS), np.zeros(len(slices), dtype=np.int32)
        for own in (own for own, counts in zip(rows, is_witness, strict=True) if counts):
            witnesses[_around(own, len(slices))] += 1
        covered = np.bincount(part[witnesses > 0], minlength=PARTS_OF_DAY)
        company = [
            _company(own, counts, witnesses, part, covered, exposure)
            for own, counts in zip(rows, is_witness, strict=True)
        ]
        evidence = rhythm + company
    factors, share = np.exp((evidence + KIND * is_sensing).clip(-50, 50)), 0.5
    for _ in range(50):
        probability = share * factors / (share * factors + 1 - share)
        share = (probability.sum() + 1) / (len(factors) + 2)
    daily = np.array([len(_starts(own)) for own in rows]) * DAY / len(slices)
    is_chance = probability < (PROBABILITY_PER_FIRING * daily).clip(*LEAST_PROBABILITY)
    return [name for name, holds in zip(firings, is_chance, strict=True) if holds]


def _rhythm(rows: np.ndarray, part: np.ndarray, exposure: np.ndarray) -> float:
    """Return log R. With n_k hours with a firing in part k of the day, which has the share e_k of the log, and a = 4:

    R = Γ(a) / Γ(a + n) · Π Γ(a e_k + n_k) / (Γ(a e_k) e_k^n_k), a Dirichlet-multinomial against the shares e_k.
    """
    hours = rows[np.diff(rows // 60, prepend=-1) > 0]
    counts, shares = np.bincount(part[hours], minlength=PARTS_OF_DAY)[exposure > 0], exposure[exposure > 0] / len(part)
    gains = _log_gamma(CONCENTRATION * shares + counts) - _log_gamma(CONCENTRATION * shares) - counts * np.log(shares)
    return math.lgamma(CONCENTRATION) - math.lgamma(CONCENTRATION + len(hours)) + float(gains.sum())


def _have_partners(rows: list[np.ndarray], size: int) -> np.ndarray:
    """Tell which sensors fire near some one other far more often than chance allows, among so many pairs."""
    from scipy import sparse, stats  # they are slow to load, and `predict` never comes here

    def marked(places: list[np.ndarray]) -> sparse.csr_array:
        bounds = np.cumsum([0, *map(len, places)])
        return sparse.csr_array((np.ones(bounds[-1]), np.concatenate(places), bounds), (len(places), size))

    if len(rows) < 2:
        return np.zeros(len(rows), dtype=bool)
    starts, near = marked([*map(_starts, rows)]), marked([_around(own, size) for own in rows])
    together = (starts @ near.T).tocoo()
    chances = stats.binom.sf(together.data - 1, starts.sum(axis=1)[together.row], near.mean(axis=1)[together.col])
    is_pair = (chances < 0.1 / len(rows) ** 2) & (together.row != together.col)
    return np.isin(np.arange(len(rows)), [together.row[is_pair], together.col[is_pair]])


def _starts(rows: np.ndarray) -> np.ndarray:
    return rows[np.diff(rows, prepend=-2 * QUIET) > QUIET]


def _around(rows: np.ndarray, size: int) -> np.ndarray:
    return np.unique((rows[:, None] + np.arange(-NEAR, NEAR + 1)).clip(0, size - 1))


def _company(
    rows: np.ndarray,
    is_witness: bool,
    witnesses: np.ndarray,
    part: np.ndarray,
    covered: np.ndarray,
    exposure: np.ndarray,
) -> float:
    """Return log C, from the firings that end a quiet spell.

    By chance, another witness fires near one with the probability q, the share of such minutes in that part of the
    day. With people it is q + s (1 − q). C is the ratio of the two likelihoods, averaged over s.
    """
    if is_witness:
        own = _around(rows, len(part))
        covered = covered - np.bincount(part[own[witnesses[own] == 1]], minlength=PARTS_OF_DAY)
    starts = _starts(rows)
    has_company, chance = witnesses[starts] > is_witness, ((covered + 1) / (exposure + 2))[part[starts]]
    gains = np.log1p(np.outer(COMPANY_SHARES, (1 / chance - 1)[has_company])).sum(axis=1)
    losses = (~has_company).sum() * np.log1p(-COMPANY_SHARES)
    return float(np.logaddexp.reduce(np.log(COMPANY_PRIOR) + gains + losses))
