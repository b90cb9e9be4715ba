"""Counts that cannot all be right. Search engines now and then give a total that is wrong by orders of magnitude."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from itertools import combinations
from typing import NamedTuple

from hdatune.webdistance.providers.base import Query

# Up to this many times the count of one of its parts, a joint count passes for a rough estimate, and is clamped.
MOST_TIMES_A_PART = 4
# In an exact count, terms may truly shun each other. On the web, no two are this much rarer together than by chance.
MOST_TIMES_RARER_THAN_CHANCE = 100_000


class Contradiction(NamedTuple):
    """Any of these ``counts`` may be the wrong one. The joint count comes first, and then those of its parts."""

    counts: dict[Query, int]

    def __str__(self) -> str:
        joint, *parts = (f"{count:,} for '{' + '.join(query)}'" for query, count in self.counts.items())
        return f"{joint}, but {' and '.join(parts)}"


def contradictions(
    counts: Mapping[Query, int], size: int, needed: Collection[Query], are_estimates: bool
) -> list[Contradiction]:
    """Find those that involve a ``needed`` count. All the other counts serve as witnesses."""
    groups: list[tuple[Query, ...]] = []
    for joint, parts in _with_parts(counts):
        groups += [(joint, part) for part in parts if counts[joint] > MOST_TIMES_A_PART * counts[part]]
        for x, y in combinations(parts, 2) if are_estimates else ():
            by_chance = counts[x] * counts[y] / size
            if sorted(x + y) == sorted(joint) and by_chance > MOST_TIMES_RARER_THAN_CHANCE * (counts[joint] + 1):
                groups.append((joint, x, y))
    relevant = [group for group in groups if any(query in needed for query in group)]
    return [Contradiction({query: counts[query] for query in group}) for group in relevant]


def suspects(found: list[Contradiction]) -> list[Query]:
    """Return the queries of these contradictions, the shortest first."""
    return sorted(dict.fromkeys(query for each in found for query in each.counts), key=len)


def _with_parts(queries: Collection[Query]) -> Iterator[tuple[Query, list[Query]]]:
    """Give each query the others that have some of its terms, and no more."""
    by_start = defaultdict(list)
    for query in queries:
        by_start[query[0], len(query)].append(query)
    for query in queries:
        shorter = (each for term in query for length in range(1, len(query)) for each in by_start[term, length])
        yield query, [each for each in shorter if set(each) < set(query)]
