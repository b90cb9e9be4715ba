"""Pairs of columns that are too doubtful to match, but that the user should see. None of them is used."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from hdatune.tasks.tables.matching.columns import Column
from hdatune.tasks.tables.matching.matches import Match
from hdatune.tasks.tables.matching.names import Likeness, ends_with_start, likeness
from hdatune.tasks.tables.matching.numbers import NEAR, SHIFTED
from hdatune.tasks.tables.matching.pairs import MOST_VALUE_PAIRS, Pair
from hdatune.tasks.tables.matching.relations import AGREES, Link, Relations

# The weakness of the hint, which sorts first, the gap between the values, the pair, and why it is not matched.
Hint = tuple[int, float, Pair, str]


def suggest(sources: Sequence[Column], targets: Sequence[Column], links: Sequence[Link]) -> list[Match]:
    """Refuse by name the likeliest partner of each column that has one. The ``links`` are the tables' matches."""
    ours, theirs = ([each for each in side if each.name.is_descriptive] for side in (sources, targets))
    if not 0 < len(ours) * len(theirs) <= MOST_VALUE_PAIRS:
        return []
    pairs, relations = [Pair(*columns, Likeness.NONE) for columns in product(ours, theirs)], Relations.among(links)
    hints = [*_by_names(pairs, relations), *(_by_values(pairs, len(ours), relations) if links else [])]
    found, taken = [], set[Column]()
    for _, _, pair, reason in sorted(hints, key=lambda hint: hint[:2]):
        if taken.isdisjoint(pair.columns):
            found.append(Match(pair.source.header, pair.target.header).refused(reason))
            taken.update(pair.columns)
    return found


def _by_names(pairs: Sequence[Pair], relations: Relations) -> Iterator[Hint]:
    """One name within the other is a hint by itself. A few letters are one only if the values allow it."""
    for pair in pairs:
        a, b = (column.name for column in pair.columns)
        is_within = set(a.meaning) <= set(b.meaning) or set(b.meaning) <= set(a.meaning) or bool(likeness(a, b))
        if not (is_within or ends_with_start(a, b) or ends_with_start(b, a)):
            continue
        match, gap, _ = pair.compare(relations)
        if is_within:
            obstacle = match.reason or (match.conversion and f"its values would have to be {match.conversion}")
            yield (
                0,
                gap if match.target else 1,
                pair,
                "the names agree only in part" + f", and {obstacle}" * bool(obstacle),
            )
        elif match.target and not match.conversion and gap <= SHIFTED:
            yield 1, gap, pair, "the names have only a few letters in common"


def _by_values(pairs: Sequence[Pair], n_sources: int, relations: Relations) -> Iterator[Hint]:
    """Each must be the other's nearest, and go with the matched columns alike."""
    gaps = np.array([pair.plain_gap for pair in pairs]).reshape(n_sources, -1)
    is_nearest = (gaps == gaps.min(axis=0)) & (gaps == gaps.min(axis=1, keepdims=True))
    for pair in (pairs[place] for place in np.flatnonzero(is_nearest & (gaps <= NEAR)).tolist()):
        match, (source, target) = pair.compare(relations).match, pair.columns
        if match.target and not pair.is_contrast and (relations.agreement(Link(source, target, match)) or 0) >= AGREES:
            yield 2, pair.plain_gap, pair, "only the values are somewhat alike"
