"""Whether two columns of numbers hold the same quantity, and in which units.

Distributions are compared by their Kolmogorov–Smirnov distance, which is 0 if they are the same and 1 if they do not
overlap. Populations differ, so a large distance alone is no sign of another unit. The less a conversion is to be
expected, the further apart the values must lie without it, and the closer with it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from hdatune.tasks.tables.matching.columns import Column
from hdatune.tasks.tables.matching.matches import Match
from hdatune.tasks.tables.matching.units import COMMON, POWERS_OF_TEN, Conversion, are_comparable, suggested

ALIKE, CLOSE, NEAR, SHIFTED, FAR, APART = 0.1, 0.2, 0.35, 0.5, 0.65, 0.9
# Fewer values, or fewer different ones, show no unit.
FEWEST_VALUES, FEWEST_DISTINCT = 15, 8
# By how much two spreads of one quantity may differ.
MOST_SPREAD = 10
# A spread that is small beside the values themselves.
NARROW = 0.2
MILLIONTHS, COMMONEST = 10**6, 12
GUESSED = "its unit is guessed from its values"


def distance(a: np.ndarray, b: np.ndarray) -> float:
    """Both samples are sorted. Values that differ only by the rounding of a conversion count as equal."""
    slack = 1e-5 * np.abs(b[[len(b) // 10, -1 - len(b) // 10]]).max()
    slack = min(slack, 1e-3 * (b[-1] - b[0]) or slack)
    leads = (
        (np.arange(1, len(x) + 1) / len(x) - y.searchsorted(x + slack, "right") / len(y)).max()
        for x, y in ((a, b), (b, a))
    )
    return float(max(0, *leads))


def chance(a: np.ndarray, b: np.ndarray) -> float:
    """Return about the distance that two samples of these sizes have if they are of one distribution."""
    return float(np.sqrt(1 / len(a) + 1 / len(b)))


class Comparison(NamedTuple):
    """The ``gap`` is the distance that remains, less chance. If it ``is_fitted``, the conversion was made to fit."""

    match: Match
    gap: float = 0.0
    is_fitted: bool = False


@dataclass(frozen=True)
class Samples:
    """The source's values and the target's, both sorted."""

    ours: np.ndarray
    theirs: np.ndarray

    @classmethod
    def of(cls, source: Column, target: Column) -> "Samples":
        """Where amounts are mostly zero, only the others can tell a unit or a meaning."""
        whole = source.sample, target.sample
        rest = [sample[sample != 0] for sample in whole]
        is_sparse = all(FEWEST_VALUES <= len(part) < len(own) / 2 for part, own in zip(rest, whole, strict=True))
        return cls(*rest) if is_sparse and min(source.n_distinct, target.n_distinct) > 2 else cls(*whole)

    def distance(self, conversion: Conversion | None = None) -> float:
        return distance(conversion(self.ours) if conversion else self.ours, self.theirs)

    def gap(self, conversion: Conversion | None = None) -> float:
        return max(self.distance(conversion) - chance(self.ours, self.theirs), 0)


def compare_numbers(source: Column, target: Column, is_calm: bool = False) -> Comparison:
    """If the tables' other columns hardly differ, it ``is_calm``, and a real difference in this one is less likely."""
    match, units = Match(source.header, target.header), (source.name.unit, target.name.unit)
    if units[0] and units[1] and not are_comparable(units[0], units[1]):
        return Comparison(match.refused(f"one is in {units[0].name} and the other in {units[1].name}"))
    if not (len(source.sample) and len(target.sample)):
        return Comparison(match.refused("one of them has no value to compare"))
    samples = Samples.of(source, target)
    is_rich = min(source.n_distinct, target.n_distinct) >= FEWEST_DISTINCT
    is_rich &= min(len(samples.ours), len(samples.theirs)) >= FEWEST_VALUES
    conversions = _conversions(source, target, samples, is_rich, is_calm)
    conversion, basis, doubt, is_fitted = next(conversions, _Found(None, ""))
    apart, gap = samples.distance(conversion), samples.gap(conversion)
    ours = conversion(samples.ours) if conversion else samples.ours
    ranges = f"{_range(ours)} in the source and {_range(samples.theirs)} in the target"
    fewest, most = sorted([source.n_distinct, target.n_distinct])
    if fewest == 2 and most > 2 * FEWEST_DISTINCT and min(len(source.sample), len(target.sample)) >= FEWEST_VALUES:
        return Comparison(match.refused("one has two values and the other many, so they may mean different things"))
    narrow, wide = sorted(_spread(each) for each in (ours, samples.theirs))
    if (apart >= APART and gap >= SHIFTED) or (is_rich and wide > MOST_SPREAD * narrow > 0 and gap > CLOSE):
        return Comparison(match.refused(f"its values are {ranges}, so it may mean something else"))
    if gap >= SHIFTED and not doubt:
        doubt = f"its values are {ranges}, which is taken for a real difference, not another unit"
    evidence = (*[f"{conversion}, {basis}"] * bool(conversion), f"values overlap {1 - apart:.0%}")
    return Comparison(replace(match, evidence=evidence, doubt=doubt, conversion=conversion), gap, is_fitted)


class _Found(NamedTuple):
    conversion: Conversion | None
    basis: str
    doubt: str = ""
    is_fitted: bool = False


