"""Columns such as x1, x2 and x3, whose names are alike in any two tables. Only their values can vouch for them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from hdatune.tasks.tables.matching.columns import Column
from hdatune.tasks.tables.matching.names import Words
from hdatune.tasks.tables.matching.numbers import FEWEST_VALUES, NEAR, chance, distance
from hdatune.tasks.tables.matching.relations import agreement, ranks

SMALLEST_FAMILY, MOST_COMPARED, QUANTILES = 3, 30, 200
# In deviations, how far from chance the evidence must be.
SIGNIFICANT = 3
LEAST_AGREEMENT = 0.7

Pair = tuple[Column, Column]


def families(pairs: Iterable[Pair], tables: Iterable[Iterable[Column]]) -> list[list[Pair]]:
    """Group the pairs whose names are generic, and those whose names differ from several others only by a number."""
    counts = [Counter(column.name.stem for column in table if column.name.numbers) for table in tables]
    found: dict[Words, list[Pair]] = defaultdict(list)
    for pair in pairs:
        name = pair[1].name
        if any(column.name.is_generic for column in pair):
            found[()].append(pair)
        elif name.is_learnt or (name.numbers and max(own[name.stem] for own in counts) >= SMALLEST_FAMILY):
            found[name.stem].append(pair)
    return list(found.values())


def look_alike(family: Sequence[Pair]) -> bool:
    """Whether most namesakes have near distributions. Any two standardised tables pass this."""
    pairs = _compared(family)
    return bool(pairs) and np.median([distance(a.sample, b.sample) for a, b in pairs]) <= NEAR


def are_told_apart(family: Sequence[Pair]) -> bool:
    """Whether each column is more like its namesake than like the other columns, in its values or its correlations."""
    pairs = _compared(family)
    if len(pairs) < SMALLEST_FAMILY or any(column.name.is_learnt for column in pairs[0]):
        return False
    return _by_distributions(pairs) or _by_correlations(pairs)


def _compared(family: Sequence[Pair]) -> list[Pair]:
    some = family[:: 1 + (len(family) - 1) // MOST_COMPARED]
    return [
        pair
        for pair in some
        if all(column.categories is None and len(column.sample) >= FEWEST_VALUES for column in pair)
    ]


def _by_distributions(pairs: Sequence[Pair]) -> bool:
    """If names said nothing, a namesake's rank among the k columns, by distance, would be uniform from 0 to 1."""
    count = len(pairs)
    ours, theirs = (
        [each.sample[:: 1 + len(each.sample) // QUANTILES] for each in side] for side in zip(*pairs, strict=True)
    )
    distances = np.array([[distance(a, b) for b in theirs] for a in ours])
    leads = distances - distances.diagonal()[:, None]
    signs = np.where(np.abs(leads) > chance(ours[0], theirs[0]), np.sign(leads), 0)
    mean_lead = signs.sum() / (count * (count - 1))
    # A few columns cannot be significant by their ranks, but can each be plainly its namesake and no other.
    return bool(mean_lead == 1 or mean_lead >= SIGNIFICANT * np.sqrt((count + 1) / (3 * (count - 1) * count)))


def _by_correlations(pairs: Sequence[Pair]) -> bool:
    """What all pairs of columns have in common, or all neighbours, is taken off, since unrelated tables share that."""
    first, second = np.triu_indices(len(pairs), 1)
    sides = []
    for columns in zip(*pairs, strict=True):
        signals = np.array([ranks(column) for column in columns])
        correlations, lags = (signals @ signals.T)[first, second], second - first - 1
        sides.append(correlations - (np.bincount(lags, correlations) / np.bincount(lags))[lags])
    found = agreement(sides[0], sides[1], sum(1 / len(column.rows) for column in pairs[0]))
    free = len(first) - (len(pairs) - 1)
    return found is not None and found >= max(LEAST_AGREEMENT, SIGNIFICANT / np.sqrt(free))