def _conversions(source: Column, target: Column, samples: Samples, is_rich: bool, is_calm: bool) -> Iterator[_Found]:
    """Yield those that the evidence allows, the surest first. One that is None says that the unit is the same."""
    ours, theirs, gap = source.name.unit, target.name.unit, samples.gap()
    if ours and theirs and ours.quantity == theirs.quantity and ours != theirs:
        if gap <= CLOSE and samples.gap(ours.to(theirs)) >= SHIFTED:
            yield _Found(None, "", f"the headers say {ours.name} and {theirs.name}, but the values are in one unit")
        yield _Found(ours.to(theirs), "by the headers")
    if gap <= ALIKE or (ours and ours == theirs) or not is_rich:
        return
    yield from _by_steps(samples)
    expected = suggested([*source.name.meaning, *target.name.meaning], ours, theirs)
    if expected and (ours or theirs):
        best = min(expected, key=samples.distance)
        if (ours and theirs) or (samples.distance() >= SHIFTED and samples.gap(best) <= min(NEAR, gap / 2)):
            yield _Found(best, "by the headers" if ours and theirs else "by one header and the values")
    yield from _guessed(samples, expected, is_calm or bool(ours and theirs))


def _guessed(samples: Samples, expected: list[Conversion], is_likely: bool) -> Iterator[_Found]:
    """Yield the conversion that fits best, of those that are called for. A rarer kind must fit clearly better."""
    apart, gap, unexpected = samples.distance(), samples.gap(), FAR if is_likely else APART
    kinds = [
        # The conversions, the least distance without one, and the greatest gap with it.
        (expected, SHIFTED, NEAR),
        (POWERS_OF_TEN, FAR, SHIFTED),
        (COMMON, unexpected, CLOSE),
        (list(_fitted(samples)), unexpected, ALIKE),
    ]
    fits = []
    for rarity, (conversions, before, after) in enumerate(kinds):
        # Populations that overlap at all may well differ by a small factor.
        called_for = [each for each in conversions if apart >= APART or not rarity or not 1 / 2 < each.factor < 2]
        if called_for and apart >= before:
            best = min(called_for, key=samples.distance)
            if samples.gap(best) <= min(after, gap / 2):
                fits.append((samples.gap(best) + rarity * ALIKE, rarity, best))
    if fits:
        _, rarity, best = min(fits)
        # Values that vary little would not meet a known factor by chance.
        is_exact = rarity < len(kinds) - 1 and _spread(samples.theirs) < NARROW * abs(np.median(samples.theirs))
        yield _Found(best, "by the values", GUESSED, not is_exact)


def _by_steps(samples: Samples) -> Iterator[_Found]:
    """People write round numbers, so values that are all multiples of 2.54 were converted, however they lie."""
    ours, theirs = _step(samples.ours), _step(samples.theirs)
    if not (ours and theirs) or _odd_part(ours) == _odd_part(theirs):
        return
    basis = f"by the steps of its values, {ours / MILLIONTHS:g} against {theirs / MILLIONTHS:g}"
    # Steps of 3 or 7 also come of quarters and weeks.
    if max(_odd_part(ours), _odd_part(theirs)) > 10:
        known = [
            each
            for each in COMMON
            if not each.offset
            and (_is_same_grid(ours * each.factor, theirs) or _is_same_grid(theirs / each.factor, ours))
        ]
        # Of 2.54 and 25.4, the one that makes the steps equal is likelier.
        costs = {each: samples.distance(each) + CLOSE * (round(ours * each.factor) != theirs) for each in known}
        if known and samples.distance(best := min(costs, key=costs.__getitem__)) < APART:
            yield _Found(best, basis)
    scaled = [Conversion.rounded(theirs / ours * 10.0**power) for power in range(-3, 4)]
    if samples.gap(best := min(scaled, key=samples.distance)) <= min(CLOSE, samples.gap() / 2):
        yield _Found(best, basis, GUESSED, True)


def _step(sample: np.ndarray) -> int:
    """Return the greatest common divisor of the commonest values, in millionths, or 0 if they are too large."""
    values, counts = np.unique(sample, return_counts=True)
    commonest = values[np.argsort(-counts, kind="stable")[:COMMONEST]]
    return 0 if np.abs(commonest).max() > 1e9 else int(np.gcd.reduce(np.rint(commonest * MILLIONTHS).astype(np.int64)))


def _odd_part(step: int) -> int:
    """Return what is left of it without the factors 2 and 5, of which round numbers are made."""
    return step // int(np.gcd(step, 10**18))


def _is_same_grid(converted: float, step: int) -> bool:
    whole = round(converted)
    return 100 <= whole < 10**18 and abs(converted - whole) < 1e-8 * whole and _odd_part(whole) == _odd_part(step)


def _fitted(samples: Samples) -> Iterator[Conversion]:
    """Yield the factor that brings the medians together, and the map that undoes the standardising of one table."""
    ours, theirs = samples.ours, samples.theirs
    is_amount = min(ours[0], theirs[0]) >= 0 and np.median(ours) > 0 and np.median(theirs) > 0
    # A smaller factor is more likely to be a real difference.
    if is_amount and not 2 / 3 < (factor := np.median(theirs) / np.median(ours)) < 3 / 2:
        yield Conversion.rounded(factor, digits=4)
    if any(_is_scaled(each) for each in (ours, theirs)) and ours.std() > 0:
        factor = theirs.std() / ours.std()
        yield Conversion.rounded(factor, theirs.mean() - factor * ours.mean(), digits=6)


def _is_scaled(sample: np.ndarray) -> bool:
    return bool((abs(sample.mean()) < 0.1 and abs(sample.std() - 1) < 0.1) or (sample[0] == 0 and sample[-1] == 1))


def _middle(sample: np.ndarray) -> np.ndarray:
    return sample[[len(sample) // 20, -1 - len(sample) // 20]]


def _spread(sample: np.ndarray) -> float:
    return float(np.ptp(_middle(sample)))


def _range(sample: np.ndarray) -> str:
    return "mostly {:.4g} to {:.4g}".format(*_middle(sample))
